#pragma once

#include <optional>
#include <span>
#include <vector>

#include "bnnopt/base/mask.hpp"
#include "bnnopt/ir/fixed_network.hpp"
#include "hardware/batch_kernels.hpp"

namespace bnnopt::batch {

/// A linear layer as offsets into its padded input, which is stored channel by channel.
class PreparedLinear {
 public:
  PreparedLinear(const fixed::Linear& linear, const Shape& input, const Shape& output);
  PreparedLinear(const Conv& conv, const Shape& input, const Shape& output);
  PreparedLinear(PreparedLinear&&) = default;

  /// `padded` belongs to this layer alone, and starts out empty.
  void run(std::span<const Element> input, std::vector<Element>& padded,
           const Conversion& conversion, std::span<Element> output) const;

 private:
  /// With no filters yet.
  PreparedLinear(const Window& window, const Shape& input, const Shape& output);
  [[nodiscard]] std::int64_t offset_of(int row, int column, int channel) const;
  void add_filter(double bias, std::vector<Term> terms);

  Window window_;
  Shape input_;
  Shape padded_;
  std::int64_t first_pixel_;
  std::vector<std::int64_t> origins_;
  std::vector<std::vector<Term>> terms_;
  std::vector<Filter> filters_;
};

/// One entry per `Linear` of `network`, in order. All threads share them.
[[nodiscard]] std::vector<PreparedLinear> prepare(const fixed::Network& network);

/// One thread's values of all layers, for a batch of images.
class Runner {
 public:
  /// `dropout` replaces the rates of all masks.
  Runner(const fixed::Network& network, std::span<const PreparedLinear> linears,
         std::optional<double> dropout);

  [[nodiscard]] std::span<Element> value(int layer) { return values_[layer]; }
  /// Computes the deterministic layers or the stochastic ones. `key.image` is the batch's first.
  void run(bool stochastic, const MaskKey& key);

 private:
  const fixed::Network& network_;
  std::span<const PreparedLinear> linears_;
  std::optional<double> dropout_;
  std::vector<std::vector<Element>> values_;
  std::vector<std::vector<Element>> scratch_;
};

}  // namespace bnnopt::batch
