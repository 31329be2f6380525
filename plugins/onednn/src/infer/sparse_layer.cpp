#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "bnnopt/base/error.hpp"
#include "common/threads.hpp"
#include "infer/layer.hpp"
#include "infer/primitive.hpp"
#include "infer/shuffle.hpp"
#include "infer/sparse_kernel.hpp"

namespace bnnopt::onednn::infer {

namespace {

// Copies of the input along one axis, padded and thinned by the stride, such that each tap reads
// consecutive positions of one copy.
struct AxisCopies {
  struct Tap {
    int copy;
    int shift;
  };

  // Taps a whole number of strides apart can share a copy, which is then longer than the output.
  AxisCopies(const WindowAxis& axis, int outputs, bool shared) : length(outputs) {
    for (int tap = 0; tap < axis.size; ++tap) {
      const int shift = shared ? tap * axis.dilation / axis.stride : 0;
      const int origin = axis.source(-shift, tap);
      if (std::ranges::count(origins, origin) == 0) origins.push_back(origin);
      taps.push_back(
          {static_cast<int>(std::ranges::find(origins, origin) - origins.begin()), shift});
      length = outputs + shift;
    }
  }

  std::int64_t length;
  // Per copy, the input position of its first element.
  std::vector<int> origins;
  std::vector<Tap> taps;
};

// How one input channel is laid out for the kernel: [copy down][copy across][row][column][item].
class Packing {
 public:
  Packing(const LayerGeometry& layer, const Value& input)
      : layer_(layer),
        items_(input.items),
        row_(std::int64_t{layer.output.width} * items_),
        down_(layer.window.y, layer.output.height, true),
        across_(layer.window.x, layer.output.width, rows_fill_vectors()),
        copy_size_(round_up(down_.length * pitch(), max_lanes)),
        is_needless_(layer.window == Window{}),
        channel_stride_(is_needless_ ? input.channel_stride() : size() + max_lanes) {}

  [[nodiscard]] std::int64_t channel_stride() const { return channel_stride_; }

  [[nodiscard]] std::int64_t offset(int tap) const {
    const AxisCopies::Tap y = down_.taps[tap / layer_.window.x.size];
    const AxisCopies::Tap x = across_.taps[tap % layer_.window.x.size];
    return (y.copy * std::ssize(across_.origins) + x.copy) * copy_size_ + y.shift * pitch() +
           x.shift * items_;
  }

  [[nodiscard]] std::vector<SparseSums::Spot> spots() const {
    // Rows without a gap between them are one long row.
    const std::int64_t rows = pitch() == row_ ? 1 : layer_.output.height;
    const std::int64_t length = row_ * layer_.output.height / rows;
    const int lanes = vector_lanes();
    std::vector<SparseSums::Spot> spots;
    for (std::int64_t row = 0; row < rows; ++row) {
      for (std::int64_t at = 0; at < length; at += lanes)
        spots.push_back({row * pitch() + at, row * length + at});
    }
    return spots;
  }

  // None if the kernel can read the input where it is.
  [[nodiscard]] std::optional<Shuffle> shuffle() const {
    if (is_needless_) return std::nullopt;
    return Shuffle(size(), 1, [&](std::int64_t at, int /*term*/) { return source(at); });
  }

 private:
  // If not, each tap across gets a copy of its own, so that vectors can span rows.
  [[nodiscard]] bool rows_fill_vectors() const {
    return 5 * row_ >= 4 * round_up(row_, vector_lanes());
  }
  [[nodiscard]] std::int64_t pitch() const { return across_.length * items_; }
  [[nodiscard]] std::int64_t size() const {
    return copy_size_ * std::ssize(down_.origins) * std::ssize(across_.origins);
  }

  [[nodiscard]] std::int64_t source(std::int64_t at) const {
    const std::int64_t copy = at / copy_size_;
    const std::int64_t row = at % copy_size_ / pitch();
    const std::int64_t column = at % copy_size_ % pitch() / items_;
    const std::int64_t y =
        down_.origins[copy / std::ssize(across_.origins)] + row * layer_.window.y.stride;
    const std::int64_t x =
        across_.origins[copy % std::ssize(across_.origins)] + column * layer_.window.x.stride;
    if (y < 0 || y >= layer_.input.height || x < 0 || x >= layer_.input.width) return -1;
    return (y * layer_.input.width + x) * items_ + at % copy_size_ % items_;
  }

  const LayerGeometry& layer_;
  std::int64_t items_;
  // Floats in a row of the output.
  std::int64_t row_;
  AxisCopies down_;
  AxisCopies across_;
  std::int64_t copy_size_;
  bool is_needless_;
  std::int64_t channel_stride_;
};

class SparseLayer : public Layer {
 public:
  SparseLayer(const Graph& graph, NodeId id)
      : node_(graph[id]), geometry_(LayerGeometry::of(graph, id)) {
    const int depth = geometry_.input.channels / geometry_.groups;
    const int filters_per_group = geometry_.output.channels / geometry_.groups;
    std::vector<bool> is_read(geometry_.input.channels);
    for (int filter = 0; filter < geometry_.output.channels; ++filter) {
      const std::span<const float> weights = node_.weights()->row(filter);
      for (int index = 0; index < std::ssize(weights); ++index) {
        if (weights[index] == 0) continue;
        const int channel = filter / filters_per_group * depth + index % depth;
        weights_.push_back({index / depth, channel, weights[index]});
        is_read[channel] = true;
      }
      ends_.push_back(weights_.size());
    }
    for (int channel = 0; channel < geometry_.input.channels; ++channel) {
      if (!is_read[channel]) continue;
      if (channel == 0 || !is_read[channel - 1]) read_runs_.push_back({channel, 0});
      ++read_runs_.back().count;
    }
  }

  [[nodiscard]] Order order() const override { return Order::planes; }
  [[nodiscard]] std::int64_t weight_bytes() const override {
    return std::ssize(weights_) * std::int64_t{sizeof(SparseSums::Term)};
  }

  Kernel make_kernel(const LayerCall& call, Workspace& workspace) override {
    const Packing packing(geometry_, *call.input);
    const std::int64_t stride = packing.channel_stride();
    // Each thread packs for itself, which is cheaper than reading another core's cache.
    const std::int64_t packed_size = stride * geometry_.input.channels;
    if (!std::in_range<std::int32_t>(packed_size))
      throw Error("the input of layer '" + node_.name + "' exceeds 8 GB; use smaller images");
    SparseSums sums = make_sums(packing);
    std::optional<Shuffle> pack = packing.shuffle();
    // A term costs a cycle to fetch and one per vector. Sharing also moves the input and the output
    // between caches, at about two cycles a float.
    const std::int64_t work = std::ssize(sums.terms) * (1 + std::ssize(sums.spots));
    const std::int64_t moving =
        2 * (geometry_.input.size() + geometry_.output.size()) * call.input->items;
    const int threads = threads_for(work - moving, workspace);
    if (pack) workspace.reserve(threads * packed_size * sizeof(float));

    return {[=, this, &workspace, sums = std::move(sums), pack = std::move(pack),
             sum = sparse_kernel()] {
              for_each_worker(threads, [&](int worker) {
                Planes source = planes_of(*call.input);
                if (pack) {
                  const Planes packed{workspace.scratch + worker * packed_size, stride};
                  for (const auto [first, count] : read_runs_)
                    pack->copy(source.from(first), packed.from(first), count);
                  source = packed;
                }
                const int filters = geometry_.output.channels;
                sum(sums, source.first, call, filters * worker / threads,
                    filters * (worker + 1) / threads);
              });
            },
            "sparse"};
  }

 private:
  struct Weight {
    int tap;
    int channel;
    float value;
  };
  struct Run {
    int first;
    int count;
  };

  [[nodiscard]] SparseSums make_sums(const Packing& packing) const {
    SparseSums sums{.spots = packing.spots(), .starts = {0}, .bias = node_.bias()->values().data()};
    std::vector<std::int64_t> tap_offsets(geometry_.window.taps());
    for (int tap = 0; tap < std::ssize(tap_offsets); ++tap) tap_offsets[tap] = packing.offset(tap);
    sums.terms.reserve(weights_.size() + ends_.size() * (sums.chains() - 1));
    for (std::size_t next = 0; const std::size_t end : ends_) {
      for (; next < end; ++next) {
        const auto [tap, channel, value] = weights_[next];
        sums.terms.push_back(
            {static_cast<std::int32_t>(channel * packing.channel_stride() + tap_offsets[tap]),
             value});
      }
      while (sums.terms.size() % sums.chains() != 0)
        sums.terms.push_back({sums.terms.back().offset, 0});
      sums.starts.push_back(std::ssize(sums.terms));
    }
    return sums;
  }

  const Node& node_;
  LayerGeometry geometry_;
  // Those that are not zero, and per filter where its own end.
  std::vector<Weight> weights_;
  std::vector<std::size_t> ends_;
  // The input channels that some weight reads.
  std::vector<Run> read_runs_;
};

}  // namespace

std::unique_ptr<Layer> make_sparse_layer(const Graph& graph, NodeId id) {
  return std::make_unique<SparseLayer>(graph, id);
}

}  // namespace bnnopt::onednn::infer
