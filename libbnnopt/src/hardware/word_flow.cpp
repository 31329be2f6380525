#include "hardware/word_flow.hpp"

#include <algorithm>
#include <utility>

namespace bnnopt {

namespace {

// For each flow, those at the other ends of its channels.
std::vector<std::vector<std::size_t>> neighbours_of(std::span<const WordFlow> flows,
                                                    std::size_t channels) {
  std::vector<std::size_t> writers(channels);
  for (std::size_t flow = 0; flow < flows.size(); ++flow) {
    for (const int output : flows[flow].layout().outputs) writers[output] = flow;
  }
  std::vector<std::vector<std::size_t>> neighbours(flows.size());
  for (std::size_t flow = 0; flow < flows.size(); ++flow) {
    for (const int input : flows[flow].layout().inputs) {
      neighbours[flow].push_back(writers[input]);
      neighbours[writers[input]].push_back(flow);
    }
  }
  return neighbours;
}

}  // namespace

bool WordFlow::run(std::span<Channel> channels) {
  bool moved = false;
  while (write_word(channels) || release_words(channels) || take_step(channels)) moved = true;
  return moved;
}

// Nothing while a word ahead of that tick waits for room. `exited` counts the words that have
// reached the end by some earlier tick, and is brought up to this one.
std::optional<Cycle> WordFlow::cycle_of(Cycle tick, std::size_t& exited) const {
  while (exited < exits_.size() && exits_[exited] <= tick) ++exited;
  if (exited > stalled_.size()) return {};
  return tick + (exited == 0 ? 0 : stalled_[exited - 1]);
}

std::optional<Cycle> WordFlow::first_tick_from(Cycle cycle) {
  Cycle tick = tick_;
  std::optional<Cycle> reached = cycle_of(tick, exited_by_step_);
  for (std::size_t exited = exited_by_step_; reached; reached = cycle_of(tick, exited)) {
    if (*reached >= cycle) return tick;
    tick += cycle - *reached;
    if (exited < exits_.size()) tick = std::min(tick, exits_[exited]);
  }
  return {};
}

std::int64_t WordFlow::position(const Channel& input, int word) const {
  const int repeats = layout_.frames_per_input;
  if (repeats == 1) return frame_ * input.frame_words + word;
  return frame_ / repeats * input.frame_words + (frame_ % repeats == 0 ? word : input.frame_words);
}

bool WordFlow::write_word(std::span<Channel> channels) {
  if (stalled_.size() == exits_.size()) return false;
  const Cycle tick = exits_[stalled_.size()];
  Cycle cycle = tick + (stalled_.empty() ? 0 : stalled_.back());
  for (const int id : layout_.outputs) {
    const Channel& output = channels[id];
    const std::int64_t place = std::ssize(output.written) - output.depth;
    if (place >= std::ssize(output.freed)) return false;
    if (place >= 0) cycle = std::max(cycle, output.freed[place]);
  }
  for (const int id : layout_.outputs) channels[id].written.push_back(cycle + 1);
  stalled_.push_back(cycle - tick);
  return true;
}

bool WordFlow::release_words(std::span<Channel> channels) {
  if (releases_.empty()) return false;
  const auto [channel, words, tick] = releases_[released_];
  const std::optional<Cycle> cycle = cycle_of(tick, exited_by_release_);
  if (!cycle) return false;
  std::vector<Cycle>& freed = channels[channel].freed;
  while (std::ssize(freed) < words) freed.push_back(*cycle + 1);
  if (++released_ < releases_.size()) return true;
  releases_.clear();
  released_ = 0;
  return true;
}

bool WordFlow::take_step(std::span<Channel> channels) {
  if (frame_ == layout_.frames) return false;
  const Step& step = layout_.steps[step_];
  std::span<const int> inputs = layout_.inputs;
  if (step.input != Step::all_inputs) inputs = inputs.subspan(step.input, 1);
  Cycle ready = 0;
  for (const int id : inputs) {
    const std::int64_t needed = position(channels[id], step.needs);
    if (needed > std::ssize(channels[id].written)) return false;
    if (needed > 0) ready = std::max(ready, channels[id].written[needed - 1]);
  }
  const std::optional<Cycle> start = first_tick_from(ready);
  if (!start) return false;

  if (frame_ == 0 && step_ == 0) first_cycle_ = *start;
  tick_ = *start + step.cycles;
  const Cycle last = std::max(tick_ - 1, *start);
  if (step.writes && !layout_.outputs.empty()) exits_.push_back(last + layout_.pipeline_depth);
  for (const int id : inputs)
    releases_.push_back({id, position(channels[id], step.frees), last + channels[id].lag});
  if (++step_ < layout_.steps.size()) return true;
  step_ = 0;
  if (++frame_ % layout_.frames_per_image != 0) return true;
  image_ends_.push_back(tick_ + layout_.pipeline_depth + (stalled_.empty() ? 0 : stalled_.back()));
  tick_ += layout_.closing_ticks;
  return true;
}

// Most flows are blocked most of the time, and stay so until a neighbour moves.
void run_flows(std::span<WordFlow> flows, std::span<Channel> channels) {
  const auto neighbours = neighbours_of(flows, channels.size());
  std::vector<int> is_awake(flows.size(), 1);
  for (bool moved = true; std::exchange(moved, false);) {
    for (std::size_t flow = 0; flow < flows.size(); ++flow) {
      if (is_awake[flow] == 0) continue;
      is_awake[flow] = 0;
      if (!flows[flow].run(channels)) continue;
      moved = true;
      for (const std::size_t other : neighbours[flow]) is_awake[other] = 1;
    }
  }
}

}  // namespace bnnopt
