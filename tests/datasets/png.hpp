#pragma once

#include <zlib.h>

#include <algorithm>
#include <cstdint>
#include <string>

namespace bnnopt::test {

enum class Colours : char { grey = 0, rgb = 2, palette = 3, grey_alpha = 4, rgba = 6 };

inline std::string big_endian(std::uint32_t word) {
  std::string bytes;
  for (const unsigned shift : {24, 16, 8, 0}) bytes += static_cast<char>(word >> shift);
  return bytes;
}

inline std::string deflated(const std::string& bytes) {
  uLongf size = compressBound(bytes.size());
  std::string packed(size, '\0');
  compress(reinterpret_cast<Bytef*>(packed.data()), &size,
           reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  return packed.substr(0, size);
}

inline std::string png_chunk(const std::string& type, const std::string& body) {
  const std::string both = type + body;
  return big_endian(body.size()) + both +
         big_endian(crc32(0, reinterpret_cast<const Bytef*>(both.data()), both.size()));
}

// `values` are shared out among the rows.
inline std::string png(int height, int width, Colours colours, const std::string& values,
                       char bits = 8) {
  std::string rows;
  const std::size_t row_bytes = std::max<std::size_t>(1, values.size() / height);
  for (std::size_t at = 0; at < values.size(); at += row_bytes)
    rows += '\0' + values.substr(at, row_bytes);
  return "\x89PNG\r\n\x1a\n" +
         png_chunk("IHDR", big_endian(width) + big_endian(height) +
                               std::string{bits, static_cast<char>(colours), 0, 0, 0}) +
         png_chunk("IDAT", deflated(rows)) + png_chunk("IEND", "");
}

}  // namespace bnnopt::test
