#pragma once

#include <fmt/format.h>
#include <zlib.h>

#include <cstdint>
#include <span>
#include <string>
#include <type_traits>

namespace bnnopt {

/// The CRC-32 of all that has been added.
class Checksum {
 public:
  /// The bytes of a contiguous range.
  Checksum& add(const auto& values) {
    const auto bytes = std::as_bytes(std::span(values));
    // zlib starts again at a null pointer, which an empty range may have.
    if (!bytes.empty())
      crc_ = crc32_z(crc_, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
    return *this;
  }
  /// The bytes of numbers, or of structs without padding.
  template <class... Value>
    requires((std::is_arithmetic_v<Value> || std::has_unique_object_representations_v<Value>) &&
             ...)
  Checksum& add_values(const Value&... values) {
    (add(std::span(&values, 1)), ...);
    return *this;
  }

  [[nodiscard]] std::uint32_t value() const { return static_cast<std::uint32_t>(crc_); }
  /// Eight hex digits.
  [[nodiscard]] std::string text() const { return fmt::format("{:08x}", crc_); }

 private:
  uLong crc_ = 0;
};

}  // namespace bnnopt
