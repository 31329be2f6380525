#pragma once

#include <cstdint>
#include <string>

namespace bnnopt {

struct Resources {
  std::int64_t dsp = 0;
  std::int64_t lut = 0;
  std::int64_t ff = 0;
  std::int64_t bram18 = 0;

  [[nodiscard]] bool fits_in(const Resources& limit) const {
    return dsp <= limit.dsp && lut <= limit.lut && ff <= limit.ff && bram18 <= limit.bram18;
  }
  Resources& operator+=(const Resources& other) { return *this = *this + other; }
  friend Resources operator+(const Resources& a, const Resources& b) {
    return {a.dsp + b.dsp, a.lut + b.lut, a.ff + b.ff, a.bram18 + b.bram18};
  }
  friend Resources operator*(const Resources& a, std::int64_t copies) {
    return {a.dsp * copies, a.lut * copies, a.ff * copies, a.bram18 * copies};
  }
  bool operator==(const Resources&) const = default;
};

/// An FPGA with 6-input LUTs and 27x18 multipliers. The default is the papers' Kintex UltraScale.
struct Device {
  std::string name = "KU115";
  /// As Vitis spells it.
  std::string part = "xcku115-flvb2104-2-i";
  double clock_ns = 5.5;
  Resources resources{.dsp = 5520, .lut = 663360, .ff = 1326720, .bram18 = 4320};
};

}  // namespace bnnopt
