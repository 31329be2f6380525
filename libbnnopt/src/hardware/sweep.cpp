#include "hardware/sweep.hpp"

#include <algorithm>

#include "bnnopt/hardware/reach.hpp"

namespace bnnopt {

bool can_tile(const fixed::Layer& layer, int pack) {
  // Longer shift registers would be too large a complete partition.
  constexpr int longest_row = 1024;
  const auto tiles = [](const WindowAxis& axis, int outputs) {
    return !is_padded(axis) && axis.extent() == axis.size &&
           (axis.stride == axis.size || outputs == 1);
  };
  const auto [height, width, channels] = layer.shape;
  return layer.as<fixed::Pooling>() != nullptr && tiles(layer.window()->y, height) &&
         tiles(layer.window()->x, width) && width * (channels / pack) <= longest_row;
}

std::vector<AxisReach> row_reaches(const fixed::Network& network, const fixed::Layer& layer,
                                   int pack) {
  const WindowAxis& y = layer.window()->y;
  const auto [height, width, channels] = network.source(layer).shape;
  const int words = width * (channels / pack);
  std::vector<AxisReach> reaches;
  for (int row = 0; row < layer.shape.height; ++row) {
    const int top = y.source(row, 0);
    reaches.push_back({top * words, std::clamp(top, 0, height) * words,
                       std::clamp(top + y.extent() - 1, 0, height - 1) * words,
                       top >= 0 && top < height});
  }
  return reaches;
}

std::vector<AxisReach> column_reaches(const fixed::Network& network, const fixed::Layer& layer,
                                      int pack) {
  const WindowAxis& x = layer.window()->x;
  const Shape input = network.source(layer).shape;
  const int words = input.channels / pack;
  std::vector<AxisReach> reaches;
  for (int column = 0; column < layer.shape.width; ++column) {
    const int left = x.source(column, 0);
    reaches.push_back({left * words, std::clamp(left, 0, input.width) * words,
                       std::clamp(left + x.extent(), 0, input.width) * words});
  }
  return reaches;
}

ReachLayout reach_layout(const fixed::Network& network, const fixed::Layer& layer,
                         const Mapping& mapping, int pack) {
  const auto taps_of = [&](const WindowAxis& axis) {
    return is_padded(axis) || layer.as<fixed::Pooling>() != nullptr ? axis.size : 1;
  };
  const std::int64_t frame = network.source(layer).shape.size() / pack;
  return {bits_for(mapping.buffer_words), bits_for(2 * frame + mapping.buffer_words + 1) + 1,
          taps_of(layer.window()->y), taps_of(layer.window()->x)};
}

std::vector<Reach> sweep(const fixed::Network& network, const fixed::Layer& layer, int pack) {
  const std::vector<AxisReach> columns = column_reaches(network, layer, pack);
  std::vector<Reach> reaches;
  for (const AxisReach& row : row_reaches(network, layer, pack)) {
    for (const AxisReach& column : columns)
      reaches.push_back({row.first + (row.follows ? column.first : 0), row.end + column.end});
  }
  return reaches;
}

int buffer_words_for(const fixed::Network& network, const fixed::Layer& layer, int pack) {
  const std::vector<Reach> reaches = sweep(network, layer, pack);
  const int frame = static_cast<int>(network.source(layer).shape.size() / pack);
  int words = layer.stochastic ? frame + reaches.front().end - reaches.back().first : 0;
  for (std::size_t pixel = 0; pixel < reaches.size(); ++pixel) {
    const auto [first, end] = reaches[pixel];
    const int next_end = reaches[std::min(pixel + 1, reaches.size() - 1)].end;
    words = std::max({words, end - first + 2 * buffer_lag + 2, next_end - first});
  }
  return 1 << std::max(bits_for(layer.stochastic ? words : std::min(words, frame)), 1);
}

}  // namespace bnnopt
