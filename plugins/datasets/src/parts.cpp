#include "parts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "bnnopt/base/error.hpp"
#include "bnnopt/data/npy.hpp"

namespace bnnopt::datasets {

namespace {

using Bytes = std::vector<std::uint8_t>;
using Dims = std::vector<int>;

struct Layout {
  Shape shape;
  bool is_channels_first = false;
};

// Pixels often come in a wider type. Zeros and ones alone may be pixels that were scaled.
void narrow(Dataset::Pixels& values) {
  const auto* floats = std::get_if<std::vector<float>>(&values);
  if (floats != nullptr && std::ranges::all_of(*floats, is_byte) && std::ranges::max(*floats) > 1)
    values = Bytes(floats->begin(), floats->end());
}

Shape shape_of_row(const Part& part, const std::optional<Shape>& wanted) {
  const int count = part.dims.empty() ? 1 : part.dims[0];
  if (wanted && wanted->size() == count) {
    if (wanted->channels == 1 || wanted->pixels() == 1) return *wanted;
    throw Error(
        fmt::format("'{}' has rows of {} values, which do not say whether the channels of "
                    "{} come first or last; save a .npz file with an axis for each",
                    part.origin, count, to_string(*wanted)));
  }
  constexpr int min_side = 16;
  constexpr int mnist_side = 28;
  const auto side = static_cast<int>(std::sqrt(count));
  // Embeddings of 256 or 1,024 floats are square too.
  const bool has_pixels = std::holds_alternative<Bytes>(part.values) || side == mnist_side;
  return side * side == count && side >= min_side && has_pixels ? Shape{side, side, 1}
                                                                : Shape{1, 1, count};
}

Layout layout_of(const Part& part, const std::optional<Shape>& wanted) {
  const Dims& dims = part.dims;
  if (dims.size() < 2) return {shape_of_row(part, wanted)};
  if (dims.size() > 3) {
    throw Error(fmt::format("'{}' has samples of ({}); use images or rows of features", part.origin,
                            fmt::join(dims, ", ")));
  }
  if (wanted) {
    const auto [height, width, channels] = *wanted;
    const bool is_sequence = height == 1 || width == 1;
    const int length = std::max(height, width);
    if (dims == Dims{height, width, channels} || (is_sequence && dims == Dims{length, channels}))
      return {*wanted};
    if (dims == Dims{channels, height, width} || (is_sequence && dims == Dims{channels, length}))
      return {*wanted, true};
    if (wanted->pixels() == 1 && dims.size() == 2 && std::int64_t{dims[0]} * dims[1] == channels)
      return {*wanted};
  }
  if (dims.size() == 2) return {{dims[0], dims[1], 1}};
  constexpr int rgba = 4;
  if (dims[2] > rgba && dims[0] < dims[2] && dims[0] != dims[1])
    return {{dims[1], dims[2], dims[0]}, true};
  return {{dims[0], dims[1], dims[2]}};
}

Dataset dataset_of(Part& part, const Layout& layout, const Dataset::Description& description) {
  std::map<std::string, int> positions;
  for (const std::string& name : description.class_names) {
    if (!positions.emplace(name, positions.size()).second)
      throw Error(fmt::format("'{}' has two classes called '{}'; rename one", part.origin, name));
  }
  std::vector<int> labels;
  labels.reserve(part.labels.size());
  for (const std::string& label : part.labels) labels.push_back(positions.at(label));
  if (layout.is_channels_first) move_channels_last(part.values, layout.shape);
  try {
    return {description, std::move(part.values), std::move(labels)};
  } catch (const Error& error) {
    throw Error(fmt::format("cannot use '{}': {}", part.origin, error.what()));
  }
}

}  // namespace

std::string Part::place_of(std::size_t sample) const {
  return lines.empty() ? fmt::format("'{}'", origin)
                       : fmt::format("'{}', line {}", origin, lines[sample]);
}

Data assemble(Parts parts, const std::vector<std::string>& class_names,
              const std::optional<Shape>& wanted) {
  Data data{.undivided = parts.size() == 1 && parts.contains(Split::train)};
  const Part* first = nullptr;
  Layout layout;
  Dataset::Description description{.class_names = class_names};
  for (auto& [split, part] : parts) {
    if (std::visit([](const auto& values) { return values.empty(); }, part.values)) continue;
    narrow(part.values);
    if (first == nullptr) {
      first = &part;
      layout = layout_of(part, wanted);
      description.shape = layout.shape;
      // Sets of one kind call their pixels in different ways, and keep them in order.
      if (layout.shape.pixels() == 1) description.feature_names = part.feature_names;
    } else if (part.dims != first->dims) {
      throw Error(fmt::format("'{}' has samples of ({}), but '{}' of ({}); save them alike",
                              first->origin, fmt::join(first->dims, ", "), part.origin,
                              fmt::join(part.dims, ", ")));
    }
    Dataset& slot = split == Split::train  ? data.train
                    : split == Split::test ? data.test
                                           : data.validation;
    slot = dataset_of(part, layout, description);
  }
  return data;
}

}  // namespace bnnopt::datasets
