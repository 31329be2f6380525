#include "bnnopt/data/resize.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <vector>

#include "bnnopt/base/error.hpp"
#include "bnnopt/data/reader.hpp"

namespace bnnopt {

namespace {

// The neighbours that one pixel is made from along one axis. Padding has none.
struct Taps {
  std::int64_t first = 0;
  std::vector<float> weights;
};

// For the middle `to` pixels of an axis of `from` that is scaled to `scaled`.
std::vector<Taps> taps_of(int from, std::int64_t scaled, int to) {
  const double excess = static_cast<double>(scaled - to) / 2;
  // torchvision's CenterCrop rounds halves to even, and puts the odd pixel of padding last.
  const double offset = excess > 0 ? std::nearbyint(excess) : std::ceil(excess);
  const double step = from / static_cast<double>(scaled);
  const double reach = std::max(step, 1.0);
  std::vector<Taps> axis(to);
  for (int at = 0; at < to; ++at) {
    const double centre = (at + offset + 0.5) * step;
    if (centre < 0 || centre > from) continue;
    Taps& taps = axis[at];
    taps.first = std::max(0L, std::lround(centre - reach));
    const std::int64_t end = std::min<std::int64_t>(from, std::lround(centre + reach));
    float total = 0;
    for (std::int64_t tap = taps.first; tap < end; ++tap) {
      const double distance = std::abs(static_cast<double>(tap) + 0.5 - centre) / reach;
      total += taps.weights.emplace_back(std::max(0.0, 1 - distance));
    }
    for (float& weight : taps.weights) weight /= total;
  }
  return axis;
}

struct Size {
  std::int64_t height;
  std::int64_t width;
};

// Of the whole image, before it is cropped or padded.
Size scaled_size(const Shape& from, Resize how, const Shape& to) {
  if (how == Resize::stretch) return {to.height, to.width};
  if (how == Resize::pad && from.height <= to.height && from.width <= to.width)
    return {from.height, from.width};
  const std::int64_t across = std::int64_t{from.width} * to.height;
  const std::int64_t down = std::int64_t{from.height} * to.width;
  if ((across > down) == (how == Resize::crop))
    return {to.height, std::max<std::int64_t>(1, across / from.height)};
  return {std::max<std::int64_t>(1, down / from.width), to.width};
}

// Pillow rounds after each step: to grey, along the rows, and down the columns.
template <class Value>
Value stored(float value) {
  if constexpr (std::is_integral_v<Value>) value += 0.5F;
  return static_cast<Value>(value);
}

template <class Value>
class Resizer {
 public:
  Resizer(const Shape& from, Resize how, const Shape& to)
      : from_(from), to_(to), channels_(std::min(from.channels, to.channels)) {
    if (!can_resize(from, to)) {
      throw Error(
          fmt::format("images of {} cannot be brought to {}; only grey and RGB change "
                      "their channels",
                      to_string(from), to_string(to)));
    }
    const Size size = scaled_size(from, how, to);
    rows_ = taps_of(from.height, size.height, to.height);
    columns_ = taps_of(from.width, size.width, to.width);
    narrow_.resize(from.height * row_size());
  }

  void run(std::span<const Value> image, Value* result) {
    scale_rows(from_.channels > channels_ ? grey(image) : image);
    const int copies = to_.channels / channels_;
    for (const Taps& taps : rows_) {
      sums_.assign(row_size(), 0);
      const Value* row = narrow_.data() + taps.first * row_size();
      for (const float weight : taps.weights) {
        for (float& sum : sums_) sum += weight * static_cast<float>(*row++);
      }
      for (const float sum : sums_) result = std::fill_n(result, copies, stored<Value>(sum));
    }
  }

 private:
  [[nodiscard]] std::int64_t row_size() const { return std::int64_t{to_.width} * channels_; }

  std::span<const Value> grey(std::span<const Value> image) {
    grey_.resize(from_.pixels());
    for (std::size_t at = 0; at < grey_.size(); ++at) {
      grey_[at] = stored<Value>(0.299F * image[3 * at] + 0.587F * image[3 * at + 1] +
                                0.114F * image[3 * at + 2]);
    }
    return grey_;
  }

  void scale_rows(std::span<const Value> image) {
    Value* out = narrow_.data();
    for (std::int64_t row = 0; row < from_.height; ++row) {
      for (const Taps& taps : columns_) {
        const Value* first = image.data() + (row * from_.width + taps.first) * channels_;
        for (int channel = 0; channel < channels_; ++channel) {
          float sum = 0;
          for (std::size_t tap = 0; tap < taps.weights.size(); ++tap)
            sum += taps.weights[tap] * static_cast<float>(first[tap * channels_ + channel]);
          *out++ = stored<Value>(sum);
        }
      }
    }
  }

  Shape from_;
  Shape to_;
  int channels_;
  std::vector<Taps> rows_;
  std::vector<Taps> columns_;
  std::vector<Value> grey_;
  std::vector<Value> narrow_;
  std::vector<float> sums_;
};

template <class Value>
Dataset::Pixels resized_pixels(const Dataset& data, const Shape& to, Resize how) {
  if (static_cast<double>(to.size()) * data.size() * sizeof(Value) > max_data_bytes) {
    throw Error(fmt::format("{} images of {} are over the limit of {} GiB; use fewer images",
                            data.size(), to_string(to), max_data_bytes >> 30));
  }
  Resizer<Value> resizer(data.shape(), how, to);
  std::vector<Value> pixels(data.size() * to.size());
  std::vector<float> raw(data.shape().size());
  std::vector<Value> image;
  for (int index = 0; index < data.size(); ++index) {
    data.read(index, raw);
    image.assign(raw.begin(), raw.end());
    resizer.run(image, &pixels[index * to.size()]);
  }
  return pixels;
}

}  // namespace

bool can_resize(const Shape& from, const Shape& to) {
  const auto is_picture = [](const Shape& shape) {
    return shape.channels == 1 || shape.channels == 3;
  };
  return std::min({from.height, from.width, from.channels, to.height, to.width}) > 0 &&
         (from.channels == to.channels || (is_picture(from) && is_picture(to)));
}

void resize_image(std::span<const std::uint8_t> image, const Shape& from, Resize how,
                  const Shape& to, std::span<std::uint8_t> result) {
  if (std::ssize(image) != from.size() || std::ssize(result) != to.size())
    throw InternalError("an image to resize is not of its shape's size");
  if (from == to) {
    std::ranges::copy(image, result.begin());
  } else {
    Resizer<std::uint8_t>(from, how, to).run(image, result.data());
  }
}

Dataset resized(const Dataset& data, const Shape& to, Resize how) {
  if (data.empty() || data.shape() == to) return data;
  Dataset::Description description = data.description();
  description.shape = to;
  return {std::move(description),
          data.is_8_bit() ? resized_pixels<std::uint8_t>(data, to, how)
                          : resized_pixels<float>(data, to, how),
          {data.labels().begin(), data.labels().end()}};
}

}  // namespace bnnopt
