#include "bnnopt/data/split.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/checksum.hpp"
#include "bnnopt/base/error.hpp"

namespace bnnopt {

Holdout hold_out(const Dataset& data, int count, Seed seed) {
  if (count == 0) count = std::clamp(data.size() / 10, std::clamp(data.size() / 5, 1, 50), 5000);
  std::vector<int> order(data.size());
  std::iota(order.begin(), order.end(), 0);
  Random(derive_seed(seed, "holdout")).shuffle(order);
  std::vector<std::vector<int>> by_class(data.classes());
  for (const int image : order) by_class[data.labels()[image]].push_back(image);

  // Spreading each class evenly over (0, 1) puts it in proportion in every prefix.
  std::vector<std::pair<double, int>> candidates;
  for (const std::vector<int>& images : by_class) {
    for (int rank = 0; rank + 1 < std::ssize(images); ++rank) {
      candidates.emplace_back((rank + 0.5) / static_cast<double>(images.size()), images[rank]);
    }
  }
  if (count < 1 || count > std::ssize(candidates)) {
    throw Error(
        fmt::format("cannot hold out {} of {} training images for validation: {} can be spared; "
                    "hold out fewer, or add images",
                    count, data.size(), candidates.size()));
  }
  std::ranges::sort(candidates);
  std::vector<bool> held(data.size());
  for (const auto& [position, image] : std::span(candidates).first(count)) held[image] = true;

  std::vector<int> train;
  std::vector<int> validation;
  for (int image = 0; image < data.size(); ++image)
    (held[image] ? validation : train).push_back(image);
  return {data.subset(train), data.subset(validation)};
}

Data divided(const Data& data) {
  if (!data.undivided) return data;
  if (data.train.size() < 3 * data.train.classes()) {
    throw Error(
        fmt::format("{} images are too few to train, validate and test {} classes; add more",
                    data.train.size(), data.train.classes()));
  }
  auto [train, test] = hold_out(data.train, data.train.size() / 5, derive_seed(0, "test"));
  return {std::move(train), std::move(test), data.validation};
}

std::string checksum_of(const Dataset& data) {
  Checksum checksum;
  checksum.add(data.labels());
  std::vector<float> values(data.shape().size());
  for (int image = 0; image < data.size(); ++image) {
    data.read(image, values);
    checksum.add(values);
  }
  return checksum.text();
}

}  // namespace bnnopt
