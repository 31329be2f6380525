#include "bnnopt/hardware/formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bnnopt/base/error.hpp"
#include "bnnopt/base/overloaded.hpp"
#include "bnnopt/ir/verify.hpp"
#include "bnnopt/learn/reference.hpp"

namespace bnnopt {

namespace {

// Between these, the sum of two values of any types is exact in 48 bits.
constexpr double least_magnitude = 0x1p-8;
constexpr double greatest_magnitude = 0x1p20;

void require_bits(std::string_view option, int bits) {
  if (bits < min_fixed_bits || bits > max_fixed_bits) {
    throw Error(
        fmt::format("{} is {}; use {} to {}", option, bits, min_fixed_bits, max_fixed_bits));
  }
}

// Each image draws masks of its own, so one pass per image covers the dropout too.
std::vector<double> measure_magnitudes(const Graph& graph, const Images& images,
                                       const ProgressCallback& progress) {
  std::vector<double> magnitudes(graph.size());
  for (int image = 0; image < images.count; ++image) {
    const Images one{images.shape, 1,
                     [&](int /*index*/, std::span<float> values) { images.read(image, values); }};
    const auto values = interpret(graph, one, {.first_image = static_cast<std::uint32_t>(image)});
    for (NodeId id = 0; id < graph.size(); ++id) {
      const auto [lowest, highest] = std::ranges::minmax(values[id].data);
      magnitudes[id] = std::max({magnitudes[id], -lowest, highest});
    }
    report(progress, {"measuring ranges", (image + 1.0) / images.count, {}});
  }
  return magnitudes;
}

FixedType type_for(const Node& node, double magnitude, int bits, std::span<const Format> earlier) {
  // Other images will exceed the calibration's. Wide types can spare a bit for them.
  const double wanted = std::max(magnitude * (bits >= 12 ? 2 : 1), least_magnitude);
  const FixedType any = FixedType::holding(wanted, bits, true);
  const auto input = [&] { return earlier[node.inputs[0]].value; };
  const auto signed_as_inputs = [&] {
    const auto is_signed = [&](NodeId id) { return earlier[id].value.is_signed; };
    return FixedType::holding(wanted, bits, std::ranges::any_of(node.inputs, is_signed));
  };
  const auto of_activation = [&](const Activation& op) -> FixedType {
    switch (op.function) {
      case Function::relu:
        return FixedType::holding(wanted, bits, false);
      case Function::relu6:
        return FixedType::holding(std::min(wanted, 6.0), bits, false);
      case Function::leaky_relu:
        return any;
      case Function::sigmoid:
        return {bits, 0, false};
      case Function::tanh:
        return {bits, 1, true};
    }
    throw InternalError("unknown activation function");
  };
  return std::visit(
      Overloaded{[&](const Input&) { return any; }, [&](const Conv&) { return any; },
                 [&](const Dense&) { return any; }, [&](const BatchNorm&) { return any; },
                 of_activation,
                 [&](const Pool& op) {
                   return op.reduction == Reduction::max ? input() : signed_as_inputs();
                 },
                 [&](const Add&) { return signed_as_inputs(); },
                 [&](const Concat&) { return signed_as_inputs(); },
                 [&](const Flatten&) { return input(); },
                 [&](const Dropout& op) { return op.rate > 0 ? signed_as_inputs() : input(); }},
      node.op);
}

}  // namespace

std::vector<Format> choose_formats(const Graph& graph, const Images& calibration,
                                   const QuantizeOptions& options,
                                   const ProgressCallback& progress) {
  require_bits("weight-bits", options.weight_bits);
  require_bits("activation-bits", options.activation_bits);
  verify(graph);
  if (calibration.count < 1) throw Error("there are no images to take ranges from");
  const std::vector<double> magnitudes = measure_magnitudes(graph, calibration, progress);
  std::vector<Format> formats;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (!(magnitudes[id] <= greatest_magnitude)) {
      throw Error(fmt::format(
          "layer '{}' reaches {:g}, beyond the {:g} that the hardware can hold; check that the "
          "model's preprocessing suits the data",
          graph[id].name, magnitudes[id], greatest_magnitude));
    }
    formats.push_back({type_for(graph[id], magnitudes[id], options.activation_bits, formats),
                       options.weight_bits});
  }
  return formats;
}

Images probe_images(Shape shape) {
  constexpr int count = 64;
  constexpr float deviation = 3;
  return {shape, count, [shape](int index, std::span<float> values) {
            Random(derive_seed(0, "probe"), index).fill_normal(values, 0, deviation);
            // Squares of one colour, from single pixels up to 8 x 8.
            const int grain = 1 << index % 4;
            for (int pixel = 0; pixel < shape.pixels(); ++pixel) {
              const int y = pixel / shape.width;
              const int x = pixel % shape.width;
              const int corner = (y - y % grain) * shape.width + x - x % grain;
              for (int c = 0; c < shape.channels; ++c)
                values[pixel * shape.channels + c] = values[corner * shape.channels + c];
            }
          }};
}

}  // namespace bnnopt
