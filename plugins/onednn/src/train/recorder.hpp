#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "common/bound_primitive.hpp"
#include "train/kernels/elementwise.hpp"
#include "train/program.hpp"
#include "train/team.hpp"

namespace bnnopt::onednn {

/// Memory that is reserved for as long as a copy of the slot lives, while a program is recorded.
/// Actions keep its address, not the slot.
using Slot = std::shared_ptr<void>;

/// Writes one worker's program. Each layer records its forward actions at once, and leaves a
/// function that will record its backward ones. That function holds the slots which those will
/// read, so memory is reused as soon as its last reader has been recorded.
class Recorder {
 public:
  Recorder(Team& shared, int worker_number);

  Team& team;
  const Graph& graph;
  const int worker;
  const ElementwiseKernels elementwise;

  [[nodiscard]] Slot allocate(std::size_t bytes);
  /// Room for a run's values of `node`, or their gradients.
  [[nodiscard]] Slot allocate_like(NodeId node);
  /// Zeroed floats that no other layer will ever use.
  [[nodiscard]] float* allocate_floats(std::int64_t count);
  [[nodiscard]] std::size_t bytes_per_image(NodeId node) const;

  void then(Action action);
  void then(const BoundPrimitive& primitive);
  /// What follows runs when all workers have come this far.
  void wait_for_team();
  void note_kernel(NodeId node, std::string_view direction, std::string_view kernel);

  void define(NodeId node, Slot value);
  /// Lets go of a value that no further layer will read.
  void forget(NodeId node) { values_[node].reset(); }
  /// Null until `node` is defined.
  [[nodiscard]] Slot value(NodeId node) const { return values_[node]; }

  /// Whether any parameter lies at or before `node`.
  [[nodiscard]] bool wants_gradient(NodeId node) const { return wants_gradient_[node]; }
  /// Has `record` called during `finish`, if `output` wants a gradient.
  void on_backward(NodeId output, std::function<void()> record);
  /// Adds a part to the gradient of `node`. Nothing may write to it afterwards.
  void give_gradient(NodeId node, Slot part);
  /// The gradient of `node`, as up to `limit` parts that remain to be summed.
  [[nodiscard]] std::vector<Slot> take_gradient_parts(NodeId node, std::size_t limit);
  [[nodiscard]] Slot take_gradient(NodeId node) { return take_gradient_parts(node, 1).front(); }

  /// Records the backward pass.
  [[nodiscard]] Program finish();

 private:
  Program program_;
  std::vector<std::span<char>> idle_;
  std::vector<bool> wants_gradient_;
  std::vector<Slot> values_;
  std::vector<std::vector<Slot>> gradients_;
  std::vector<std::function<void()>> tape_;
};

/// `bytes` bytes past `address`.
inline void* advanced(void* address, std::size_t bytes) {
  return static_cast<char*>(address) + bytes;
}

}  // namespace bnnopt::onednn
