#include "fixtures.hpp"
#include "jpeg.hpp"
#include "png.hpp"
#include "support/refusal.hpp"
#include "support/scratch_folder.hpp"

namespace bnnopt::test {
namespace {

std::string flat_png(int height, int width, char value) {
  return png(height, width, Colours::grey, std::string(height * width, value));
}

Dataset load_one(const std::string& bytes, const ReadOptions& options = {}) {
  const ScratchFolder folder;
  write_file(folder / "cat/one.png", bytes);
  return load(folder.path(), options).train;
}

TEST_CASE("A folder of classes loads in ImageFolder's order, whatever else is in it") {
  const ScratchFolder folder;
  write_all(folder / "unpacked", {{"train/b.PNG", flat_png(3, 2, 5)},
                                  {"train/a.png", flat_png(3, 2, 4)},
                                  {"10/1.png", flat_png(3, 2, 1)},
                                  {"2/more/1.jpeg", flat_png(3, 2, 2)},
                                  {"Zebra/1.png", flat_png(3, 2, 3)},
                                  {"Zebra/._1.png", "a Mac's metadata"},
                                  {"Zebra/Thumbs.db", "junk"},
                                  {"Zebra/.ipynb_checkpoints/1.png", "junk"},
                                  {"__MACOSX/Zebra/1.png", "junk"},
                                  {"notes/labels.txt", "junk"},
                                  {"labels.csv", "junk"},
                                  {".DS_Store", "junk"}});
  const Data data = load(folder / GENERATE("", "unpacked"), {.needs_train = false});
  CHECK(data.undivided);
  CHECK(data.train.is_8_bit());
  REQUIRE(data.train.shape() == Shape{3, 2, 1});
  CHECK(classes_of(data.train) == Names{"10", "2", "Zebra", "train"});
  REQUIRE(labels_of(data.train) == Labels{0, 1, 2, 3, 3});
  for (int image = 0; image < 5; ++image) CHECK(pixels_of(data.train, image)[5] == image + 1);
}

TEST_CASE("Folders of splits share their classes and their shape") {
  const ScratchFolder folder;
  write_all(folder.path(), {{"Train/cat/1.jpg", jpeg(40, 24)},
                            {"Train/dog/1.png", png(1, 1, Colours::rgb, {9, 8, 7})},
                            {"valid/cat/1.png", flat_png(5, 5, 1)},
                            {"seg_test/seg_test/dog/1.png", flat_png(5, 90, 6)},
                            {"unlabelled/1.png", flat_png(5, 5, 1)}});
  const Data data = load(folder.path());
  CHECK_FALSE(data.undivided);
  CHECK(data.validation.size() == 1);
  CHECK(pixels_of(data.train, 1).back() == 7);
  const Data scored = load(folder.path(), {.needs_train = false});
  CHECK(scored.train.empty());
  CHECK(classes_of(scored.test) == Names{"cat", "dog"});
  CHECK(labels_of(scored.test) == Labels{1});
  CHECK(pixels_of(scored.test, 0) == Floats(32 * 32 * 3, 6));
  CHECK_THROWS_AS(load(folder.path(), {.progress = [](const Progress&) { return false; }}),
                  Cancelled);
}

TEST_CASE("PNG files of every kind become 8-bit grey or RGB") {
  const auto pixels = [](Colours colours, const std::string& values, char bits = 8) {
    return pixels_of(load_one(png(1, 2, colours, values, bits)), 0);
  };
  CHECK(pixels(Colours::grey, {64, 64, '\xff', '\xff'}, 16) == Floats{64, 255});
  CHECK(pixels(Colours::grey, {0x40}, 1) == Floats{0, 255});
  CHECK(pixels(Colours::rgba, {1, 2, 3, 0, 4, 5, 6, 99}) == Floats{1, 2, 3, 4, 5, 6});
  CHECK(pixels(Colours::grey_alpha, {0, 0, 0, '\xff'}) == Floats{255, 0});
  const Dataset grey = load_one(png(1, 1, Colours::rgb, {100, 0, 0}), {.shape = Shape{2, 1, 1}});
  CHECK(pixels_of(grey, 0) == Floats{30, 30});
  CHECK(load_one(flat_png(3, 3, 1), {.shape = Shape{1, 1, 4}}).shape() == Shape{1, 1, 4});
  CHECK_REFUSED(load_one(flat_png(3, 3, 1), {.shape = Shape{3, 3, 2}}), "no grey or RGB image");
}

TEST_CASE("A JPEG file is turned upright") {
  const std::vector<Labels> quarters{{0, 1, 2, 3}, {1, 0, 3, 2}, {3, 2, 1, 0}, {2, 3, 0, 1},
                                     {0, 2, 1, 3}, {2, 0, 3, 1}, {3, 1, 2, 0}, {1, 3, 0, 2}};
  for (char orientation = 1; orientation <= 8; ++orientation) {
    const Dataset data = load_one(jpeg(16, 32, orientation));
    REQUIRE(data.shape() == (orientation > 4 ? Shape{32, 16, 1} : Shape{16, 32, 1}));
    // This one is large enough for the decoder to shrink it.
    const Floats small =
        pixels_of(load_one(jpeg(64, 130, orientation), {.shape = Shape{4, 4, 1}}), 0);
    Labels corners;
    for (const int at : {0, 3, 12, 15}) corners.push_back(static_cast<int>(small[at] + 40) / 80);
    CHECK(corners == quarters[orientation - 1]);
  }
}

TEST_CASE("A bad image is refused with its name and the cause") {
  CHECK_REFUSED(load_one("<html>"), "one.png': it is neither PNG nor JPEG");
  CHECK_REFUSED(load_one(png(90'000, 90'000, Colours::grey, "x")), "the limit is 200 million");
  CHECK_REFUSED(load_one(png(9'000, 9'000, Colours::grey, "x")), "so it is truncated");
  // These bytes could hold as many pixels of one bit, but not of 24.
  CHECK_REFUSED(load_one(png(9'000, 9'000, Colours::rgb, "x") + std::string(20'000, ' ')),
                "so it is truncated");
  const std::string whole_png = flat_png(4, 4, 1);
  // Its last 20 bytes come after the pixels.
  for (const std::string& whole : {whole_png.substr(0, whole_png.size() - 20), jpeg(16, 16)}) {
    for (std::size_t size = 0; size < whole.size(); size += 7) {
      CAPTURE(size, whole.size());
      CHECK_REFUSED(load_one(whole.substr(0, size)), "one.png");
    }
  }
}

TEST_CASE("A JPEG file may have stray bytes, which do not hide that it is truncated") {
  std::string untidy = jpeg(64, 64);
  untidy.insert(untidy.find("\xff\xda"), "stray");
  CHECK(pixels_of(load_one(untidy), 0) == pixels_of(load_one(jpeg(64, 64)), 0));
  CHECK_REFUSED(load_one(untidy.substr(0, untidy.size() - 20)), "it is truncated");
}

TEST_CASE("A folder whose classes are in doubt is refused") {
  const std::vector<std::pair<Names, std::string>> cases{
      {{"1.png"}, "have no classes"},
      {{"train/1.png", "test/1.png"}, "have no classes"},
      {{"train/cat/1.png", "extra/1.png"}, "looks like a split"},
      {{"train/cat/1.png", "training/cat/1.png"}, "the same split"},
      {{"train/cat/1.png", "test/Cat/1.png"}, "spell them alike"},
      {{"cat/1.png", "dog/1.webp"}, "convert or remove the .webp files"}};
  for (const auto& [names, cause] : cases) {
    const ScratchFolder folder;
    for (const std::string& name : names) write_file(folder / name, flat_png(1, 1, 0));
    CHECK_THROWS_WITH(load(folder.path()), ContainsSubstring(cause));
  }
}

TEST_CASE("Single images are read in the order given") {
  Registry registry;
  register_datasets(registry);
  const DataReader& reader = *registry.readers.get("images");
  CHECK(reader.accepts_image("photo.JPG"));
  CHECK_FALSE(reader.accepts_image("x.npy"));
  const ScratchFolder folder;
  write_all(folder.path(), {{"a.png", flat_png(1, 1, 1)}, {"b.png", flat_png(1, 1, 2)}});
  std::vector<fs::path> files{folder / "b.png", folder / "a.png"};
  CHECK(reader.read_images(files, {1, 3, 1}, Resize::pad) ==
        std::vector<std::uint8_t>{0, 2, 0, 0, 1, 0});
  files.push_back(folder / "c.png");
  CHECK_REFUSED(reader.read_images(files, {1, 1, 1}, Resize::pad), "c.png");
}

}  // namespace
}  // namespace bnnopt::test
