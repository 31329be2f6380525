#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "bnnopt/base/fixed_type.hpp"
#include "bnnopt/ir/exit_policy.hpp"

/// The arithmetic from logits to the result: softmax, mean, exit and entropy. The softmax is
/// exp(x - max - ln(sum)), so it needs no divider.
namespace bnnopt::head {

inline constexpr FixedType probability{.bits = 17, .integer_bits = 1, .is_signed = false};
/// How far a logit lies below the largest, and also a logarithm.
inline constexpr FixedType distance{.bits = 16, .integer_bits = 4, .is_signed = false};

/// Throws `Error` unless the sums over this many classes and samples fit their registers.
void require_range(int classes, int samples);

struct Tables {
  /// exp(-d) as a `probability`, for the high and the low byte of a `distance`.
  std::array<std::uint32_t, 256> exp_high;
  std::array<std::uint32_t, 256> exp_low;
  /// ln(1 + i / 1024) and i ln 2, with the fraction bits of a `distance`.
  std::array<std::uint32_t, 1025> log_mantissa;
  std::array<std::uint32_t, 32> log_power;
};
[[nodiscard]] const Tables& tables();

/// Adds the softmax of `logits`, which are codes of `type`, to `sums`.
void add_softmax(std::span<const std::int32_t> logits, const FixedType& type,
                 std::span<std::uint64_t> sums);

/// Each class's mean probability, their entropy and, if there are several exits, that which
/// answers.
[[nodiscard]] constexpr int result_words(int classes, int exits) {
  return classes + (exits > 1 ? 2 : 1);
}

/// An exit's threshold as a `probability`, rounded down. At 65,536 no image leaves early.
[[nodiscard]] std::uint32_t threshold_code(double threshold);

/// Writes those words. `sums` are [exits, classes], each over `passes` samples.
void write_result(std::span<const std::uint64_t> sums, int classes, int passes,
                  const ExitPolicy& policy, std::span<std::uint32_t> words);

}  // namespace bnnopt::head
