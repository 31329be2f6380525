#include "ir/safetensors.hpp"

#include <fmt/format.h>

#include <bit>
#include <cstring>

#include "base/checked_json.hpp"
#include "base/checksum.hpp"
#include "bnnopt/base/error.hpp"

namespace bnnopt {

static_assert(std::endian::native == std::endian::little, "safetensors is little-endian");

namespace {

using Json = CheckedJson;
using HeaderSize = std::uint64_t;
constexpr const char* metadata_key = "__metadata__";
constexpr const char* checksum_key = "crc32";

SafeTensors decode(const Json& header, std::string_view data) {
  SafeTensors contents;
  std::uint64_t claimed = 0;
  for (const auto& [name, entry] : header.items()) {
    if (name == metadata_key) {
      entry.get_to(contents.metadata);
      continue;
    }
    const auto [begin, end] = entry.at("data_offsets").get<std::array<std::uint64_t, 2>>();
    if (entry.at("dtype") != "F32" || begin > end || (end - begin) % sizeof(float) != 0) {
      throw Error(fmt::format("tensor '{}' does not hold 32-bit floats", name));
    }
    claimed += end - begin;
    if (end > data.size() || claimed > data.size()) throw Error("it is cut short");
    std::vector<float> values((end - begin) / sizeof(float));
    std::ranges::copy(data.substr(begin, end - begin), reinterpret_cast<char*>(values.data()));
    contents.tensors.emplace(name,
                             Tensor(entry.at("shape").get<std::vector<int>>(), std::move(values)));
  }
  if (claimed < data.size()) throw Error("it goes on after its last tensor");
  return contents;
}

std::string checksum_of(const SafeTensors& contents, const std::string& description) {
  Checksum checksum;
  checksum.add(contents.metadata.at(description));
  for (const auto& [name, tensor] : contents.tensors) checksum.add(name).add(tensor.values());
  return checksum.text();
}

}  // namespace

void seal(SafeTensors& contents, const std::string& description) {
  contents.metadata[checksum_key] = checksum_of(contents, description);
}

bool is_sealed(const SafeTensors& contents, const std::string& description) {
  const auto& metadata = contents.metadata;
  return metadata.contains(description) && metadata.contains(checksum_key) &&
         metadata.at(checksum_key) == checksum_of(contents, description);
}

std::string encode_safetensors(const SafeTensors& contents) {
  Json header{{metadata_key, contents.metadata}};
  std::size_t offset = 0;
  for (const auto& [name, tensor] : contents.tensors) {
    const std::size_t end = offset + tensor.values().size_bytes();
    header[name] = {{"dtype", "F32"}, {"shape", tensor.dims()}, {"data_offsets", {offset, end}}};
    offset = end;
  }
  std::string text = header.dump();
  // Readers that map the file want the tensors aligned.
  text.append(-text.size() % sizeof(HeaderSize), ' ');

  const HeaderSize size = text.size();
  std::string bytes(reinterpret_cast<const char*>(&size), sizeof size);
  bytes.reserve(bytes.size() + size + offset);
  bytes += text;
  for (const auto& [name, tensor] : contents.tensors) {
    bytes.append(reinterpret_cast<const char*>(tensor.values().data()),
                 tensor.values().size_bytes());
  }
  return bytes;
}

SafeTensors decode_safetensors(std::string_view bytes) {
  HeaderSize size = 0;
  if (bytes.size() <= sizeof size || bytes[sizeof size] != '{')
    throw Error("it does not begin as safetensors does");
  std::memcpy(&size, bytes.data(), sizeof size);
  bytes.remove_prefix(sizeof size);
  if (size > bytes.size()) throw Error("it is cut short");
  try {
    return decode(Json::parse(bytes.substr(0, size)), bytes.substr(size));
  } catch (const Json::exception&) {
    throw Error("its header is damaged");
  }
}

}  // namespace bnnopt
