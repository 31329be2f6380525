#include "bnnopt/ir/ops/conv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "bnnopt/base/error.hpp"
#include "ir/ops/linear.hpp"

namespace bnnopt {

ChannelRule Conv::channel_rule() const {
  const bool depthwise = groups > 1 && weights.dim(0) == groups && weights.dim(3) == 1;
  return depthwise ? ChannelRule::preserves : ChannelRule::produces;
}

Shape Conv::output_shape(std::span<const Shape> inputs) const {
  Shape shape = window.slide_over(only_input(inputs));
  const auto require_runs = [&](int count, std::string_view what) {
    if (groups < 1 || count % groups != 0) {
      throw Error(fmt::format("its {} {} do not divide into {} groups", count, what, groups));
    }
  };
  require_runs(shape.channels, "input channels");
  require_weights(weights, bias, std::array{window.y.size, window.x.size, shape.channels / groups});
  shape.channels = weights.dim(0);
  require_runs(shape.channels, "filters");
  return shape;
}

void Conv::forward(const KernelCall& call) const {
  const Values& input = *call.inputs[0];
  const Shape shape = call.output.shape;
  const int depth = weights.dim(3);
  const int filters = shape.channels / groups;
  std::vector<double> patches(shape.pixels() * weights.row_size());
  for (int image = 0; image < input.images; ++image) {
    for (int group = 0; group < groups; ++group) {
      for (int pixel = 0; pixel < shape.pixels(); ++pixel) {
        double* patch = &patches[pixel * weights.row_size()];
        window.for_each_tap(input.shape, pixel / shape.width, pixel % shape.width,
                            [&](int tap, int y, int x) {
                              std::copy_n(&input.data[input.offset(image, y, x) + group * depth],
                                          depth, patch + tap * depth);
                            });
      }
      apply_weights(weights, bias, group * filters, filters, patches,
                    std::span(call.output.data).subspan(image * shape.size(), shape.size()));
    }
  }
}

void Conv::keep_channels(const KeptChannels& kept) {
  if (channel_rule() == ChannelRule::preserves) {
    groups = static_cast<int>(kept.output.size());
  } else {
    // Every group keeps the same channels of its run.
    weights = weights.select(3, kept.input.first(kept.input.size() / groups));
  }
  weights = weights.select(0, kept.output);
  bias = bias.select(0, kept.output);
}

}  // namespace bnnopt
