// The bound that oneDNN sets to training a network: its convolutions and matrix products alone,
// each in its best layout and threading, on data that is already in the cache.

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <limits>
#include <string>
#include <unordered_map>
#include <vector>

#include "bnnopt/ir/model_file.hpp"
#include "common/cpu.hpp"
#include "common/layer_geometry.hpp"
#include "common/threads.hpp"

namespace {

using namespace bnnopt;
using namespace bnnopt::onednn;
using Type = dnnl::memory::data_type;

constexpr int batch_size = 128;

enum class Direction { forward, weights, data };

// Zeros would draw less power than real values, and let the CPU run faster than it can in training.
dnnl::memory random_memory(const Layout& layout, const dnnl::engine& engine) {
  dnnl::memory memory(layout, engine);
  auto* halves = static_cast<std::uint16_t*>(memory.get_data_handle());
  std::uint32_t state = 1;
  std::generate_n(halves, layout.get_size() / 2, [&] {
    state = state * 1664525 + 1013904223;
    return (state >> 16U & 0x80FFU) | 0x3E00U;
  });
  return memory;
}

struct Call {
  dnnl::primitive primitive;
  std::unordered_map<int, dnnl::memory> arguments;
};

Call make_call(const dnnl::engine& engine, const LayerGeometry& layer, Direction direction,
               int images, bool blocked) {
  const Type type = has_bf16() ? Type::bf16 : Type::f32;
  const auto layout_of = [&](const Shape& shape) {
    if (!blocked) return channels_last(images, shape, type);
    return Layout({images, shape.channels, shape.height, shape.width}, type,
                  dnnl::memory::format_tag::any);
  };
  const auto describe = [&](auto make, Type weights) {
    return make(dnnl::algorithm::convolution_direct, layout_of(layer.input),
                layer.any_weights(weights), layout_of(layer.output), layer.strides(),
                layer.dilations(), layer.padding_before(), layer.padding_after());
  };
  const auto call = [&](const auto& choice, std::initializer_list<int> names) {
    Call result{dnnl::primitive(choice.get())};
    for (const int name : names)
      result.arguments[name] =
          random_memory(choice.query_md(dnnl::query::exec_arg_md, name), engine);
    return result;
  };
  const auto forward = describe(
      [&](const auto&... all) {
        return describe_forward<dnnl::convolution_forward>(
            engine, own_scratchpad(), dnnl::prop_kind::forward_training, all...);
      },
      type);
  if (direction == Direction::forward)
    return call(forward, {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST, DNNL_ARG_SCRATCHPAD});
  if (direction == Direction::data) {
    return call(describe(
                    [&](const auto&... all) {
                      return describe_backward<dnnl::convolution_backward_data>(
                          engine, own_scratchpad(), forward, all...);
                    },
                    type),
                {DNNL_ARG_DIFF_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DIFF_DST, DNNL_ARG_SCRATCHPAD});
  }
  return call(describe(
                  [&](const auto&... all) {
                    return describe_backward<dnnl::convolution_backward_weights>(
                        engine, own_scratchpad(), forward, all...);
                  },
                  Type::f32),
              {DNNL_ARG_SRC, DNNL_ARG_DIFF_WEIGHTS, DNNL_ARG_DIFF_DST, DNNL_ARG_SCRATCHPAD});
}

// The median time of `work`, after one call to warm up.
double seconds_of(const auto& work) {
  std::vector<double> times;
  for (int repeat = 0; repeat < 6; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    work();
    times.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(times.begin() + 1, times.end());
  return times[3];
}

// For one batch: the best of oneDNN's own threading and a shard per thread, in either layout.
double best_seconds(const LayerGeometry& layer, Direction direction, int threads) {
  const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  double best = std::numeric_limits<double>::max();
  for (const bool blocked : {false, true}) {
    for (const int shards : {1, threads}) {
      const ThreadLimit limit(threads / shards);
      std::vector<Call> calls(shards);
      for (Call& call : calls)
        call = make_call(engine, layer, direction, (batch_size + shards - 1) / shards, blocked);
      const auto run = [&](int shard) {
        calls[shard].primitive.execute(dnnl::stream(engine), calls[shard].arguments);
      };
      best =
          std::min(best, seconds_of([&] { shards == 1 ? run(0) : for_each_worker(shards, run); }));
    }
  }
  return best;
}

double flop_of(const LayerGeometry& layer) {
  return 2.0 *
         static_cast<double>(layer.output.size() * layer.window.taps() * layer.input.channels) /
         layer.groups;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> args(argv, argv + argc);
  const Graph graph = load_model(args.at(1)).graph;
  const int threads = std::stoi(args.at(2));
  double seconds = 0;
  double flop = 0;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].weights() == nullptr) continue;
    const LayerGeometry layer = LayerGeometry::of(graph, id);
    for (const Direction direction : {Direction::forward, Direction::weights, Direction::data}) {
      if (direction == Direction::data && graph[id].inputs[0] == 0) continue;
      seconds += best_seconds(layer, direction, threads);
      flop += flop_of(layer);
    }
  }
  // A convolution that suits the CPU as well as any can, and has no padding to skip.
  const LayerGeometry ideal{{18, 18, 128}, {16, 16, 128}, Window::valid(3)};
  const double peak =
      flop_of(ideal) * batch_size / best_seconds(ideal, Direction::forward, threads);
  fmt::print(R"({{"images_per_second": {}, "flop_per_image": {}, "peak_flops": {}}})"
             "\n",
             batch_size / seconds, flop, peak);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  std::fputs("\nusage: bench_convolutions MODEL.bnn THREADS\n", stderr);
  return 2;
}
