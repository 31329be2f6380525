#include "bnnopt/passes/quantize.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "bnnopt/analysis/split.hpp"
#include "bnnopt/base/error.hpp"
#include "bnnopt/base/overloaded.hpp"
#include "bnnopt/ir/topology.hpp"
#include "bnnopt/ir/verify.hpp"

namespace bnnopt {

namespace {

// What a DSP slice offers: its accumulator, and its narrow port without the sign.
constexpr int max_accumulator_bits = 48;
constexpr int factor_bits = 17;
constexpr int lookup_bits = 10;
constexpr int wide_lookup_bits = 12;

fixed::Factor factor_of(double value) {
  const FixedType type = FixedType::holding(std::max(value, 0x1p-8), factor_bits, false);
  return {type, static_cast<std::int32_t>(type.encode(value))};
}

// Any linear op, in floating point.
struct Convolution {
  Window window;
  int groups;
  const Tensor& weights;
  const Tensor& bias;
};

// Nothing if the accumulator would be too wide.
std::optional<fixed::Linear> encode(const Convolution& conv, const FixedType& weight_type,
                                    const FixedType& input) {
  const int filters = conv.weights.dim(0);
  const int depth = static_cast<int>(conv.weights.row_size()) / conv.window.taps();
  const int fraction_bits = weight_type.fraction_bits() + input.fraction_bits();
  const FixedType roomy{.bits = 60, .integer_bits = 60 - fraction_bits};
  fixed::Linear linear{.window = conv.window, .weight_type = weight_type};
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
  for (int filter = 0; filter < filters; ++filter) {
    const std::int64_t bias = conv.bias.empty() ? 0 : roomy.encode(conv.bias[filter]);
    std::int64_t low = std::min<std::int64_t>(bias, 0);
    std::int64_t high = std::max<std::int64_t>(bias, 0);
    const int first_channel = filter / (filters / conv.groups) * depth;
    const std::span<const float> row = conv.weights.row(filter);
    std::vector<fixed::Weight>& kept = linear.filters.emplace_back();
    for (int i = 0; i < std::ssize(row); ++i) {
      const auto code = static_cast<std::int32_t>(row[i] == 0 ? 0 : weight_type.encode(row[i]));
      if (code == 0) continue;
      const int tap = i / depth;
      kept.push_back(
          {tap / conv.window.x.size, tap % conv.window.x.size, first_channel + i % depth, code});
      low += code * (code > 0 ? input.min_code() : input.max_code());
      high += code * (code > 0 ? input.max_code() : input.min_code());
    }
    linear.biases.push_back(bias);
    lowest = std::min(lowest, low);
    highest = std::max(highest, high);
  }
  linear.accumulator = FixedType::spanning(lowest, highest, fraction_bits);
  if (linear.accumulator.bits > max_accumulator_bits) return {};
  return linear;
}

fixed::Linear linear_of(const Convolution& conv, const Format& format, const FixedType& input) {
  FixedType type =
      weight_type_for(conv.weights.values(), format.weight_bits, format.weight_integer_bits);
  // Only weights that are tiny beside their bias lose fraction bits here.
  for (;; ++type.integer_bits) {
    if (auto linear = encode(conv, type, input)) return std::move(*linear);
  }
}

fixed::Linear linear_of(const BatchNorm& norm, const Format& format, const FixedType& input) {
  const int channels = norm.scale.dim(0);
  Tensor factors({channels, 1});
  Tensor offsets({channels});
  for (int channel = 0; channel < channels; ++channel) {
    factors[channel] = static_cast<float>(norm.affine(channel).factor);
    offsets[channel] = static_cast<float>(norm.affine(channel).offset);
  }
  return linear_of({Window{}, channels, factors, offsets}, format, input);
}

fixed::Pooling pooling_of(const Node& node, const Pool& pool, const fixed::Layer& input) {
  if (pool.reduction == Reduction::max) return {.pool = pool, .accumulator = input.type};
  const int taps = pool.window.taps();
  fixed::Pooling pooling{
      .pool = pool,
      .accumulator = FixedType::spanning(taps * input.type.min_code(), taps * input.type.max_code(),
                                         input.type.fraction_bits())};
  if (pooling.accumulator.bits + factor_bits > max_accumulator_bits) {
    throw Error(
        fmt::format("layer '{}' averages {} pixels, too many for the hardware; pool in "
                    "two steps",
                    node.name, taps));
  }
  int least = taps;
  for (int y = 0; y < node.shape.height; ++y) {
    for (int x = 0; x < node.shape.width; ++x)
      least = std::min(least, pool.divisor(input.shape, y, x));
  }
  pooling.reciprocal_type = FixedType::holding(1.0 / least, factor_bits, false);
  for (int inside = 0; inside <= taps; ++inside) {
    pooling.reciprocals.push_back(
        static_cast<std::int32_t>(pooling.reciprocal_type.encode(1.0 / std::max(inside, least))));
  }
  return pooling;
}

fixed::Mask mask_of(const Node& node, const Dropout& op) {
  if (op.rate > fixed::Mask::max_rate) {
    throw Error(fmt::format("layer '{}' has a dropout rate of {}; the hardware takes up to {}",
                            node.name, op.rate, fixed::Mask::max_rate));
  }
  return {op};
}

bool clips_at_zero(const Activation& op) {
  return op.function == Function::relu || op.function == Function::relu6;
}

FixedType lookup_index(Function function, const FixedType& input) {
  // Beyond 8 the sigmoid is flat to within 1e-3, and so is tanh beyond 4.
  if (function == Function::sigmoid) return {lookup_bits, 4, true};
  if (function == Function::tanh) return {lookup_bits, 3, true};
  // Most others grow without bound, so their tables span all that the input can hold.
  const int sign = input.is_signed ? 0 : 1;
  return {std::min(input.bits + sign, wide_lookup_bits), input.integer_bits + sign, true};
}

fixed::Op activation_of(const Activation& op, const FixedType& input, const FixedType& type) {
  if (clips_at_zero(op)) return fixed::Rectifier{factor_of(0)};
  if (op.function == Function::leaky_relu) return fixed::Rectifier{factor_of(op.slope)};
  fixed::Lookup lookup{.index = lookup_index(op.function, input)};
  for (auto code = lookup.index.min_code(); code <= lookup.index.max_code(); ++code)
    lookup.table.push_back(static_cast<std::int32_t>(type.encode(op(lookup.index.decode(code)))));
  return lookup;
}

class Quantizer {
 public:
  Quantizer(const Graph& graph, std::span<const Format> formats)
      : graph_(graph),
        formats_(formats),
        readers_(readers_of(graph)),
        stochastic_(split_at_dropout(graph).stochastic) {}

  fixed::Network run() && {
    for (NodeId id = 0; id < graph_.size(); ++id) layer_of_.push_back(translate(id));
    for (const NodeId exit : graph_.outputs) network_.outputs.push_back(layer_of_[exit]);
    return std::move(network_);
  }

 private:
  // The position of the layer that holds the value of `id`.
  int translate(NodeId id) {
    const Node& node = graph_[id];
    std::vector<int> inputs;
    inputs.reserve(node.inputs.size());
    for (const NodeId input : node.inputs) inputs.push_back(layer_of_[input]);
    const auto source = [&]() -> fixed::Layer& { return network_.layers[inputs[0]]; };
    const auto append = [&](fixed::Op op) { return add(id, std::move(op), inputs, node.shape); };
    const auto append_linear = [&](const Convolution& conv) {
      return append(linear_of(conv, formats_[id], source().type));
    };
    return std::visit(
        Overloaded{
            [&](const Input& op) { return append(op); },
            [&](const Conv& op) {
              return append_linear({op.window, op.groups, op.weights, op.bias});
            },
            [&](const Dense& op) { return append_linear({Window{}, 1, op.weights, op.bias}); },
            [&](const BatchNorm& op) { return append(linear_of(op, formats_[id], source().type)); },
            [&](const Activation& op) {
              const bool merges = clips_at_zero(op) && can_absorb_relu(node.inputs[0]);
              const int layer =
                  merges ? inputs[0] : append(activation_of(op, source().type, formats_[id].value));
              network_.layers[layer].type = formats_[id].value;
              network_.layers[layer].capped = op.function == Function::relu6;
              return layer;
            },
            [&](const Pool& op) { return append(pooling_of(node, op, source())); },
            [&](const Add& op) { return append(op); },
            [&](const Concat&) { return concatenate(id, inputs); },
            [&](const Flatten& op) {
              const int layer = append(op);
              network_.layers[layer].type = source().type;
              return layer;
            },
            [&](const Dropout& op) { return op.rate > 0 ? append(mask_of(node, op)) : inputs[0]; }},
        node.op);
  }

  [[nodiscard]] bool can_absorb_relu(NodeId id) const {
    const fixed::Layer& layer = network_.layers[layer_of_[id]];
    return layer.name == graph_[id].name && readers_[id].size() == 1 &&
           std::ranges::count(graph_.outputs, id) == 0 &&
           (layer.as<fixed::Linear>() != nullptr || layer.as<Add>() != nullptr);
  }

  int concatenate(NodeId id, std::span<const int> inputs) {
    int joined = inputs.front();
    for (const int next : inputs.subspan(1)) {
      Shape shape = network_.layers[joined].shape;
      shape.channels += network_.layers[next].shape.channels;
      joined = add(id, Concat{}, {joined, next}, shape);
    }
    return joined;
  }

  int add(NodeId id, fixed::Op op, std::vector<int> inputs, Shape shape) {
    network_.layers.push_back({.name = graph_[id].name,
                               .op = std::move(op),
                               .inputs = std::move(inputs),
                               .shape = shape,
                               .type = formats_[id].value,
                               .stochastic = stochastic_[id]});
    return network_.size() - 1;
  }

  const Graph& graph_;
  std::span<const Format> formats_;
  std::vector<std::vector<NodeId>> readers_;
  std::vector<bool> stochastic_;
  std::vector<int> layer_of_;
  fixed::Network network_;
};

void require_formats(const Graph& graph, std::span<const Format> formats) {
  if (std::ssize(formats) != graph.size())
    throw Error(fmt::format("there are {} formats for {} layers", formats.size(), graph.size()));
  for (NodeId id = 0; id < graph.size(); ++id) {
    const auto& [type, weight_bits, weight_integer_bits] = formats[id];
    const auto [fewest, most] = std::minmax({type.integer_bits, weight_integer_bits.value_or(0)});
    const auto* activation = graph[id].as<Activation>();
    if (std::min(type.bits, weight_bits) < min_fixed_bits ||
        std::max(type.bits, weight_bits) > max_fixed_bits || fewest < -8 || most > 24 ||
        (activation != nullptr && clips_at_zero(*activation) && type.is_signed)) {
      throw Error(fmt::format(
          "layer '{}' cannot have the type {} with {}-bit weights; use {} to {} bits, -8 to 24 "
          "integer bits, and no sign for a ReLU",
          graph[id].name, to_string(type), weight_bits, min_fixed_bits, max_fixed_bits));
    }
  }
}

}  // namespace

FixedType weight_type_for(std::span<const float> weights, int bits,
                          std::optional<int> integer_bits) {
  if (integer_bits) return {bits, *integer_bits, true};
  float largest = 0x1p-24F;
  for (const float weight : weights) largest = std::max(largest, std::abs(weight));
  const auto squared_error = [&](int whole_bits) {
    const FixedType type{bits, whole_bits, true};
    const double step = type.decode(1);
    double sum = 0;
    for (const float weight : weights) {
      if (weight != 0) sum += std::pow(weight - step * static_cast<double>(type.encode(weight)), 2);
    }
    return sum;
  };
  FixedType best = FixedType::holding(largest, bits, true);
  for (double least = squared_error(best.integer_bits);; --best.integer_bits) {
    const double error = squared_error(best.integer_bits - 1);
    if (error >= least) return best;
    least = error;
  }
}

fixed::Network quantize(const Model& model, std::span<const Format> formats) {
  verify(model);
  require_formats(model.graph, formats);
  fixed::Network network = Quantizer(model.graph, formats).run();
  network.exit_policy = model.exit_policy;
  return network;
}

}  // namespace bnnopt
