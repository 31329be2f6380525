#include "mat_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "bnnopt/data/reader.hpp"

namespace bnnopt::datasets {

namespace {

constexpr std::size_t buffer_bytes = 1U << 18U;

// Reads past an element of `size` bytes, and returns how many it holds. zlib checks the checksum.
double pass_element(Source& source, std::size_t size, bool is_compressed) {
  z_stream stream{};
  inflateInit(&stream);
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, inflateEnd);
  std::vector<std::uint8_t> input(buffer_bytes);
  std::vector<std::uint8_t> output(buffer_bytes);
  int status = is_compressed ? Z_OK : Z_STREAM_END;
  for (std::size_t left = size; left > 0 && status >= Z_OK;) {
    stream.next_in = input.data();
    stream.avail_in = source.read(std::span(input).first(std::min(left, buffer_bytes)));
    if (stream.avail_in == 0) throw source.damaged("it is truncated");
    left -= stream.avail_in;
    while (status == Z_OK && stream.avail_in > 0) {
      stream.next_out = output.data();
      stream.avail_out = buffer_bytes;
      status = inflate(&stream, Z_NO_FLUSH);
      if (stream.total_out > max_data_bytes) throw source.damaged("it unpacks to over 16 GiB");
    }
  }
  if (status != Z_STREAM_END) throw source.damaged("its compressed data is damaged");
  return static_cast<double>(is_compressed ? stream.total_out : size);
}

// matio gives zeros for what is missing or damaged. A file is a header, and then elements that each
// start with their type and their size. Returns the bytes that those hold.
double require_whole(Source& source) {
  std::array<std::uint8_t, 128> header{};
  constexpr std::array<std::uint8_t, 4> version_5{0, 1, 'I', 'M'};
  if (source.read(header) < header.size() ||
      !std::ranges::equal(std::span(header).last(4), version_5))
    throw source.damaged("it is no little-endian MATLAB file of version 5 to 7");
  double bytes = 0;
  std::array<std::uint32_t, 2> tag{};
  while (const std::size_t count =
             source.read({reinterpret_cast<std::uint8_t*>(tag.data()), sizeof tag})) {
    if (count < sizeof tag) throw source.damaged("it is truncated");
    bytes += pass_element(source, tag[1], tag[0] == MAT_T_COMPRESSED);
  }
  return bytes;
}

}  // namespace

MatFile::MatFile(const std::filesystem::path& path)
    : source_(path),
      bytes_(require_whole(source_)),
      file_(Mat_Open(path.c_str(), MAT_ACC_RDONLY), Mat_Close) {
  if (!file_) throw damaged("it is no MATLAB file");
}

MatFile::Variable MatFile::find(const char* name) const {
  Variable variable(Mat_VarReadInfo(file_.get(), name), Mat_VarFree);
  if (!variable || variable->dims == nullptr || variable->isComplex != 0)
    throw damaged(fmt::format("it has no array {}", name));
  double values = 1;
  for (const std::size_t dim : std::span(variable->dims, variable->rank))
    values *= static_cast<double>(dim);
  if (values == 0 || values > bytes_)
    throw damaged(
        fmt::format("it claims {:.0f} values for {}, in {:.0f} bytes", values, name, bytes_));
  return variable;
}

void MatFile::read_values(matvar_t& variable) const {
  if (Mat_VarReadDataAll(file_.get(), &variable) != 0 || variable.data == nullptr)
    throw damaged(fmt::format("its array {} is damaged", variable.name));
}

}  // namespace bnnopt::datasets
