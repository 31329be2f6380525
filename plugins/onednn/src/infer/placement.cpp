#include <algorithm>
#include <map>
#include <unordered_map>

#include "infer/schedule.hpp"

namespace bnnopt::onednn::infer {

namespace {

// For each value, the number of tasks that have run when it is no longer needed.
std::unordered_map<const Value*, int> find_deaths(const Schedule& schedule) {
  std::unordered_map<const Value*, int> births;
  std::unordered_map<const Value*, int> deaths;
  int time = 0;
  for (const Stage& stage : schedule.stages) {
    for (const Task& task : stage.once) {
      births[task.output] = ++time;
      for (const Value* input : task.inputs) deaths[input] = time;
    }
    const int loop_start = time;
    const int after_loop = time + static_cast<int>(stage.per_group.size()) + 1;
    for (const Task& task : stage.per_group) {
      births[task.output] = ++time;
      for (const Value* input : task.inputs)
        deaths[input] = births[input] > loop_start ? time : after_loop;
    }
    deaths[stage.logits] = ++time;
  }
  return deaths;
}

class Placement {
 public:
  explicit Placement(const Schedule& schedule) : deaths_(find_deaths(schedule)) {
    place(&schedule.values.front());
    for (const Stage& stage : schedule.stages) {
      for (const Task& task : stage.once) advance(task);
      for (const Task& task : stage.per_group) advance(task);
      ++time_;
    }
  }

  [[nodiscard]] std::int64_t offset(const Value& value) const { return offsets_.at(&value); }
  [[nodiscard]] std::int64_t size() const { return size_; }

 private:
  static std::int64_t room(const Value* value) {
    return round_up(value->size(), max_lanes) + max_lanes;
  }

  void advance(const Task& task) {
    ++time_;
    std::erase_if(live_, [&](const auto& entry) { return deaths_.at(entry.second) < time_; });
    if (task.donor != nullptr && deaths_.at(task.donor) == time_) {
      offsets_[task.output] = offset(*task.donor);
      live_[offset(*task.donor)] = task.output;
    } else {
      place(task.output);
    }
  }

  void place(const Value* value) {
    std::int64_t start = 0;
    for (const auto& [taken, other] : live_) {
      if (start + room(value) <= taken) break;
      start = taken + room(other);
    }
    offsets_[value] = start;
    live_[start] = value;
    size_ = std::max(size_, start + room(value));
  }

  std::unordered_map<const Value*, int> deaths_;
  std::unordered_map<const Value*, std::int64_t> offsets_;
  std::map<std::int64_t, const Value*> live_;
  std::int64_t size_ = 0;
  int time_ = 0;
};

}  // namespace

void place_values(Schedule& schedule, Arena& arena) {
  const Placement placement(schedule);
  auto* memory = arena.array<float>(placement.size());
  for (Value& value : schedule.values) value.data = memory + placement.offset(value);
}

}  // namespace bnnopt::onednn::infer
