#include "train/team.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "bnnopt/base/error.hpp"
#include "bnnopt/base/threads.hpp"
#include "bnnopt/ir/verify.hpp"
#include "common/cpu.hpp"

namespace bnnopt::onednn {

namespace {

Element element_for(Precision precision) {
  if (precision == Precision::bf16 && !has_bf16())
    throw Error("precision is bf16, but this CPU has no bf16 arithmetic; use auto or f32");
  return precision != Precision::f32 && has_bf16() ? Element::bf16 : Element::f32;
}

// oneDNN's f32 and grouped kernels gain nothing from interleaving, and lose on AVX2.
bool gains_by_interleaving(const Team& team) {
  constexpr int small_width = 8;
  std::int64_t macs = 0;
  std::int64_t macs_on_small_maps = 0;
  for (const Node& node : team.graph.nodes) {
    const auto* conv = node.as<Conv>();
    if (conv == nullptr) continue;
    if (conv->groups > 1) return false;
    const std::int64_t cost = conv->weights.size() * node.shape.pixels();
    macs += cost;
    if (conv->window.taps() > 1 && node.shape.width <= small_width) macs_on_small_maps += cost;
  }
  return team.element == Element::bf16 && 5 * macs_on_small_maps > macs;
}

int interleave_for(const Team& team) {
  if (!gains_by_interleaving(team)) return 1;
  const int common = std::gcd(team.shard_size, team.options.batch_size);
  for (int images = 64; images >= 16; --images) {
    if (common % images == 0) return images;
  }
  return 1;
}

// Without batch norm a shard can go through the network a few images at a time: few enough to stay
// in the core's cache, yet enough to be worth reading the weights and adding up their gradients.
int run_size_for(const Team& team) {
  constexpr std::int64_t cache_bytes = 1 << 20;
  constexpr std::int64_t values_per_weight = 16;
  std::int64_t values = 0;
  std::int64_t weights = 0;
  for (const Node& node : team.graph.nodes) {
    if (node.as<BatchNorm>() != nullptr) return team.shard_size;
    values += node.shape.size();
    if (node.weights() != nullptr) weights += node.weights()->size();
  }
  const std::int64_t cached = cache_bytes / static_cast<std::int64_t>(size_of(team.element));
  const int runs =
      divide_up(team.shard_size, divide_up(std::max(cached, weights * values_per_weight), values));
  return divide_up(team.shard_size, runs * team.interleave) * team.interleave;
}

}  // namespace

Team form_team(const Graph& graph, const TrainerOptions& options) {
  // Each worker has a gradient of its own to write, which fewer images would not pay for.
  constexpr int min_shard_size = 4;
  verify(graph);
  if (options.batch_size < 1)
    throw Error(fmt::format("batch-size is {}; use at least 1", options.batch_size));
  Team team{
      .graph = graph, .options = options, .element = element_for(options.execution.precision)};
  const int threads = std::min(resolve_threads(options.execution.threads),
                               divide_up(options.batch_size, min_shard_size));
  team.shard_size = divide_up(options.batch_size, threads);
  team.workers = divide_up(options.batch_size, team.shard_size);
  team.interleave = interleave_for(team);
  team.run_size = run_size_for(team);
  return team;
}

}  // namespace bnnopt::onednn
