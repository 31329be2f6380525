#pragma once

#include <cmath>
#include <cstdint>
#include <string>

namespace bnnopt {

/// A fixed-point format. An integer code stands for code / 2^fraction_bits(). Conversion to it
/// rounds to the nearest code, a tie upwards, and saturates.
struct FixedType {
  int bits = 16;
  /// With the sign, as `ap_fixed` counts. It may be negative, or more than `bits`.
  int integer_bits = 6;
  bool is_signed = true;

  /// The finest type of this width that holds `magnitude` without saturating.
  [[nodiscard]] static FixedType holding(double magnitude, int bits, bool is_signed);
  /// The narrowest signed type that holds all codes from `lowest` to `highest`.
  [[nodiscard]] static FixedType spanning(std::int64_t lowest, std::int64_t highest,
                                          int fraction_bits);

  [[nodiscard]] constexpr int fraction_bits() const { return bits - integer_bits; }
  [[nodiscard]] constexpr std::int64_t max_code() const {
    return (std::int64_t{1} << (is_signed ? bits - 1 : bits)) - 1;
  }
  [[nodiscard]] constexpr std::int64_t min_code() const { return is_signed ? -max_code() - 1 : 0; }
  [[nodiscard]] std::int64_t encode(double value) const;
  [[nodiscard]] double decode(std::int64_t code) const {
    return std::ldexp(static_cast<double>(code), -fraction_bits());
  }

  bool operator==(const FixedType&) const = default;
};

/// Such as "fixed<16,6>" or "ufixed<8,3>".
[[nodiscard]] std::string to_string(const FixedType& type);

/// The bits of a counter with `count` states.
[[nodiscard]] int bits_for(std::int64_t count);

}  // namespace bnnopt
