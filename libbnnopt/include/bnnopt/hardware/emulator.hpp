#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bnnopt/base/progress.hpp"
#include "bnnopt/base/tensor.hpp"
#include "bnnopt/hardware/head.hpp"
#include "bnnopt/ir/fixed_network.hpp"
#include "bnnopt/learn/evaluator.hpp"

namespace bnnopt {

/// What the accelerator is given beside its images, and the threads that stand in for it.
struct RunOptions {
  int samples = default_samples;
  Sampling sampling;
  /// If set, the rate of every dropout layer, in place of the model's.
  std::optional<double> dropout;
  /// 0 for all cores.
  int threads = 0;
  /// If set, in place of the model's.
  std::optional<double> exit_threshold;
};

/// Throws `Error` if `options` or the shape of `images` do not suit `network`.
void validate(const fixed::Network& network, const Images& images, const RunOptions& options);

/// What the accelerator's dropout register holds: 0 for the model's own rates, or else 65,536 plus
/// the rate's `drop_threshold`.
[[nodiscard]] std::uint32_t dropout_register(const RunOptions& options);

/// The same for the exit threshold, with its `head::threshold_code`.
[[nodiscard]] std::uint32_t exit_threshold_register(const RunOptions& options);

/// The words of the output port. For each image: each class's mean probability, then their entropy
/// in nats, all as codes with 16 fraction bits. With several exits, the one that answers follows.
struct Results {
  int classes = 0;
  int exits = 1;
  std::vector<std::uint32_t> words;

  [[nodiscard]] int words_per_image() const { return head::result_words(classes, exits); }
  [[nodiscard]] int images() const { return static_cast<int>(words.size() / words_per_image()); }
  [[nodiscard]] std::span<const std::uint32_t> of(int image) const {
    return std::span(words).subspan(std::int64_t{image} * words_per_image(), words_per_image());
  }
  /// [images, classes].
  [[nodiscard]] Tensor probabilities() const;
  [[nodiscard]] double entropy(int image) const;
  /// One per image, from 0.
  [[nodiscard]] std::vector<int> answering_exits() const;

  bool operator==(const Results&) const = default;
};

/// Defines what the hardware computes: generated code equals it bit for bit, whatever the plan.
/// Its dropout masks are those of an `Evaluator` with the same `Sampling`.
[[nodiscard]] Results emulate(const fixed::Network& network, const Images& images,
                              const RunOptions& options = {},
                              const ProgressCallback& progress = {});

struct Saturation {
  std::string layer;
  /// Those at an end of their type's range, and all that were seen.
  std::int64_t saturated = 0;
  std::int64_t values = 0;
};

/// The layers in which values saturate, over one pass of each image.
[[nodiscard]] std::vector<Saturation> count_saturation(const fixed::Network& network,
                                                       const Images& images,
                                                       const RunOptions& options = {});

/// The codes of `type` that the input port takes for one image.
[[nodiscard]] std::vector<std::int32_t> input_codes(const FixedType& type, const Images& images,
                                                    int image);

}  // namespace bnnopt
