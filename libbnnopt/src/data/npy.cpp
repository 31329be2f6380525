#include "bnnopt/data/npy.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <sstream>
#include <string>
#include <string_view>

#include "bnnopt/base/error.hpp"
#include "bnnopt/base/files.hpp"

namespace bnnopt {

namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view magic = "\x93NUMPY";

struct Header {
  /// Such as "<f4": byte order, kind and size.
  std::string type;
  bool column_major = false;
  std::vector<int> dims;
};

std::string_view take(std::string_view& bytes, std::size_t count) {
  if (bytes.size() < count) throw Error("it ends inside its header");
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

template <class Number>
Number number_at(std::string_view bytes, bool big_endian = false) {
  std::array<char, sizeof(Number)> raw{};
  std::copy_n(bytes.begin(), raw.size(), raw.begin());
  if (big_endian) std::ranges::reverse(raw);
  return std::bit_cast<Number>(raw);
}

// The text between `open` and `close` that follows `key` in a Python dictionary.
std::string field(std::string_view dictionary, std::string_view key, char open, char close) {
  const std::size_t start = dictionary.find(open, dictionary.find(':', dictionary.find(key)));
  const std::size_t end = dictionary.find(close, start + 1);
  if (start == std::string_view::npos || end == std::string_view::npos) {
    throw Error(fmt::format("its header has no {}", key));
  }
  return std::string(dictionary.substr(start + 1, end - start - 1));
}

Header take_header(std::string_view& bytes) {
  if (!bytes.starts_with(magic)) throw Error("it is not a .npy file");
  const bool first_version = take(bytes, magic.size() + 2)[magic.size()] == 1;
  const std::size_t length = first_version ? number_at<std::uint16_t>(take(bytes, 2))
                                           : number_at<std::uint32_t>(take(bytes, 4));
  const std::string_view dictionary = take(bytes, length);

  Header header{.type = field(dictionary, "descr", '\'', '\''),
                .column_major = dictionary.find("True") != std::string_view::npos};
  std::istringstream shape(field(dictionary, "shape", '(', ')'));
  for (std::string text; std::getline(shape, text, ',');) {
    int dim = 0;
    if (!(std::istringstream(text) >> dim) || dim < 0) throw Error("its shape is out of range");
    header.dims.push_back(dim);
  }
  return header;
}

template <class Value>
std::vector<Value> to_row_major(const std::vector<Value>& values, const std::vector<int>& dims) {
  std::vector<Value> result(values.size());
  for (std::size_t from = 0; from < values.size(); ++from) {
    std::size_t rest = from;
    std::size_t to = 0;
    for (const int dim : dims) {
      to = to * dim + rest % dim;
      rest /= dim;
    }
    result[to] = values[from];
  }
  return result;
}

template <class Stored, class Value = float>
Array decode(const Header& header, std::string_view bytes) {
  // A double cannot overflow, and is exact for every size that a file can have.
  double expected = sizeof(Stored);
  for (const int dim : header.dims) expected *= dim;
  if (expected != static_cast<double>(bytes.size())) {
    throw Error(fmt::format("its shape ({}) needs {:.0f} bytes, but it holds {}",
                            fmt::join(header.dims, ", "), expected, bytes.size()));
  }
  const bool big_endian = header.type.starts_with('>');
  std::vector<Value> values(bytes.size() / sizeof(Stored));
  for (std::size_t index = 0; index < values.size(); ++index) {
    values[index] =
        static_cast<Value>(number_at<Stored>(bytes.substr(index * sizeof(Stored)), big_endian));
  }
  if (header.column_major) values = to_row_major(values, header.dims);
  return {header.dims, std::move(values)};
}

Array decode(std::string_view bytes) {
  const Header header = take_header(bytes);
  const std::string type = header.type.empty() ? "" : header.type.substr(1);
  if (type == "u1") return decode<std::uint8_t, std::uint8_t>(header, bytes);
  if (type == "u2") return decode<std::uint16_t>(header, bytes);
  if (type == "u4") return decode<std::uint32_t>(header, bytes);
  if (type == "u8") return decode<std::uint64_t>(header, bytes);
  if (type == "i1") return decode<std::int8_t>(header, bytes);
  if (type == "i2") return decode<std::int16_t>(header, bytes);
  if (type == "i4") return decode<std::int32_t>(header, bytes);
  if (type == "i8") return decode<std::int64_t>(header, bytes);
  if (type == "f4") return decode<float>(header, bytes);
  if (type == "f8") return decode<double>(header, bytes);
  throw Error(fmt::format("its type '{:.20}' is not an integer, float32 or float64", header.type));
}

}  // namespace

Array read_npy(const std::filesystem::path& path) {
  const std::string bytes = read_file(path);
  try {
    return decode(bytes);
  } catch (const Error& error) {
    throw Error(fmt::format("cannot read '{}': {}; write one array of numbers with numpy.save",
                            path.string(), error.what()));
  }
}

void write_npy(const std::filesystem::path& path, const Tensor& tensor) {
  std::string header =
      fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}{}), }}",
                  fmt::join(tensor.dims(), ", "), tensor.dims().size() == 1 ? "," : "");
  // NumPy starts the values at a multiple of 64 bytes.
  constexpr std::size_t preamble = magic.size() + 4;
  header.append(63 - (preamble + header.size()) % 64, ' ').push_back('\n');

  std::string bytes(magic);
  bytes += {1, 0, static_cast<char>(header.size()), static_cast<char>(header.size() >> 8U)};
  bytes += header;
  bytes.append(reinterpret_cast<const char*>(tensor.values().data()), tensor.values().size_bytes());
  write_file(path, bytes);
}

}  // namespace bnnopt
