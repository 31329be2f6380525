#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "common/arena.hpp"
#include "infer/network.hpp"
#include "infer/value.hpp"

namespace bnnopt::onednn::infer {

struct Task {
  Step step;
  std::vector<const Value*> inputs;
  const Value* output = nullptr;
  /// An input whose memory the output may take over, or null.
  const Value* donor = nullptr;
};

/// What one exit needs beyond the earlier exits.
struct Stage {
  std::vector<Task> once;
  /// Run for each group of `Chunk::passes` passes.
  std::vector<Task> per_group;
  const Value* logits = nullptr;
  /// The values of earlier stages that this one or a later one reads. All schedules of a network
  /// list them in one order.
  std::vector<const Value*> carried;
};

/// The steps that take a fixed number of images through a network.
struct Schedule {
  /// The images come first, channels last.
  std::deque<Value> values;
  std::vector<Stage> stages;
  /// The name of each layer's kernel.
  std::map<NodeId, std::string> kernels;
};

/// Fuses ops, inserts changes of order, and makes the steps. The values have no memory yet.
[[nodiscard]] Schedule make_schedule(const Network& network, int images, Workspace& workspace);

/// Gives each value its memory. Values share it unless they are needed at once.
void place_values(Schedule& schedule, Arena& arena);

}  // namespace bnnopt::onednn::infer
