#include "bnnopt/data/images.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "bnnopt/base/error.hpp"

namespace bnnopt {

namespace {

// Preprocessing as a factor and an offset for each value of an image, which the compiler can turn
// into vector code whatever the number of channels.
class Normalizer {
 public:
  Normalizer(const Shape& shape, const Preprocessing& preprocessing) {
    const auto& [mean, deviation] = preprocessing;
    if (mean.empty()) return;
    if (std::ssize(mean) != shape.channels || deviation.size() != mean.size()) {
      throw Error(fmt::format("the model expects {} channels, but the images are {}", mean.size(),
                              to_string(shape)));
    }
    for (std::int64_t index = 0; index < shape.size(); ++index) {
      means_.push_back(mean[index % shape.channels]);
      factors_.push_back(1 / deviation[index % shape.channels]);
    }
  }

  void operator()(std::span<float> values) const {
    for (std::size_t index = 0; index < means_.size(); ++index) {
      values[index] = (values[index] - means_[index]) * factors_[index];
    }
  }

 private:
  std::vector<float> means_;
  std::vector<float> factors_;
};

}  // namespace

Preprocessing measure_channels(const Dataset& data) {
  if (data.empty()) throw Error("the data set has no images");
  // Sums are taken about the first image, so that a large mean cannot swamp the variance.
  const Shape shape = data.shape();
  std::vector<float> origin(shape.size());
  std::vector<float> image(shape.size());
  std::vector<double> sums(shape.size());
  std::vector<double> squares(shape.size());
  data.read(0, origin);
  for (std::size_t at = shape.channels; at < origin.size(); ++at)
    origin[at] = origin[at - shape.channels];
  for (int index = 0; index < data.size(); ++index) {
    data.read(index, image);
    for (std::size_t at = 0; at < image.size(); ++at) {
      const double offset = image[at] - origin[at];
      sums[at] += offset;
      squares[at] += offset * offset;
    }
  }

  Preprocessing result;
  const auto count = static_cast<double>(data.size() * shape.pixels());
  for (int channel = 0; channel < shape.channels; ++channel) {
    double mean = 0;
    double square = 0;
    for (std::size_t at = channel; at < sums.size(); at += shape.channels) {
      mean += sums[at] / count;
      square += squares[at] / count;
    }
    const auto deviation = static_cast<float>(std::sqrt(std::max(square - mean * mean, 0.0)));
    result.mean.push_back(static_cast<float>(origin[channel] + mean));
    result.deviation.push_back(std::isnormal(deviation) ? deviation : 1);
  }
  return result;
}

Images preprocessed(const Dataset& data, const Preprocessing& preprocessing) {
  return {data.shape(), data.size(),
          [data, normalize = Normalizer(data.shape(), preprocessing)](int index,
                                                                      std::span<float> values) {
            data.read(index, values);
            normalize(values);
          }};
}

Images gaussian_noise(Shape shape, int count, const Preprocessing& like,
                      const Preprocessing& preprocessing, Seed seed) {
  if (like.mean.size() != like.deviation.size())
    throw Error("the noise's means and deviations differ in number; give both for each channel");
  // The inverse of `like`, which turns standard noise into raw values.
  Preprocessing spread = like;
  for (std::size_t channel = 0; channel < like.mean.size(); ++channel) {
    spread.mean[channel] = -like.mean[channel] / like.deviation[channel];
    spread.deviation[channel] = 1 / like.deviation[channel];
  }
  return {shape, count,
          [seed, to_raw = Normalizer(shape, spread), normalize = Normalizer(shape, preprocessing)](
              int index, std::span<float> values) {
            Random(derive_seed(seed, "noise"), index).fill_normal(values, 0, 1);
            to_raw(values);
            normalize(values);
          }};
}

}  // namespace bnnopt
