#include "train/recorder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "bnnopt/ir/topology.hpp"

namespace bnnopt::onednn {

Recorder::Recorder(Team& shared, int worker_number)
    : team(shared),
      graph(shared.graph),
      worker(worker_number),
      elementwise(elementwise_kernels(shared.element)),
      values_(graph.size()),
      gradients_(graph.size()) {
  program_.stream = dnnl::stream(team.engine);
  std::vector<NodeId> trainable;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].weights() != nullptr || graph[id].as<BatchNorm>() != nullptr)
      trainable.push_back(id);
  }
  wants_gradient_ = downstream_of(graph, trainable);
}

Slot Recorder::allocate(std::size_t bytes) {
  if (bytes == 0) return {};
  // The buffer that was let go last is the likeliest to be in the cache still.
  const auto fit = std::find_if(idle_.rbegin(), idle_.rend(), [&](std::span<char> idle) {
    return idle.size() >= bytes && idle.size() <= 4 * bytes;
  });
  const std::span<char> memory =
      fit == idle_.rend() ? std::span(team.arena.array<char>(bytes), bytes) : *fit;
  if (fit != idle_.rend()) idle_.erase(std::next(fit).base());
  return {memory.data(), [this, memory](void* /*address*/) { idle_.push_back(memory); }};
}

Slot Recorder::allocate_like(NodeId node) {
  return allocate(team.run_size * bytes_per_image(node));
}

float* Recorder::allocate_floats(std::int64_t count) { return team.arena.array<float>(count); }

std::size_t Recorder::bytes_per_image(NodeId node) const {
  return graph[node].shape.size() * size_of(team.element);
}

void Recorder::then(Action action) { program_.phases.back().push_back(std::move(action)); }

void Recorder::then(const BoundPrimitive& primitive) {
  then([primitive, stream = program_.stream](Run& /*run*/) { primitive.run(stream); });
}

void Recorder::wait_for_team() { program_.phases.emplace_back(); }

void Recorder::note_kernel(NodeId node, std::string_view direction, std::string_view kernel) {
  if (worker > 0) return;
  team.kernels.push_back(fmt::format("{} {}: {}{}", graph[node].name, direction, kernel,
                                     team.interleave > 1 ? ", interleaved" : ""));
}

void Recorder::define(NodeId node, Slot value) { values_[node] = std::move(value); }

void Recorder::on_backward(NodeId output, std::function<void()> record) {
  if (wants_gradient(output)) tape_.push_back(std::move(record));
}

void Recorder::give_gradient(NodeId node, Slot part) {
  if (wants_gradient(node)) gradients_[node].push_back(std::move(part));
}

std::vector<Slot> Recorder::take_gradient_parts(NodeId node, std::size_t limit) {
  std::vector<Slot> parts = std::exchange(gradients_[node], {});
  for (; parts.size() > limit; parts.pop_back()) {
    Slot sum = allocate_like(node);
    then([add = elementwise.add, left = parts.front().get(), right = parts.back().get(),
          sum = sum.get(),
          size = graph[node].shape.size()](Run& run) { add(left, right, sum, run.images * size); });
    parts.front() = std::move(sum);
  }
  return parts;
}

Program Recorder::finish() {
  values_.clear();
  for (; !tape_.empty(); tape_.pop_back()) tape_.back()();
  return std::move(program_);
}

}  // namespace bnnopt::onednn
