#include "bnnopt/hardware/head.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <vector>

#include "bnnopt/analysis/split.hpp"
#include "bnnopt/base/error.hpp"

namespace bnnopt::head {

namespace {

constexpr std::uint32_t farthest = distance.max_code();

Tables make_tables() {
  Tables made{};
  for (int i = 0; i < 256; ++i) {
    made.exp_high[i] = probability.encode(std::exp(-distance.decode(i * 256)));
    made.exp_low[i] = probability.encode(std::exp(-distance.decode(i)));
  }
  const auto code_of = [](double value) {
    return static_cast<std::uint32_t>(std::lround(std::ldexp(value, distance.fraction_bits())));
  };
  for (int i = 0; i <= 1024; ++i) made.log_mantissa[i] = code_of(std::log1p(i / 1024.0));
  for (int i = 0; i < 32; ++i) made.log_power[i] = code_of(i * std::numbers::ln2);
  return made;
}

std::uint32_t exp_of_minus(const Tables& table, std::uint32_t code) {
  return (std::uint64_t{table.exp_high[code >> 8U]} * table.exp_low[code & 255U] + 32768) >> 16U;
}

// The logarithm of a positive code with 16 fraction bits.
int log_of(const Tables& table, std::uint32_t code) {
  const int zeros = std::countl_zero(code);
  const std::uint32_t mantissa = code << zeros & 0x7FFFFFFFU;
  return static_cast<int>(table.log_power[31 - zeros] +
                          table.log_mantissa[(mantissa + (1U << 20U)) >> 21U] -
                          table.log_power[16]);
}

}  // namespace

void require_range(int classes, int samples) {
  constexpr int max_classes = 32768;
  if (classes > max_classes)
    throw Error(
        fmt::format("the model has {} classes; the hardware takes {}", classes, max_classes));
  if (samples < 1 || samples > max_samples)
    throw Error(fmt::format("samples is {}; use 1 to {}", samples, max_samples));
}

const Tables& tables() {
  static const Tables made = make_tables();
  return made;
}

void add_softmax(std::span<const std::int32_t> logits, const FixedType& type,
                 std::span<std::uint64_t> sums) {
  const Tables& table = tables();
  const std::int32_t largest = std::ranges::max(logits);
  const int shift = type.fraction_bits() - distance.fraction_bits();
  const auto distance_of = [&](std::int32_t logit) -> std::uint32_t {
    const std::int64_t gap = largest - logit;
    return std::min<std::int64_t>(farthest,
                                  shift > 0 ? ((gap >> (shift - 1)) + 1) >> 1 : gap << -shift);
  };
  std::uint32_t total = 0;
  for (const std::int32_t logit : logits) total += exp_of_minus(table, distance_of(logit));
  const std::uint32_t log_total = log_of(table, total);
  for (std::size_t i = 0; i < logits.size(); ++i)
    sums[i] += exp_of_minus(table, std::min(farthest, distance_of(logits[i]) + log_total));
}

std::uint32_t threshold_code(double threshold) {
  return static_cast<std::uint32_t>(std::ldexp(threshold, probability.fraction_bits()));
}

void write_result(std::span<const std::uint64_t> sums, int classes, int passes,
                  const ExitPolicy& policy, std::span<std::uint32_t> words) {
  const auto exits = static_cast<int>(sums.size() / classes);
  std::vector<std::uint64_t> totals(classes);
  std::uint64_t count = 0;
  for (int exit = 0; exit < exits; ++exit) {
    for (int c = 0; c < classes; ++c)
      totals[c] = sums[exit * classes + c] + (policy.members(exit) > 1 ? totals[c] : 0);
    count = std::int64_t{passes} * policy.members(exit);
    if (exits > 1) words.back() = exit;
    if (policy.leaves_early() &&
        std::ranges::max(totals) > threshold_code(policy.threshold) * count)
      break;
  }
  std::int64_t entropy = 0;
  for (int c = 0; c < classes; ++c) {
    words[c] = (totals[c] + count / 2) / count;
    if (words[c] > 0) entropy -= std::int64_t{words[c]} * log_of(tables(), words[c]);
  }
  words[classes] = (entropy + 2048) >> distance.fraction_bits();
}

}  // namespace bnnopt::head
