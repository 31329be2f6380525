#pragma once

#include "bnnopt/base/shape.hpp"

namespace bnnopt {

/// How a window slides along the height or the width.
struct WindowAxis {
  int size = 1;
  int stride = 1;
  int dilation = 1;
  int pad_before = 0;
  int pad_after = 0;

  /// Input positions from the first tap to the last.
  [[nodiscard]] int extent() const { return (size - 1) * dilation + 1; }
  /// The input position under `tap` for output position `output`. It may lie in the padding.
  [[nodiscard]] int source(int output, int tap) const {
    return output * stride + tap * dilation - pad_before;
  }
  bool operator==(const WindowAxis&) const = default;
};

/// The sliding window of a convolution or a pool.
struct Window {
  WindowAxis y;
  WindowAxis x;

  /// Square, without padding.
  [[nodiscard]] static Window valid(int size, int stride = 1);
  /// Square, padded so that it keeps the input's size at stride 1.
  [[nodiscard]] static Window same(int size, int stride = 1);

  [[nodiscard]] int taps() const { return y.size * x.size; }
  /// `input` with the output's height and width. Throws `Error` if the window does not fit.
  [[nodiscard]] Shape slide_over(const Shape& input) const;

  /// Calls `visit(tap, y, x)` for each tap of output pixel (`out_y`, `out_x`) that lies inside
  /// `input`, row by row.
  template <class Visit>
  void for_each_tap(const Shape& input, int out_y, int out_x, Visit&& visit) const {
    for (int tap_y = 0; tap_y < y.size; ++tap_y) {
      const int in_y = y.source(out_y, tap_y);
      if (in_y < 0 || in_y >= input.height) continue;
      for (int tap_x = 0; tap_x < x.size; ++tap_x) {
        const int in_x = x.source(out_x, tap_x);
        if (in_x >= 0 && in_x < input.width) visit(tap_y * x.size + tap_x, in_y, in_x);
      }
    }
  }

  bool operator==(const Window&) const = default;
};

}  // namespace bnnopt
