#include "hardware/batch_runner.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "bnnopt/base/overloaded.hpp"

namespace bnnopt::batch {

namespace {

using Values = std::span<Element>;
using ConstValues = std::span<const Element>;

Conversion conversion_to(const FixedType& type, bool capped = false) {
  const std::int64_t highest = capped ? type.encode(6) : type.max_code();
  return {type.decode(1), type.decode(type.min_code()), type.decode(highest)};
}

void combine(ConstValues left, ConstValues right, Values output, auto&& operation) {
  for (std::size_t i = 0; i < right.size(); ++i) {
    Element result;
    for (int image = 0; image < images; ++image)
      result.of[image] = operation(left[i].of[image], right[i].of[image]);
    output[i] = result;
  }
}

void transform(ConstValues input, Values output, auto&& operation) {
  combine(input, input, output, [&](double value, double /*same*/) { return operation(value); });
}

void pool(const fixed::Pooling& op, ConstValues input, const Shape& from, const Shape& to,
          Values output) {
  const bool is_max = op.pool.reduction == Reduction::max;
  for (int pixel = 0; pixel < to.pixels(); ++pixel) {
    const Values result = output.subspan(pixel * to.channels, to.channels);
    int inside = 0;
    op.pool.window.for_each_tap(from, pixel / to.width, pixel % to.width, [&](int, int y, int x) {
      const ConstValues tap = input.subspan((y * from.width + x) * to.channels, to.channels);
      if (inside++ == 0) {
        std::ranges::copy(tap, result.begin());
      } else if (is_max) {
        combine(result, tap, result, [](double a, double b) { return a > b ? a : b; });
      } else {
        combine(result, tap, result, std::plus{});
      }
    });
    if (is_max) continue;
    const double reciprocal = op.reciprocal_type.decode(op.reciprocals[inside]);
    transform(result, result, [=](double sum) { return sum * reciprocal; });
  }
}

void look_up(const fixed::Lookup& op, ConstValues input, const FixedType& type, Values output) {
  std::ranges::copy(input, output.begin());
  const Conversion index = conversion_to(op.index);
  convert(output, index);
  const double step = type.decode(1);
  transform(output, output, [&](double value) {
    return step * op.table[static_cast<std::size_t>((value - index.lowest) / index.step)];
  });
}

void concatenate(ConstValues left, ConstValues right, std::int64_t pixels, Values output) {
  auto target = output.begin();
  for (std::int64_t pixel = 0; pixel < pixels; ++pixel) {
    for (const ConstValues input : {left, right}) {
      const std::int64_t channels = std::ssize(input) / pixels;
      target = std::copy_n(&input[pixel * channels], channels, target);
    }
  }
}

void mask(const fixed::Mask& op, double rate, ConstValues input, std::int64_t units, MaskKey key,
          std::vector<Element>& factors, Values output) {
  const std::uint32_t threshold = drop_threshold(rate);
  const double gain = fixed::Mask::gain(threshold).value();
  key.layer = op.dropout.layer;
  factors.resize(units + units_per_mask_block);
  for (std::uint32_t first = 0; first < units; first += units_per_mask_block) {
    for (int image = 0; image < images; ++image) {
      const RandomWords draws = mask_block({key.seed, key.layer, key.image + image, key.sample},
                                           first / units_per_mask_block);
      for (std::uint32_t i = 0; i < units_per_mask_block; ++i)
        factors[first + i].of[image] =
            (draws[i / 2] >> i % 2 * 16 & 0xFFFFU) >= threshold ? gain : 0;
    }
  }
  for (std::size_t first = 0; first < input.size(); first += units)
    combine(factors, input.subspan(first, units), output.subspan(first), std::multiplies{});
}

}  // namespace

PreparedLinear::PreparedLinear(const Window& window, const Shape& input, const Shape& output)
    : window_(window), input_(input) {
  const auto& [y, x] = window;
  padded_ = {input.height + y.pad_before + y.pad_after, input.width + x.pad_before + x.pad_after,
             input.channels};
  const std::int64_t width = padded_.width;
  first_pixel_ = y.pad_before * width + x.pad_before;
  for (int pixel = 0; pixel < output.pixels(); ++pixel)
    origins_.push_back(pixel / output.width * y.stride * width + pixel % output.width * x.stride);
}

PreparedLinear::PreparedLinear(const fixed::Linear& linear, const Shape& input, const Shape& output)
    : PreparedLinear(linear.window, input, output) {
  for (std::size_t filter = 0; filter < linear.filters.size(); ++filter) {
    std::vector<Term> terms;
    for (const auto& [row, column, channel, code] : linear.filters[filter])
      terms.push_back({offset_of(row, column, channel), linear.weight_type.decode(code)});
    add_filter(linear.accumulator.decode(linear.biases[filter]), std::move(terms));
  }
}

PreparedLinear::PreparedLinear(const Conv& conv, const Shape& input, const Shape& output)
    : PreparedLinear(conv.window, input, output) {
  const int depth = conv.weights.dim(3);
  const int columns = conv.window.x.size;
  for (int filter = 0; filter < output.channels; ++filter) {
    const int first_channel = filter / (output.channels / conv.groups) * depth;
    std::vector<Term> terms;
    for (int index = 0; const float weight : conv.weights.row(filter)) {
      const int tap = index / depth;
      const int channel = first_channel + index++ % depth;
      if (weight != 0) terms.push_back({offset_of(tap / columns, tap % columns, channel), weight});
    }
    add_filter(conv.bias.empty() ? 0 : conv.bias[filter], std::move(terms));
  }
}

std::int64_t PreparedLinear::offset_of(int row, int column, int channel) const {
  return channel * padded_.pixels() + std::int64_t{row} * window_.y.dilation * padded_.width +
         column * window_.x.dilation;
}

void PreparedLinear::add_filter(double bias, std::vector<Term> terms) {
  std::ranges::sort(terms, {}, &Term::offset);
  filters_.push_back({bias, terms_.emplace_back(std::move(terms))});
}

void PreparedLinear::run(ConstValues input, std::vector<Element>& padded,
                         const Conversion& conversion, Values output) const {
  padded.resize(padded_.size());
  const Element* source = input.data();
  for (std::int64_t y = 0; y < input_.height; ++y) {
    for (int x = 0; x < input_.width; ++x) {
      Element* target = &padded[first_pixel_ + y * padded_.width + x];
      for (int c = 0; c < input_.channels; ++c) target[c * padded_.pixels()] = *source++;
    }
  }
  apply_filters(padded.data(), origins_, filters_, conversion, output.data());
}

std::vector<PreparedLinear> prepare(const fixed::Network& network) {
  std::vector<PreparedLinear> prepared;
  for (const fixed::Layer& layer : network.layers) {
    if (const auto* linear = layer.as<fixed::Linear>())
      prepared.emplace_back(*linear, network.source(layer).shape, layer.shape);
  }
  return prepared;
}

Runner::Runner(const fixed::Network& network, std::span<const PreparedLinear> linears,
               std::optional<double> dropout)
    : network_(network), linears_(linears), dropout_(dropout), scratch_(network.size()) {
  for (const fixed::Layer& layer : network.layers) values_.emplace_back(layer.shape.size());
}

void Runner::run(bool stochastic, const MaskKey& key) {
  int linears = 0;
  for (int id = 0; id < network_.size(); ++id) {
    const fixed::Layer& layer = network_.layers[id];
    const bool is_linear = layer.as<fixed::Linear>() != nullptr;
    if (is_linear) ++linears;
    if (layer.stochastic != stochastic) continue;
    const Values output = values_[id];
    const Conversion conversion = conversion_to(layer.type, layer.capped);
    const auto input = [&](int index = 0) -> ConstValues { return values_[layer.inputs[index]]; };
    std::visit(
        Overloaded{
            [](const Input&) {},
            [&](const fixed::Linear&) {
              linears_[linears - 1].run(input(), scratch_[id], conversion, output);
            },
            [&](const fixed::Pooling& op) {
              pool(op, input(), network_.source(layer).shape, layer.shape, output);
            },
            [&](const fixed::Rectifier& op) {
              transform(input(), output,
                        [slope = op.slope.value()](double x) { return x < 0 ? x * slope : x; });
            },
            [&](const fixed::Lookup& op) { look_up(op, input(), layer.type, output); },
            [&](const Add&) { combine(input(), input(1), output, std::plus{}); },
            [&](const Concat&) { concatenate(input(), input(1), layer.shape.pixels(), output); },
            [&](const Flatten&) { std::ranges::copy(input(), output.begin()); },
            [&](const fixed::Mask& op) {
              mask(op, dropout_.value_or(op.dropout.rate), input(), op.dropout.units(layer.shape),
                   key, scratch_[id], output);
            }},
        layer.op);
    if (!is_linear) convert(output, conversion);
  }
}

}  // namespace bnnopt::batch
