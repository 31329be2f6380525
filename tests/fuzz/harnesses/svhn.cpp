// A MATLAB file: as it is, or from its arrays. Each has a choice before it: whether to compress it.

#include <matio.h>

#include "datasets/png.hpp"
#include "support/data_files.hpp"
#include "use.hpp"

namespace bnnopt::fuzz {

namespace {

std::string words(const std::vector<std::uint32_t>& values) { return test::raw_bytes(values); }

std::string element(std::uint32_t type, const std::string& bytes) {
  return words({type, static_cast<std::uint32_t>(bytes.size())}) + bytes;
}

// All of an array up to its values.
std::string start_of(char name, std::uint32_t kind, const std::vector<std::uint32_t>& dims,
                     std::uint32_t stored_as, std::uint32_t size) {
  return element(MAT_T_UINT32, words({kind, 0})) + element(MAT_T_INT32, words(dims)) +
         std::string{MAT_T_INT8, 0, 1, 0, name, 0, 0, 0} + words({stored_as, size});
}

Seeds seeds() {
  const std::string image =
      start_of('X', MAT_C_UINT8, {32, 32, 3, 1}, MAT_T_UINT8, 3072) + zeros + zeros + zeros;
  const auto label = [](std::uint32_t kind, std::uint32_t stored_as, std::uint32_t size) {
    return start_of('y', kind, {1, 1}, stored_as, size) + words({10, 0});
  };
  return {"0" + read_file(SAMPLES "/../datasets/samples/svhn/train_32x32.mat"),
          "1" + joined({"0" + label(MAT_C_DOUBLE, MAT_T_UINT8, 1), "0" + image}),
          "1" + joined({"0" + image, "0" + label(MAT_C_INT32, MAT_T_INT32, 4)}),
          "1" + joined({"1" + image, "1" + label(MAT_C_INT64, MAT_T_INT64, 8)})};
}

std::string file_of(Input& input) {
  std::string file = std::string(124, ' ') + std::string{0, 1, 'I', 'M'};
  while (!input.empty()) {
    const bool is_compressed = input.choice(2) == 1;
    const std::string array = element(MAT_T_MATRIX, input.part());
    file += is_compressed ? element(MAT_T_COMPRESSED, test::deflated(array)) : array;
  }
  return file;
}

void read(Input input, const fs::path& folder) {
  put(folder / "test_32x32.mat", input.choice(2) == 0 ? input.rest() : file_of(input));
  use_data(folder, {});
}

}  // namespace

Harness svhn_harness() { return {"svhn", seeds, read}; }

}  // namespace bnnopt::fuzz
