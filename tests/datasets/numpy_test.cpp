#include <fmt/format.h>

#include "fixtures.hpp"
#include "support/data_files.hpp"
#include "support/refusal.hpp"
#include "support/scratch_folder.hpp"

namespace bnnopt::test {
namespace {

std::string npy(const std::string& type, const std::string& shape, const std::string& values) {
  return npy_bytes(fmt::format("'descr': '{}', 'shape': ({})", type, shape), values);
}

std::string bytes(const std::string& shape, const std::string& values) {
  return npy("|u1", shape, values);
}

std::string floats(const std::string& shape, const Floats& values) {
  return npy("<f4", shape, raw_bytes(values));
}

Data load_npz(const Files& arrays, const ReadOptions& options = {}) {
  const ScratchFolder folder;
  Files members;
  for (const auto& [name, array] : arrays) members[name + ".npy"] = array;
  write_file(folder / "set.npz", packed(members, ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE));
  return load(folder / "set.npz", options);
}

const std::string two_images = bytes("2, 1, 2", {1, 2, 3, 4});
const std::string two_labels = bytes("2,", {1, 0});

TEST_CASE("What numpy.savez and savez_compressed write loads, unless it is cut or damaged") {
  const std::string name = GENERATE("savez.npz", "savez_compressed.npz");
  const fs::path path = fs::path(SAMPLES) / name;
  const Data data = load(path);
  REQUIRE(data.train.shape() == Shape{2, 6, 3});
  CHECK(data.train.is_8_bit());
  CHECK_FALSE(data.undivided);
  CHECK(classes_of(data.test) == Names{"0", "2", "10"});
  CHECK(labels_of(data.train) == Labels{1, 0, 2});
  CHECK(pixels_of(data.test, 1).back() == 179);
  CHECK(data.validation.size() == (name == "savez.npz" ? 0 : 1));

  const Data scored = load(path, {.needs_train = false});
  CHECK(scored.train.empty());
  CHECK(classes_of(scored.test) == classes_of(data.test));

  const ScratchFolder folder;
  std::string whole = read_file(path);
  for (std::size_t size = 0; size < whole.size(); size += 37) {
    CAPTURE(size);
    write_file(folder / name, whole.substr(0, size));
    CHECK_REFUSED(load(folder / name), name);
  }
  whole[220] ^= 1;
  write_file(folder / name, whole);
  CHECK_REFUSED(load(folder / name), name);
}

TEST_CASE("Arrays are known by their usual names") {
  const auto [x, y] = GENERATE(table<std::string, std::string>({{"x", "y"},
                                                                {"X", "Y"},
                                                                {"images", "labels"},
                                                                {"data", "target"},
                                                                {"arr_0", "arr_1"},
                                                                {"Xtrain", "trainY"}}));
  CAPTURE(x);
  const Data data = load_npz({{x, two_images}, {y, two_labels}}, {.needs_train = false});
  CHECK(data.undivided);
  CHECK(labels_of(data.train) == Labels{1, 0});
  CHECK(pixels_of(data.train, 1) == Floats{3, 4});
}

TEST_CASE("A folder may hold .npy files, or a .npz file for each split") {
  const ScratchFolder folder;
  write_all(folder / "a", {{"X_train.npy", two_images},
                           {"y_train.NPY", two_labels},
                           {"test-images.npy", two_images},
                           {"test-labels.npy", two_labels},
                           {"weights.npy", "junk"}});
  const std::string split = packed({{"x.npy", two_images}, {"y.npy", two_labels}},
                                   ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE);
  write_all(folder / "b", {{"train.npz", split}, {"test.npz", split}});
  for (const char* path : {"a", "a/X_train.npy", "b"}) {
    const Data data = load(folder / path);
    CHECK(data.train.size() == 2);
    CHECK(data.test.size() == 2);
  }
  CHECK(load(folder / "b/test.npz").undivided);
  CHECK_REFUSED(load(folder / "a/weights.npy"), "needs labels too");
}

TEST_CASE("An array's axes are told apart by their sizes, or by the model") {
  const auto samples = [](const std::string& shape, const std::string& values,
                          const std::optional<Shape>& wanted = {}) {
    return load_npz({{"x", bytes(shape, values)}, {"y", bytes("1,", {0})}}, {.shape = wanted})
        .train;
  };
  const Dataset first = samples("1, 2, 1, 5", {1, 2, 3, 4, 5, 6, 7, 8, 9, 10});
  CHECK(first.shape() == Shape{1, 5, 2});
  CHECK(pixels_of(first, 0) == Floats{1, 6, 2, 7, 3, 8, 4, 9, 5, 10});
  CHECK(samples("1, 2, 1, 3", "abcdef").shape() == Shape{2, 1, 3});
  CHECK(samples("1, 2, 1, 3", "abcdef", Shape{1, 3, 2}).shape() == Shape{1, 3, 2});
  CHECK(pixels_of(samples("1, 2, 3", {1, 2, 3, 4, 5, 6}, Shape{1, 3, 2}), 0)[1] == 4);
  CHECK(samples("1, 9", "abcdefghi").shape() == Shape{1, 1, 9});
  CHECK(samples("1, 784", std::string(784, 'a')).shape() == Shape{28, 28, 1});
  CHECK(samples("1, 784", std::string(784, 'a'), Shape{1, 1, 784}).shape() == Shape{1, 1, 784});
  CHECK_REFUSED(samples("1, 6", "abcdef", Shape{1, 2, 3}), "come first or last");
}

TEST_CASE("Whole values up to 255 are held in 8 bits, whatever their type") {
  const auto is_8_bit = [](const Floats& values) {
    return load_npz({{"x", floats("2, 1, 1", values)}, {"y", two_labels}}).train.is_8_bit();
  };
  CHECK(is_8_bit({0, 255}));
  CHECK_FALSE(is_8_bit({0, 1}));
  CHECK_FALSE(is_8_bit({0.5, 255}));
}

TEST_CASE("Labels may be numbers, strings or one-hot, and may have names") {
  const auto labelled = [](Files arrays) {
    arrays["x"] = two_images;
    return load_npz(arrays).train;
  };
  const Dataset hot = labelled({{"y", floats("2, 3", {0, 0, 1, 1, 0, 0})}});
  CHECK(classes_of(hot) == Names{"0", "1", "2"});
  CHECK(labels_of(hot) == Labels{2, 0});
  CHECK(classes_of(labelled({{"y", floats("2, 1", {1, -1})}})) == Names{"-1", "1"});

  const std::string words = npy("<U2", "2,", raw_bytes(std::vector<char32_t>{U'é', 0, U'o', U'x'}));
  CHECK(classes_of(labelled({{"y", words}})) == Names{"ox", "é"});
  const Dataset named = labelled({{"y", two_labels}, {"class_names", words}});
  CHECK(classes_of(named) == Names{"é", "ox"});
  CHECK(labels_of(named) == Labels{1, 0});
  CHECK_REFUSED(labelled({{"y", bytes("2,", {1, 2})}, {"classes", words}}), "names 2 classes");
}

TEST_CASE("Arrays that are no data set are refused with the cause") {
  const std::vector<std::pair<Files, std::string>> cases{
      {{{"x", two_images}, {"y", bytes("2, 2", {1, 1, 0, 1})}}, "multi-label"},
      {{{"x", two_images}, {"y", floats("2, 2", {0.5, 0.5, 0, 1})}}, "not one-hot"},
      {{{"x", two_images}, {"y", floats("2,", {0.5, 1})}}, "has the label 0.5"},
      {{{"x", npy("|O", "2,", "pickle")}, {"y", two_labels}}, "pickles"},
      {{{"x", two_images}, {"y", bytes("3,", {0, 1, 1})}}, "has 3 labels"},
      {{{"x", floats("2, 1", {1, NAN})}, {"y", two_labels}}, "image 1 holds the value nan"},
      {{{"x", bytes("2, 60000, 60000", "ab")}, {"y", two_labels}}, "truncated"},
      {{{"x", bytes("2, 1, 1, 1, 1", "ab")}, {"y", two_labels}}, "samples of (1, 1, 1, 1)"},
      {{{"x", two_images}}, "no array of labels"},
      {{{"x", two_images}, {"images", two_images}}, "the same part"},
      {{{"a", two_images}, {"b", two_labels}}, "only a, b"},
      {{{"x", two_images}, {"y", two_labels}, {"x_test", two_labels}, {"y_test", two_labels}},
       "save them alike"}};
  for (const auto& [arrays, cause] : cases)
    CHECK_THROWS_WITH(load_npz(arrays), ContainsSubstring("set.npz") && ContainsSubstring(cause));
}

}  // namespace
}  // namespace bnnopt::test
