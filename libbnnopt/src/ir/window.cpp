#include "bnnopt/ir/window.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bnnopt/base/error.hpp"

namespace bnnopt {

namespace {

// Keeps every product of two attributes within an int.
constexpr int max_attribute = 1 << 15;

int positions(const WindowAxis& axis, int length, const Shape& input) {
  if (std::min({axis.size, axis.stride, axis.dilation}) < 1 ||
      std::min(axis.pad_before, axis.pad_after) < 0 ||
      std::max({axis.size, axis.stride, axis.dilation, axis.pad_before, axis.pad_after}) >
          max_attribute) {
    throw Error(
        fmt::format("a window's size, stride and dilation must be from 1 to {0}, and its "
                    "padding from 0 to {0}",
                    max_attribute));
  }
  const int padded = length + axis.pad_before + axis.pad_after;
  if (padded < axis.extent()) {
    throw Error(
        fmt::format("its window of {} does not fit into its input of {}; use larger images "
                    "or a network that pools less",
                    axis.extent(), to_string(input)));
  }
  return (padded - axis.extent()) / axis.stride + 1;
}

}  // namespace

Window Window::valid(int size, int stride) {
  const WindowAxis axis{.size = size, .stride = stride};
  return {axis, axis};
}

Window Window::same(int size, int stride) {
  const WindowAxis axis{
      .size = size, .stride = stride, .pad_before = (size - 1) / 2, .pad_after = size / 2};
  return {axis, axis};
}

Shape Window::slide_over(const Shape& input) const {
  return {positions(y, input.height, input), positions(x, input.width, input), input.channels};
}

}  // namespace bnnopt
