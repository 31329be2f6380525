#include "bnnopt/data/dataset.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "bnnopt/base/error.hpp"

namespace bnnopt {

namespace {

void require_classes(const Dataset& data) {
  for (int image = 0; image < data.size(); ++image) {
    const int label = data.labels()[image];
    if (label < 0 || label >= data.classes()) {
      throw Error(fmt::format("image {} has the label {}, but there are {} classes", image, label,
                              data.classes()));
    }
  }
}

}  // namespace

Dataset::Dataset(Description description, Pixels pixels, std::vector<int> labels)
    : description_(std::move(description)),
      pixels_(std::make_shared<const Pixels>(std::move(pixels))),
      positions_(labels.size()),
      labels_(std::move(labels)) {
  std::iota(positions_.begin(), positions_.end(), 0);
  const auto values = std::visit([](const auto& any) { return std::ssize(any); }, *pixels_);
  // A double cannot wrap around, whatever shape a file claims.
  const double wanted = static_cast<double>(shape().pixels()) * shape().channels * size();
  if (std::min({shape().height, shape().width, shape().channels}) < 1 ||
      static_cast<double>(values) != wanted) {
    throw Error(fmt::format("{} values are not {} images of {}, one for each label", values, size(),
                            to_string(shape())));
  }
  require_classes(*this);
  if (const auto* floats = std::get_if<std::vector<float>>(pixels_.get())) {
    const auto bad =
        std::ranges::find_if(*floats, [](float value) { return !std::isfinite(value); });
    if (bad != floats->end()) {
      throw Error(fmt::format("image {} holds the value {}; replace it with a number",
                              (bad - floats->begin()) / shape().size(), *bad));
    }
  }
}

void Dataset::read(int image, std::span<float> values) const {
  const std::int64_t count = shape().size();
  std::visit(
      [&](const auto& any) {
        std::copy_n(&any[positions_.at(image) * count], count, values.data());
      },
      *pixels_);
}

Dataset Dataset::subset(std::span<const int> images) const {
  Dataset part;
  part.description_ = description_;
  part.pixels_ = pixels_;
  for (const int image : images) {
    if (image < 0 || image >= size())
      throw Error(fmt::format("there is no image {} among {}", image, size()));
    part.positions_.push_back(positions_[image]);
    part.labels_.push_back(labels_[image]);
  }
  return part;
}

Dataset Dataset::first(int count) const {
  std::vector<int> images(std::clamp(count, 0, size()));
  std::iota(images.begin(), images.end(), 0);
  return subset(images);
}

Dataset Dataset::relabelled(std::vector<std::string> class_names, std::vector<int> labels) const {
  if (std::ssize(labels) != size())
    throw Error(fmt::format("{} labels are not one for each of {} images", labels.size(), size()));
  Dataset result = *this;
  result.description_.class_names = std::move(class_names);
  result.labels_ = std::move(labels);
  require_classes(result);
  return result;
}

bool Dataset::is_8_bit() const {
  return pixels_ && std::holds_alternative<std::vector<std::uint8_t>>(*pixels_);
}

}  // namespace bnnopt
