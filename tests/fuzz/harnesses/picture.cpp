// A PNG or a JPEG file, as the only image of a data set.

#include "datasets/jpeg.hpp"
#include "datasets/png.hpp"
#include "use.hpp"

namespace bnnopt::fuzz {

namespace {

using test::Colours;

// A chunk is its body's size, its type, its body and the checksum of those two.
std::string with_checksums(std::string file) {
  if (!file.starts_with("\x89PNG")) return file;
  for (std::size_t at = 8, size = 0; at + 12 <= file.size(); at += 12 + size) {
    size = 0;
    for (const unsigned char byte : file.substr(at, 4)) size = size * 256 + byte;
    if (at + 12 + size > file.size()) break;
    file.replace(at, 12 + size, test::png_chunk(file.substr(at + 4, 4), file.substr(at + 8, size)));
  }
  return file;
}

Seeds seeds() {
  constexpr std::size_t after_header = 33;
  const std::string palette = test::png_chunk("PLTE", "abcdef") + test::png_chunk("tRNS", "\1");
  return {"00" + test::png(2, 3, Colours::grey, "abcdef"),
          "33" + test::png(2, 1, Colours::rgb, "abcdefghijkl", 16),
          "45" + test::png(1, 2, Colours::grey_alpha, "abac"),
          "02" + test::png(1, 2, Colours::rgba, "abcdefgh"),
          "00" + test::png(2, 8, Colours::palette, "ab", 1).insert(after_header, palette),
          "00" + test::jpeg(9, 5),
          "03" + test::jpeg(40, 24, 6),
          "35" + test::jpeg(9, 5, 3, TJPF_RGB),
          "45" + test::jpeg(9, 5, 7, TJPF_CMYK)};
}

void read(Input input, const fs::path& folder) {
  const ReadOptions options = read_options(input);
  put(folder / "cat/one.png", with_checksums(input.rest()));
  use_data(folder, options);
}

}  // namespace

Harness picture_harness() { return {"picture", seeds, read}; }

}  // namespace bnnopt::fuzz
