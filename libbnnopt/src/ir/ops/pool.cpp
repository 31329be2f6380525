#include "bnnopt/ir/ops/pool.hpp"

#include <algorithm>
#include <limits>

#include "bnnopt/base/error.hpp"

namespace bnnopt {

int Pool::divisor(const Shape& input, int y, int x) const {
  if (counts_padding) return window.taps();
  int inside = 0;
  window.for_each_tap(input, y, x, [&](int /*tap*/, int /*y*/, int /*x*/) { ++inside; });
  return inside;
}

Shape Pool::output_shape(std::span<const Shape> inputs) const {
  const Shape shape = window.slide_over(only_input(inputs));
  for (const WindowAxis& axis : {window.y, window.x}) {
    if (axis.dilation != 1 || std::max(axis.pad_before, axis.pad_after) >= axis.size) {
      throw Error("a pool's window takes no dilation, and less padding than its size");
    }
  }
  return shape;
}

void Pool::forward(const KernelCall& call) const {
  const Values& input = *call.inputs[0];
  const Shape shape = call.output.shape;
  const bool is_max = reduction == Reduction::max;
  for (int image = 0; image < input.images; ++image) {
    for (int pixel = 0; pixel < shape.pixels(); ++pixel) {
      const int out_y = pixel / shape.width;
      const int out_x = pixel % shape.width;
      const double count = divisor(input.shape, out_y, out_x);
      double* result = &call.output.data[call.output.offset(image, out_y, out_x)];
      if (is_max) std::fill_n(result, shape.channels, std::numeric_limits<double>::lowest());
      window.for_each_tap(input.shape, out_y, out_x, [&](int /*tap*/, int y, int x) {
        const double* source = &input.data[input.offset(image, y, x)];
        for (int c = 0; c < shape.channels; ++c) {
          result[c] = is_max ? std::max(result[c], source[c]) : result[c] + source[c] / count;
        }
      });
    }
  }
}

}  // namespace bnnopt
