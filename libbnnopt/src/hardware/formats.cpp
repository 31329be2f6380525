#include "bnnopt/hardware/formats.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "bnnopt/base/error.hpp"
#include "bnnopt/base/overloaded.hpp"
#include "bnnopt/learn/fit.hpp"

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

void require_layers(std::string_view option, const LayerBits& widths, const Graph& graph,
                    bool (*has_width)(const Node&)) {
  std::vector<std::string> names;
  for (const Node& node : graph.nodes) {
    if (has_width(node)) names.push_back(node.name);
  }
  for (const auto& [name, bits] : widths) {
    if (std::ranges::count(names, name) == 0) {
      throw Error(fmt::format("{} names '{}', which is no layer with such a width; choose from {}",
                              option, name, fmt::join(names, ", ")));
    }
    require_bits(fmt::format("{} of '{}'", option, name), bits);
  }
}

void require_weights(const std::string& layer, const Tensor& weights, const FixedType& type) {
  const auto [lowest, highest] = std::ranges::minmax(weights.values());
  if (lowest == highest || type.encode(lowest) != 0 || type.encode(highest) != 0) return;
  throw Error(fmt::format(
      "all weights of '{}' round to 0 in {}; use more weight-bits or fewer integer-bits", layer,
      to_string(type)));
}

int bits_in(const LayerBits& widths, const std::string& layer, int otherwise) {
  const auto entry = widths.find(layer);
  return entry == widths.end() ? otherwise : entry->second;
}

// A ReLU is a conversion to the half of the type that is not negative.
FixedType uniform_type(const Node& node, int bits, int integer_bits) {
  const auto* op = node.as<Activation>();
  if (op == nullptr || (op->function != Function::relu && op->function != Function::relu6))
    return {bits, integer_bits, true};
  const int sign = bits > min_fixed_bits ? 1 : 0;
  return {bits - sign, integer_bits - sign, false};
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
      case Function::elu:
      case Function::selu:
      case Function::hard_swish:
      case Function::silu:
      case Function::gelu:
      case Function::gelu_tanh:
        return any;
      case Function::sigmoid:
      case Function::hard_sigmoid:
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

}  // namespace

int QuantizeOptions::weight_bits_of(const std::string& layer) const {
  return bits_in(layer_weight_bits, layer, weight_bits);
}

int QuantizeOptions::activation_bits_of(const std::string& layer) const {
  return bits_in(layer_activation_bits, layer, activation_bits);
}

bool has_weight_width(const Node& node) {
  return node.weights() != nullptr || node.as<BatchNorm>() != nullptr;
}

bool has_activation_width(const Node& node) {
  return has_weight_width(node) || node.inputs.size() != 1;
}

void validate(const QuantizeOptions& options, const Graph& graph) {
  require_bits("weight-bits", options.weight_bits);
  require_bits("activation-bits", options.activation_bits);
  require_layers("layer-weight-bits", options.layer_weight_bits, graph, has_weight_width);
  require_layers("layer-activation-bits", options.layer_activation_bits, graph,
                 has_activation_width);
  if (const int bits = options.integer_bits.value_or(1); bits < 1 || bits > max_fixed_bits)
    throw Error(fmt::format("integer-bits is {}; use 1 to {}", bits, max_fixed_bits));
}

std::vector<Format> choose_formats(const Graph& graph, std::span<const double> ranges,
                                   const QuantizeOptions& options) {
  validate(options, graph);
  if (std::ssize(ranges) != graph.size())
    throw Error(fmt::format("there are {} ranges for {} layers", ranges.size(), graph.size()));
  std::vector<Format> formats;
  std::vector<int> widths;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    if (!(ranges[id] <= greatest_magnitude)) {
      throw Error(fmt::format(
          "layer '{}' reaches {:g}, beyond the {:g} that the hardware can hold; check that the "
          "model's preprocessing suits the data",
          node.name, ranges[id], greatest_magnitude));
    }
    if (const Tensor* weights = node.weights(); weights != nullptr && options.integer_bits) {
      require_weights(node.name, *weights,
                      {options.weight_bits_of(node.name), *options.integer_bits});
    }
    const int bits =
        has_activation_width(node) ? options.activation_bits_of(node.name) : widths[node.inputs[0]];
    widths.push_back(bits);
    formats.push_back({options.integer_bits ? uniform_type(node, bits, *options.integer_bits)
                                            : type_for(node, ranges[id], bits, formats),
                       options.weight_bits_of(node.name), options.integer_bits});
  }
  return formats;
}

Images calibration_images(const Model& model, const Dataset& data) {
  constexpr int most = 256;
  if (data.empty()) return probe_images(model.graph.input_shape());
  require_match(model, data);
  // Spread over the data, which may be sorted by class.
  std::vector<int> chosen(std::min(most, data.size()));
  for (std::size_t i = 0; i < chosen.size(); ++i)
    chosen[i] = static_cast<int>(i * data.size() / chosen.size());
  return preprocessed(data.subset(chosen), model.preprocessing);
}

}  // namespace bnnopt
