#include "hardware/word_flow.hpp"

#include <algorithm>

namespace bnnopt {

bool WordFlow::run(std::span<Channel> channels) {
  bool moved = false;
  while (write_word(channels) || release_words(channels) || take_step(channels)) moved = true;
  return moved;
}

// The words in the pipeline are the last few.
std::size_t WordFlow::exits_up_to(Cycle tick) const {
  std::size_t count = exits_.size();
  while (count > 0 && exits_[count - 1] > tick) --count;
  return count;
}

// Nothing while a word ahead of that tick waits for room.
std::optional<Cycle> WordFlow::cycle_of(Cycle tick) const {
  const std::size_t count = exits_up_to(tick);
  if (count > stalled_.size()) return {};
  return tick + (count == 0 ? 0 : stalled_[count - 1]);
}

std::optional<Cycle> WordFlow::first_tick_from(Cycle cycle) const {
  for (Cycle tick = tick_; const auto reached = cycle_of(tick);) {
    if (*reached >= cycle) return tick;
    const std::size_t next = exits_up_to(tick);
    tick += cycle - *reached;
    if (next < exits_.size()) tick = std::min(tick, exits_[next]);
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
  const auto [channel, words, tick] = releases_.front();
  const std::optional<Cycle> cycle = cycle_of(tick);
  if (!cycle) return false;
  channels[channel].freed.resize(words, *cycle + 1);
  releases_.pop_front();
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

}  // namespace bnnopt
