#include "file/tensor_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <fstream>
#include <limits>
#include <map>

#include "bnnopt/base/error.hpp"

namespace bnnopt::onnx_io {

namespace {

namespace fs = std::filesystem;
using Proto = onnx::TensorProto;

static_assert(std::endian::native == std::endian::little, "ONNX's raw data is little-endian");

double from_float16(double code) {
  const auto bits = static_cast<unsigned>(code);
  const auto exponent = static_cast<int>(bits >> 10U & 31U);
  const unsigned fraction = bits & 1023U;
  double size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? std::numeric_limits<double>::infinity() : std::nan("");
  return bits >> 15U == 0 ? size : -size;
}

double from_bfloat16(double code) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(code) << 16U);
}

std::vector<double> decoded(std::vector<double> codes, double (*decode)(double)) {
  std::ranges::transform(codes, codes.begin(), decode);
  return codes;
}

void require_amount(std::uint64_t held, std::uint64_t claimed, std::string_view unit) {
  if (held == claimed) return;
  throw Error(fmt::format("its shape claims {} {}, but it has {}; export the model again", claimed,
                          unit, held));
}

std::uint64_t number_in(const std::string& text, std::uint64_t fallback) {
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, fallback);
  if (!text.empty() && (error != std::errc{} || stop != end))
    throw Error(fmt::format("'{}' is no place in a side file; export the model again", text));
  return fallback;
}

// Links are followed first, so that none leads out of the folder. That stops at a folder that does
// not exist, so no ".." may be left to undo one.
fs::path side_file(const fs::path& folder, const std::string& location) {
  std::error_code error;
  const fs::path root = fs::canonical(folder, error);
  fs::path path = fs::weakly_canonical((root / location).lexically_normal(), error);
  if (error || fs::path(location).is_absolute() ||
      std::ranges::mismatch(root, path).in1 != root.end()) {
    throw Error(fmt::format(
        "its side file '{}' lies outside the model's folder; put the file itself beside the model",
        location));
  }
  if (!fs::is_regular_file(path, error))
    throw Error(fmt::format("its side file '{}' is missing; put it beside the model", location));
  return path;
}

// Takes the tensor's elements from `room`, and returns their number.
std::int64_t claim(const Proto& tensor, std::int64_t& room) {
  const std::int64_t count =
      element_count(Dims(tensor.dims().begin(), tensor.dims().end()), max_tensor_size);
  if (count > room) {
    throw Error(fmt::format("with it the model has more than {} weights; use a smaller model",
                            max_tensor_size));
  }
  room -= count;
  return count;
}

Error naming(const Proto& tensor, const Error& error) {
  return Error{fmt::format("tensor '{}': {}", tensor.name(), error.what())};
}

}  // namespace

void TensorReader::require_room(const onnx::GraphProto& graph) const {
  for (std::int64_t room = room_; const Proto& tensor : graph.initializer()) {
    try {
      claim(tensor, room);
    } catch (const Error& error) {
      throw naming(tensor, error);
    }
  }
}

std::string TensorReader::side_bytes(const Proto& tensor, std::uint64_t size) const {
  std::map<std::string, std::string> keys;
  for (const auto& entry : tensor.external_data()) keys[entry.key()] = entry.value();
  const std::string& location = keys["location"];
  const fs::path path = side_file(folder_, location);
  require_amount(number_in(keys["length"], size), size, "bytes");
  const std::uint64_t offset = number_in(keys["offset"], 0);
  std::error_code error;
  const std::uint64_t held = fs::file_size(path, error);
  if (error || offset > held || size > held - offset) {
    throw Error(fmt::format("its side file '{}' is too short for {} bytes at {}; copy it again",
                            location, size, offset));
  }
  std::string bytes(size, '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes)))
    throw Error(fmt::format("its side file '{}' cannot be read; check its permissions", location));
  return bytes;
}

template <class Stored>
std::vector<double> TensorReader::stored_as(const Proto& tensor, const auto& field,
                                            std::int64_t count) const {
  const bool is_aside = tensor.data_location() == Proto::EXTERNAL;
  std::vector<double> values;
  if (!is_aside && !tensor.has_raw_data()) {
    require_amount(field.size(), count, "numbers");
    values.reserve(count);
    for (const auto value : field)
      values.push_back(static_cast<double>(static_cast<Stored>(value)));
    return values;
  }
  const std::string aside = is_aside ? side_bytes(tensor, count * sizeof(Stored)) : "";
  const std::string_view bytes = is_aside ? std::string_view(aside) : tensor.raw_data();
  require_amount(bytes.size(), count * sizeof(Stored), "bytes");
  values.reserve(count);
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(Stored)) {
    Stored value;
    std::memcpy(&value, &bytes[at], sizeof value);
    values.push_back(static_cast<double>(value));
  }
  return values;
}

std::vector<double> TensorReader::numbers(const Proto& tensor, std::int64_t count) const {
  const auto& narrow = tensor.int32_data();
  switch (tensor.data_type()) {
    case Proto::FLOAT:
      return stored_as<float>(tensor, tensor.float_data(), count);
    case Proto::DOUBLE:
      return stored_as<double>(tensor, tensor.double_data(), count);
    case Proto::FLOAT16:
      return decoded(stored_as<std::uint16_t>(tensor, narrow, count), from_float16);
    case Proto::BFLOAT16:
      return decoded(stored_as<std::uint16_t>(tensor, narrow, count), from_bfloat16);
    case Proto::BOOL:
    case Proto::UINT8:
      return stored_as<std::uint8_t>(tensor, narrow, count);
    case Proto::INT8:
      return stored_as<std::int8_t>(tensor, narrow, count);
    case Proto::UINT16:
      return stored_as<std::uint16_t>(tensor, narrow, count);
    case Proto::INT16:
      return stored_as<std::int16_t>(tensor, narrow, count);
    case Proto::INT32:
      return stored_as<std::int32_t>(tensor, narrow, count);
    case Proto::INT64:
      return stored_as<std::int64_t>(tensor, tensor.int64_data(), count);
    case Proto::UINT32:
      return stored_as<std::uint32_t>(tensor, tensor.uint64_data(), count);
    case Proto::UINT64:
      return stored_as<std::uint64_t>(tensor, tensor.uint64_data(), count);
    default:
      throw Error(fmt::format("its element type {} is not supported; export the model in float32",
                              tensor.data_type()));
  }
}

Array TensorReader::read(const Proto& tensor) {
  try {
    Array array{.dims = Dims(tensor.dims().begin(), tensor.dims().end())};
    array.values = numbers(tensor, claim(tensor, room_));
    const int type = tensor.data_type();
    array.integer = type != Proto::FLOAT && type != Proto::DOUBLE && type != Proto::FLOAT16 &&
                    type != Proto::BFLOAT16;
    return array;
  } catch (const Error& error) {
    throw naming(tensor, error);
  }
}

}  // namespace bnnopt::onnx_io
