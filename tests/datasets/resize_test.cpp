#include "bnnopt/data/resize.hpp"

#include <algorithm>
#include <cstdlib>

#include "fixtures.hpp"
#include "support/refusal.hpp"

namespace bnnopt::test {
namespace {

using Bytes = std::vector<std::uint8_t>;

Bytes resize(const Bytes& image, const Shape& from, Resize how, const Shape& to) {
  Bytes result(to.size(), 99);
  resize_image(image, from, how, to, result);
  return result;
}

TEST_CASE("Resampling gives what Pillow's bilinear filter does") {
  Bytes image(35);
  for (int at = 0; at < 35; ++at) image[at] = at * at * 7 % 256;
  // Pillow's fixed-point weights round a half now up and now down.
  const auto is_near = [&](Resize how, const Shape& to, const Bytes& expected) {
    return std::ranges::equal(resize(image, {5, 7, 1}, how, to), expected,
                              [](int ours, int theirs) { return std::abs(ours - theirs) <= 1; });
  };
  CHECK(is_near(Resize::stretch, {2, 3, 1}, {68, 120, 191, 99, 123, 163}));
  CHECK(is_near(Resize::stretch, {1, 9, 1}, {63, 91, 88, 87, 162, 111, 151, 200, 211}));
  CHECK(is_near(Resize::crop, {3, 3, 1}, {58, 71, 124, 74, 95, 176, 117, 142, 73}));
}

TEST_CASE("Cropping keeps the middle, and padding scales only what is too large") {
  CHECK(resize({1, 2, 3, 4, 5}, {5, 1, 1}, Resize::crop, {1, 1, 3}) == Bytes{3, 3, 3});
  CHECK(resize({1, 2}, {1, 2, 1}, Resize::pad, {2, 4, 1}) == Bytes{0, 1, 2, 0, 0, 0, 0, 0});
  CHECK(resize(Bytes(12, 7), {2, 6, 1}, Resize::pad, {3, 3, 1}) ==
        Bytes{0, 0, 0, 7, 7, 7, 0, 0, 0});
}

TEST_CASE("A resized or relabelled data set keeps all else") {
  const Dataset::Description description{{1, 2, 1}, {"a", "b"}, true};
  const Dataset bytes(description, Bytes{0, 9, 2, 5}, {0, 1});
  const Dataset small = resized(bytes.subset(Labels{1}), {1, 1, 1}, Resize::stretch);
  CHECK(small.is_8_bit());
  CHECK(small.description().mirror_invariant);
  CHECK(labels_of(small) == Labels{1});
  CHECK(pixels_of(small, 0) == Floats{4});
  const Dataset floats(description, Floats{-2, -5}, {0});
  CHECK(pixels_of(resized(floats, {1, 1, 1}, Resize::stretch), 0) == Floats{-3.5});
  CHECK(resized({}, {2, 2, 1}, Resize::crop).empty());
  CHECK_REFUSED(resized(bytes, {1, 2, 2}, Resize::pad), "only grey and RGB");

  const Dataset renamed = bytes.subset(Labels{1}).relabelled({"b"}, {0});
  CHECK(classes_of(renamed) == Names{"b"});
  CHECK(pixels_of(renamed, 0) == Floats{2, 5});
  CHECK_REFUSED(bytes.relabelled({"b"}, {0, 1}), "has the label 1");
  CHECK_REFUSED(bytes.relabelled({"b"}, {0}), "one for each");
}

}  // namespace
}  // namespace bnnopt::test
