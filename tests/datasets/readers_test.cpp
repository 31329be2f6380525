#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "fixtures.hpp"
#include "support/catch.hpp"
#include "support/data_files.hpp"
#include "support/scratch_folder.hpp"

namespace bnnopt::test {
namespace {

const std::string train_images = idx_bytes({2, 2, 3}, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, '\xff'});
const std::string train_labels = idx_bytes({2}, {2, 0});
const std::string test_images = idx_bytes({1, 2, 3}, {6, 5, 4, 3, 2, 1});
const std::string test_labels = idx_bytes({1}, {1});
const std::string images_name = "train-images-idx3-ubyte";
const Files idx_set{{images_name, train_images},
                    {"train-labels-idx1-ubyte", train_labels},
                    {"t10k-images-idx3-ubyte", test_images},
                    {"t10k-labels-idx1-ubyte", test_labels}};

void require_idx_set(const Data& data) {
  REQUIRE(data.train.shape() == Shape{2, 3, 1});
  CHECK(data.train.description().class_names == std::vector<std::string>{"0", "1", "2"});
  CHECK_FALSE(data.train.description().mirror_invariant);
  CHECK(std::ranges::equal(data.train.labels(), std::vector{2, 0}));
  CHECK(pixels_of(data.train, 1) == std::vector<float>{7, 8, 9, 10, 11, 255});
  REQUIRE(data.test.classes() == 3);
  CHECK(std::ranges::equal(data.test.labels(), std::vector{1}));
  CHECK(pixels_of(data.test, 0) == std::vector<float>{6, 5, 4, 3, 2, 1});
}

TEST_CASE("IDX files load under their usual spellings, compressed or not") {
  const std::string pattern =
      GENERATE("{}-{}-idx{}-ubyte", "{}-{}.idx{}-ubyte", "{}_{}_idx{}_ubyte",
               "emnist-digits-{}-{}-idx{}-ubyte", "raw/{}-{}-idx{}-ubyte");
  const std::string test_split = GENERATE("t10k", "test", "T10K");
  // Browsers unpack a download and keep its name.
  const auto [suffix, compressed] =
      GENERATE(table<std::string, bool>({{"", false}, {".gz", true}, {".gz", false}}));
  CAPTURE(pattern, test_split, suffix, compressed);
  const ScratchFolder folder;
  const auto write = [&, suffix = suffix, compressed = compressed](
                         const std::string& split, bool labels, const std::string& bytes) {
    const std::string name =
        fmt::format(fmt::runtime(pattern), split, labels ? "labels" : "images", labels ? 1 : 3);
    write_file(folder / (name + suffix), compressed ? gzipped(bytes) : bytes);
  };
  write("train", false, train_images);
  write("train", true, train_labels);
  write(test_split, false, test_images);
  write(test_split, true, test_labels);
  require_idx_set(load(folder.path()));
}

TEST_CASE("An IDX folder may hold other things") {
  const ScratchFolder folder;
  write_all(folder.path(), idx_set);
  write_all(folder.path(), {{images_name + ".gz", gzipped(train_images)},
                            {"._" + images_name, "a Mac's metadata"},
                            {"README", "text"}});
  require_idx_set(load(folder.path()));

  SECTION("and a file chooses among its sets") {
    write_file(folder / ("other-" + images_name), "junk");
    CHECK_THROWS_WITH(load(folder.path()), ContainsSubstring("holds 2 IDX data sets"));
    require_idx_set(load(folder / images_name));
  }
  SECTION("and the training images can be left unread") {
    write_file(folder / images_name, "junk");
    const Data data = load(folder.path(), {.needs_train = false});
    CHECK(data.train.empty());
    CHECK(data.test.classes() == 3);
  }
}

TEST_CASE("A bad IDX file is refused with its name and the cause") {
  std::string wrong_checksum = gzipped(train_images);
  wrong_checksum[wrong_checksum.size() - 6] ^= 1;
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "empty"},
      {"<!DOCTYPE html>\n<html><body>403 Forbidden</body></html>", "looks like HTML"},
      {gzipped("\n<HTML>Not found</HTML>"), "looks like HTML"},
      {train_labels, "not an IDX file of 8-bit images"},
      {train_images + "x", "longer than its header says"},
      {wrong_checksum, "compressed data is damaged"},
      {idx_bytes({0, 2, 3}, ""), "claims 0x2x3"},
      {idx_bytes({~0U, ~0U, ~0U}, "x"), "the limit is 16 GiB"},
      {gzipped(idx_bytes({10'000'000, 28, 28}, "x")), "claims 10000000x28x28"},
      {test_images, "has 1 images, but"},
      {idx_bytes({2, 1, 1}, "xy"), "has images of 1x1x1"}};
  const ScratchFolder folder;
  write_all(folder.path(), idx_set);
  for (const auto& [bytes, cause] : cases) {
    write_file(folder / images_name, bytes);
    CHECK_THROWS_WITH(load(folder.path()),
                      ContainsSubstring(images_name) && ContainsSubstring(cause));
  }
  fs::remove(folder / images_name);
  CHECK_THROWS_WITH(load(folder.path()), ContainsSubstring("has no file of images"));
}

TEST_CASE("An IDX file that is cut at any byte is refused") {
  const ScratchFolder folder;
  write_all(folder.path(), idx_set);
  for (const std::string& whole : {train_images, gzipped(train_images)}) {
    for (std::size_t size = 0; size < whole.size(); ++size) {
      write_file(folder / images_name, whole.substr(0, size));
      CHECK_THROWS_WITH(load(folder.path()), ContainsSubstring(images_name));
    }
  }
}

// Red is the label, green the column and blue the row.
std::string cifar_record(char label) {
  std::string record(1 + 1024, label);
  for (int pixel = 0; pixel < 1024; ++pixel) record += static_cast<char>(pixel % 32);
  for (int pixel = 0; pixel < 1024; ++pixel) record += static_cast<char>(pixel / 32);
  return record;
}

Files cifar_set(const std::string& folder = "cifar-10-batches-bin/",
                const std::string& extension = ".bin") {
  Files files{{folder + "test_batch" + extension, cifar_record(9)},
              {folder + "readme.html", "<html>"}};
  for (char batch = 1; batch <= 5; ++batch) {
    files[fmt::format("{}data_batch_{:d}{}", folder, batch, extension)] =
        cifar_record(batch) + cifar_record(0);
  }
  return files;
}

void require_cifar_set(const Data& data) {
  REQUIRE(data.train.shape() == Shape{32, 32, 3});
  CHECK(data.train.description().mirror_invariant);
  CHECK(data.train.description().class_names.at(9) == "truck");
  CHECK(std::ranges::equal(data.train.labels(), std::vector{1, 0, 2, 0, 3, 0, 4, 0, 5, 0}));
  CHECK(std::ranges::equal(data.test.labels(), std::vector{9}));
  const std::vector<float> image = pixels_of(data.train, 4);
  const auto pixel = std::span(image).subspan(3 * (7 * 32 + 20), 3);
  CHECK(std::ranges::equal(pixel, std::vector<float>{3, 20, 7}));
}

TEST_CASE("CIFAR-10 loads from its folder, its parent or one of its files") {
  const ScratchFolder folder;
  write_all(folder.path(), cifar_set());
  for (const char* path : {"", "cifar-10-batches-bin", "cifar-10-batches-bin/test_batch.bin"}) {
    require_cifar_set(load(folder / path));
  }
  const Data test_only = load(folder.path(), {.needs_train = false});
  CHECK(test_only.train.empty());
  CHECK(test_only.test.size() == 1);
}

TEST_CASE("CIFAR-10 loads from its archive, which must be whole") {
  const auto [name, format, filter] = GENERATE(table<std::string, int, int>(
      {{"cifar-10-binary.tar.gz", ARCHIVE_FORMAT_TAR, ARCHIVE_FILTER_GZIP},
       {"cifar-10-binary.tar.xz", ARCHIVE_FORMAT_TAR, ARCHIVE_FILTER_XZ},
       {"cifar.tar", ARCHIVE_FORMAT_TAR, ARCHIVE_FILTER_NONE},
       {"CIFAR.zip", ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE}}));
  CAPTURE(name);
  const ScratchFolder folder;
  const std::string bytes = packed(cifar_set(), format, filter);
  write_file(folder / name, bytes);
  require_cifar_set(load(folder / name));
  require_cifar_set(load(folder.path()));

  write_file(folder / name, bytes.substr(0, bytes.find_last_not_of('\0') / 2));
  CHECK_THROWS_WITH(load(folder / name), ContainsSubstring(name));
  write_file(folder / name, "<html>Moved</html>");
  CHECK_THROWS_WITH(load(folder / name), ContainsSubstring("looks like HTML"));
}

TEST_CASE("The checksum of a gzipped archive is verified") {
  const ScratchFolder folder;
  std::string bytes = packed(cifar_set(), ARCHIVE_FORMAT_TAR, ARCHIVE_FILTER_GZIP);
  bytes[bytes.size() - 6] ^= 1;
  write_file(folder / "cifar.tgz", bytes);
  CHECK_THROWS_WITH(load(folder / "cifar.tgz"), ContainsSubstring("compressed data is damaged"));
}

TEST_CASE("CIFAR-10's Python version is explained") {
  const ScratchFolder folder;
  const Files pickles = cifar_set("cifar-10-batches-py/", "");
  write_all(folder.path(), pickles);
  CHECK_THROWS_WITH(load(folder.path()), ContainsSubstring("Python version"));
  write_file(folder / "python.tar.gz", packed(pickles, ARCHIVE_FORMAT_TAR, ARCHIVE_FILTER_GZIP));
  CHECK_THROWS_WITH(load(folder / "python.tar.gz"), ContainsSubstring("Python version"));
}

TEST_CASE("A bad CIFAR-10 batch is refused with its name and the cause") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {cifar_record(1) + cifar_record(10), "image 1 has the label 10"},
      {cifar_record(1) + "x", "3073 bytes"},
      {cifar_record(1), "no whole"},
      {"", "empty"}};
  const ScratchFolder folder;
  write_all(folder.path(), cifar_set(""));
  for (const auto& [bytes, cause] : cases) {
    write_file(folder / "data_batch_3.bin", bytes);
    CHECK_THROWS_WITH(load(folder.path()),
                      ContainsSubstring("data_batch_3.bin") && ContainsSubstring(cause));
  }
  fs::remove(folder / "data_batch_3.bin");
  CHECK_THROWS_WITH(load(folder.path()), ContainsSubstring("no whole data_batch_3.bin"));
}

TEST_CASE("CIFAR-100 loads with its fine labels, and is not taken for CIFAR-10") {
  const ScratchFolder folder;
  const Files files{
      {"cifar-100-binary/train.bin", "\x13" + cifar_record(99) + "\x01" + cifar_record(0)},
      {"cifar-100-binary/test.bin", "\x02" + cifar_record(42)}};
  write_all(folder.path(), files);
  write_file(folder / "renamed.tgz", packed(files, ARCHIVE_FORMAT_TAR, ARCHIVE_FILTER_GZIP));
  for (const char* path : {"", "cifar-100-binary", "cifar-100-binary/test.bin", "renamed.tgz"}) {
    const Data data = load(folder / path);
    CHECK(std::ranges::equal(data.train.labels(), std::vector{99, 0}));
    CHECK(data.test.description().class_names.at(data.test.labels()[0]) == "leopard");
    const std::vector<float> image = pixels_of(data.train, 0);
    CHECK(std::ranges::equal(std::span(image).subspan(3 * (7 * 32 + 20), 3),
                             std::vector<float>{99, 20, 7}));
  }

  write_file(folder / "cifar-100-binary/train.bin", cifar_record(1));
  CHECK_THROWS_WITH(load(folder.path()), ContainsSubstring("CIFAR-100's 3074 bytes"));
  write_all(folder.path(), cifar_set());
  CHECK_THROWS_WITH(load(folder.path()), ContainsSubstring("holds both"));
  write_all(folder / "other", {{"cifar-100-python/train", "pickle"}});
  CHECK_THROWS_WITH(load(folder / "other"), ContainsSubstring("CIFAR-100's Python version"));
}

TEST_CASE("Standard names lead to the data folder") {
  const ScratchFolder folder;
  write_all(folder / "fashion-mnist", idx_set);
  write_all(folder / "cifar-10", cifar_set());
  setenv("BNNOPT_DATA", folder.path().c_str(), 1);
  require_idx_set(load("fashion-mnist"));
  require_idx_set(load("FashionMNIST"));
  require_cifar_set(load("cifar10"));
  unsetenv("BNNOPT_DATA");

  CHECK_THROWS_WITH(load("imagenet"), ContainsSubstring("mnist, fashion-mnist, cifar-10"));
  CHECK_THROWS_WITH(load(folder.path()), ContainsSubstring("give a folder of IDX files"));
}

}  // namespace
}  // namespace bnnopt::test
