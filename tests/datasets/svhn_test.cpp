#include <matio.h>

#include <algorithm>

#include "bnnopt/base/files.hpp"
#include "bnnopt/flow/load.hpp"
#include "bnnopt/plugins/datasets.hpp"
#include "support/refusal.hpp"
#include "support/scratch_folder.hpp"

namespace bnnopt::test {
namespace {

namespace fs = std::filesystem;

struct Svhn {
  Svhn() { register_datasets(registry); }

  // Red is the row, green the column and blue the image's number.
  void write(const char* name, std::vector<double> labels, std::size_t images) const {
    std::vector<std::uint8_t> pixels(images * 3072);
    for (std::size_t at = 0; at < pixels.size(); ++at)
      pixels[at] = std::array{at % 32, at / 32 % 32, at / 3072}.at(at / 1024 % 3);
    std::array<std::size_t, 4> x_dims{32, 32, 3, images};
    std::array<std::size_t, 2> y_dims{labels.size(), 1};
    mat_t* file = Mat_CreateVer((folder / name).c_str(), nullptr, MAT_FT_MAT5);
    // The labels come first, so that a file which is cut short still has them.
    for (matvar_t* variable :
         {Mat_VarCreate("y", MAT_C_DOUBLE, MAT_T_DOUBLE, 2, y_dims.data(), labels.data(), 0),
          Mat_VarCreate("X", MAT_C_UINT8, MAT_T_UINT8, 4, x_dims.data(), pixels.data(), 0)}) {
      Mat_VarWrite(file, variable, compression);
      Mat_VarFree(variable);
    }
    Mat_Close(file);
  }

  [[nodiscard]] Data load(const fs::path& name = {}) const {
    return load_data(registry, folder / name);
  }

  Registry registry;
  ScratchFolder folder;
  matio_compression compression = MAT_COMPRESSION_NONE;
};

TEST_CASE_METHOD(Svhn, "SVHN loads with its rows, its columns and its zeros in place") {
  compression = GENERATE(MAT_COMPRESSION_NONE, MAT_COMPRESSION_ZLIB);
  write("train_32x32.mat", {1, 10, 9}, 3);
  write("test_32x32.mat", {5}, 1);
  const Data data = load(GENERATE("", "test_32x32.mat"));
  REQUIRE(data.train.shape() == Shape{32, 32, 3});
  CHECK(std::ranges::equal(data.train.labels(), std::vector{1, 0, 9}));
  CHECK(std::ranges::equal(data.test.labels(), std::vector{5}));
  CHECK(data.train.description().class_names.front() == "0");
  CHECK_FALSE(data.train.description().mirror_invariant);
  std::vector<float> image(3072);
  data.train.read(2, image);
  CHECK(std::ranges::equal(std::span(image).subspan(3 * (7 * 32 + 20), 3),
                           std::vector<float>{7, 20, 2}));
}

TEST_CASE_METHOD(Svhn, "What scipy.io.savemat writes loads, compressed or not") {
  const Data data = load_data(registry, SAMPLES "/svhn");
  for (const Dataset& split : {data.train, data.test}) {
    REQUIRE(std::ranges::equal(split.labels(), std::vector{0, 3}));
    std::vector<float> image(3072);
    split.read(1, image);
    CHECK(std::ranges::equal(std::span(image).subspan(3 * (7 * 32 + 20), 3),
                             std::vector<float>{7, 20, 101}));
  }
}

TEST_CASE_METHOD(Svhn, "A bad SVHN file is refused with its name and the cause") {
  compression = GENERATE(MAT_COMPRESSION_NONE, MAT_COMPRESSION_ZLIB);
  const fs::path path = folder / "train_32x32.mat";
  write("train_32x32.mat", {1, 11}, 2);
  CHECK_REFUSED(load(), "image 1 has the label 11");
  write("train_32x32.mat", {1, 2}, 3);
  CHECK_REFUSED(load(), "an image for each label");

  write("train_32x32.mat", {1, 2, 3}, 3);
  const std::string whole = read_file(path);
  for (std::size_t size = 0; size < whole.size(); size += 1 + whole.size() / 50) {
    CAPTURE(size, whole.size());
    write_file(path, whole.substr(0, size));
    CHECK_REFUSED(load(), "train_32x32.mat");
  }
  if (compression == MAT_COMPRESSION_ZLIB) {
    std::string flipped = whole;
    flipped[whole.size() - 20] ^= 1;
    write_file(path, flipped);
    CHECK_REFUSED(load(), "compressed data is damaged");
  }
  write_file(path, "<html>Moved</html>");
  CHECK_REFUSED(load(), "looks like HTML");
}

}  // namespace
}  // namespace bnnopt::test
