// The bookkeeping of a window that sweeps over a stream, for convolutions and pools.
#pragma once

#include "common.h"

namespace bnn {

// The line buffer is a ring in which word n of the stream lies at n modulo its size. In each cycle
// a stage may load one word and take one step of the current output pixel, whichever is possible.
template <class C>
class Sweep {
 public:
  static constexpr int pixel_words = C::input_channels / C::input_pack;
  static constexpr int row_words = C::input_width * pixel_words;
  static constexpr int frame_words = C::input_height * row_words;

  Sweep() {
#pragma HLS ARRAY_PARTITION variable = loaded_history_ type = complete
#pragma HLS ARRAY_PARTITION variable = freed_history_ type = complete
    for (int i = 0; i < C::buffer_lag; ++i) {
#pragma HLS UNROLL
      loaded_history_[i] = 0;
      freed_history_[i] = 0;
    }
  }

  bool is_done() const { return all_loaded_ && all_computed_; }

  bool can_load() const {
    return !all_loaded_ && lead(loaded_.to_int(), freed_history_[0].to_int()) < C::buffer_words;
  }
  int load_address() const { return address(loaded_.to_int()); }
  void count_load(samples_t samples) {
    loaded_ = loaded_.to_int() + 1;
    all_loaded_ = loads_.next(samples);
  }

  bool can_compute() const {
    const int last_row = top() + (C::window_height - 1) * row_gap;
    const int row_end = left() + (C::window_width - 1) * column_gap + pixel_words;
    const int end = clamp(last_row, frame_words - row_words) + clamp(row_end, row_words);
    return !all_computed_ && lead(loaded_history_[0].to_int(), frame_.to_int() + end) >= 0;
  }
  // The position in the stream of the window's first word, and where a position lies in the ring.
  int corner() const { return frame_.to_int() + top() + left(); }
  static int address(int position) { return position & (C::buffer_words - 1); }
  // Whether a row or a column of the window lies in the image and not in its padding.
  bool has_row(int row) const { return is_within(top() + row * row_gap, frame_words); }
  bool has_column(int column) const { return is_within(left() + column * column_gap, row_words); }

  void next_pixel(samples_t samples) {
    left_ = left() + C::stride_x * pixel_words;
    if (!x_.next()) return;
    left_ = -C::pad_left * pixel_words;
    top_ = top() + C::stride_y * row_words;
    if (!y_.next()) return;
    top_ = -C::pad_top * row_words;
    frame_ = frame_.to_int() + frame_words;
    all_computed_ = rounds_.next(samples);
  }

  // Ends a cycle. Loads and steps learn of each other's progress late, so that a write and a read
  // of one address are at least `buffer_lag` cycles apart.
  void tick() {
    for (int i = 0; i + 1 < C::buffer_lag; ++i) {
#pragma HLS UNROLL
      loaded_history_[i] = loaded_history_[i + 1];
      freed_history_[i] = freed_history_[i + 1];
    }
    const int passed = top() < 0 ? 0 : clamp(top() + clamp(left(), row_words), frame_words);
    loaded_history_[C::buffer_lag - 1] = loaded_;
    freed_history_[C::buffer_lag - 1] = frame_.to_int() + passed;
  }

 private:
  static constexpr int row_gap = C::dilation_y * row_words;
  static constexpr int column_gap = C::dilation_x * pixel_words;
  // Counts of words wrap around. Two of them never differ by half of their range.
  typedef ap_int<bits_for(2LL * frame_words + C::buffer_words + 1) + 1> count_t;

  static int lead(int ahead, int behind) { return count_t(ahead - behind).to_int(); }
  static int clamp(int value, int most) { return value < 0 ? 0 : value > most ? most : value; }
  static bool is_within(int value, int end) { return value >= 0 && value < end; }

  int top() const { return top_.to_int(); }
  int left() const { return left_.to_int(); }

  count_t loaded_ = 0;
  count_t frame_ = 0;
  count_t loaded_history_[C::buffer_lag];
  count_t freed_history_[C::buffer_lag];
  // The window's corner, in words from the start of the frame and of the row.
  ap_int<bits_for(1LL * (C::pad_top + C::output_height * C::stride_y + 1) * row_words) + 1> top_ =
      -C::pad_top * row_words;
  ap_int<bits_for(1LL * (C::pad_left + C::output_width * C::stride_x + 1) * pixel_words) + 1>
      left_ = -C::pad_left * pixel_words;
  Counter<C::output_width> x_;
  Counter<C::output_height> y_;
  Rounds<C> rounds_;
  Words<C, frame_words> loads_;
  bool all_loaded_ = false;
  bool all_computed_ = false;
};

}  // namespace bnn
