#include "mat_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "bnnopt/data/reader.hpp"

namespace bnnopt::datasets {

namespace {

constexpr std::size_t buffer_bytes = 1U << 18U;

struct Tag {
  std::uint32_t type = 0;
  std::uint32_t size = 0;
};

// An element of the file, once unpacked.
struct Element {
  /// Enough for all that comes before an array's values.
  std::array<std::uint8_t, 256> start{};
  std::size_t size = 0;

  void append(std::span<const std::uint8_t> bytes) {
    if (size < start.size())
      std::copy_n(bytes.begin(), std::min(bytes.size(), start.size() - size), &start[size]);
    size += bytes.size();
  }

  /// Zero beyond `start`.
  [[nodiscard]] std::uint32_t word(std::size_t at) const {
    std::uint32_t value = 0;
    if (at + sizeof value <= start.size()) std::memcpy(&value, &start[at], sizeof value);
    return value;
  }
};

// zlib checks the checksum.
Element read_element(Source& source, const Tag& tag) {
  const bool is_compressed = tag.type == MAT_T_COMPRESSED;
  Element element;
  if (!is_compressed) element.append({reinterpret_cast<const std::uint8_t*>(&tag), sizeof tag});
  z_stream stream{};
  inflateInit(&stream);
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, inflateEnd);
  std::vector<std::uint8_t> input(buffer_bytes);
  std::vector<std::uint8_t> output(buffer_bytes);
  int status = is_compressed ? Z_OK : Z_STREAM_END;
  for (std::size_t left = tag.size; left > 0 && status >= Z_OK;) {
    stream.next_in = input.data();
    stream.avail_in = source.read(std::span(input).first(std::min(left, buffer_bytes)));
    if (stream.avail_in == 0) throw source.damaged("it is truncated");
    left -= stream.avail_in;
    if (!is_compressed) element.append({stream.next_in, stream.avail_in});
    while (status == Z_OK && stream.avail_in > 0) {
      stream.next_out = output.data();
      stream.avail_out = buffer_bytes;
      status = inflate(&stream, Z_NO_FLUSH);
      element.append({output.data(), stream.next_out});
      if (element.size > max_data_bytes) throw source.damaged("it unpacks to over 16 GiB");
    }
  }
  if (status != Z_STREAM_END) throw source.damaged("its compressed data is damaged");
  return element;
}

// matio allocates and copies whatever the tags inside an array claim. They are those of its flags,
// its dimensions, its name and its values.
bool is_sound_array(const Element& array) {
  constexpr std::uint32_t max_name_bytes = 64;
  constexpr std::uint32_t complex_flag = 0x800;
  std::size_t at = sizeof(Tag);
  std::size_t content = 0;
  const auto next = [&] {
    // Up to four bytes can share eight with their tag.
    const std::uint32_t first = array.word(at);
    const bool is_small = first >> 16U != 0;
    const Tag tag = is_small ? Tag{first & 0xffffU, first >> 16U} : Tag{first, array.word(at + 4)};
    content = at + (is_small ? 4 : 8);
    at += 8 + (is_small ? 0 : (std::size_t{tag.size} + 7) / 8 * 8);
    return is_small && tag.size > 4 ? Tag{} : tag;
  };
  const Tag flags = next();
  const std::uint32_t kind = array.word(content) & (0xffU | complex_flag);
  if (array.word(0) != MAT_T_MATRIX || flags.type != MAT_T_UINT32 || flags.size != 8 ||
      kind < MAT_C_CHAR || kind == MAT_C_SPARSE || kind > MAT_C_UINT64)
    return false;
  const Tag dims = next();
  if (dims.type != MAT_T_INT32 || dims.size < 8 || dims.size > 64 || dims.size % 4 != 0)
    return false;
  double count = 1;
  for (std::size_t dim = content; dim < content + dims.size; dim += 4) count *= array.word(dim);
  const Tag name = next();
  if (name.type != MAT_T_INT8 || name.size > max_name_bytes) return false;
  const Tag values = next();
  if (content + values.size > std::min(array.size, sizeof(Tag) + array.word(4))) return false;
  // Text is never read, and its letters have no one size.
  return kind == MAT_C_CHAR ||
         (values.type <= MAT_T_UINT64 &&
          values.size ==
              count * static_cast<double>(Mat_SizeOf(static_cast<matio_types>(values.type))) &&
          (values.size > 0 || count == 0));
}

// matio gives zeros for what is missing or damaged. A file is a header, and then elements that each
// start with their type and their size.
void require_whole(Source& source) {
  std::array<std::uint8_t, 128> header{};
  constexpr std::array<std::uint8_t, 4> version_5{0, 1, 'I', 'M'};
  if (source.read(header) < header.size() ||
      !std::ranges::equal(std::span(header).last(4), version_5))
    throw source.damaged("it is no little-endian MATLAB file of version 5 to 7");
  Tag tag;
  while (const std::size_t count =
             source.read({reinterpret_cast<std::uint8_t*>(&tag), sizeof tag})) {
    if (count < sizeof tag) throw source.damaged("it is truncated");
    if (!is_sound_array(read_element(source, tag)))
      throw source.damaged("it holds something other than whole arrays of real numbers or text");
  }
}

}  // namespace

MatFile::MatFile(const std::filesystem::path& path) : source_(path) {
  require_whole(source_);
  file_.reset(Mat_Open(path.c_str(), MAT_ACC_RDONLY));
  if (!file_) throw damaged("it is no MATLAB file");
}

MatFile::Variable MatFile::find(const char* name) const {
  Variable variable(Mat_VarReadInfo(file_.get(), name), Mat_VarFree);
  if (!variable || variable->dims == nullptr ||
      std::ranges::count(std::span(variable->dims, variable->rank), 0) > 0)
    throw damaged(fmt::format("it has no array {}", name));
  return variable;
}

void MatFile::read_values(matvar_t& variable) const {
  if (Mat_VarReadDataAll(file_.get(), &variable) != 0 || variable.data == nullptr)
    throw damaged(fmt::format("its array {} is damaged", variable.name));
}

}  // namespace bnnopt::datasets
