#include "hardware/timing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "bnnopt/base/error.hpp"
#include "hardware/costs.hpp"
#include "hardware/steps.hpp"

namespace bnnopt {

namespace {

using Cycle = std::int64_t;

// From the start of a step until it has read its line buffer.
constexpr int reading_cycles = 2;

// Later rounds repeat the earlier ones, so they are extrapolated.
int simulated_rounds(const Plan& plan) { return std::min(plan.rounds(), 16); }

// What those add to `simulated`, which is `cycles_for` the simulated rounds.
Cycle later_rounds(const Plan& plan, Cycle simulated, auto&& cycles_for) {
  const int rounds = simulated_rounds(plan);
  if (rounds == plan.rounds()) return 0;
  return (simulated - cycles_for(rounds / 2)) * (plan.rounds() - rounds) / (rounds / 2);
}

// A stage with a window fills its line buffer ahead of need, but only while its output has room.
// So the first way gives its timing, and the second the least that it is sure to take in.
enum class Loading { ahead, on_demand };

// A FIFO or a line buffer.
struct Channel {
  std::int64_t depth;
  std::int64_t frame_words;
  // From a word's last use until its place is free.
  int lag = 0;
  // When each word can be read, and when its place can be written again.
  std::vector<Cycle> written;
  std::vector<Cycle> freed;
};

struct Process {
  const Stage* stage;
  std::vector<int> inputs;
  std::vector<int> outputs;
  int frames;
  int pipeline_depth;
  std::vector<Step> steps;
  // A cache makes several frames of each that it reads.
  int frames_per_input = 1;
  int closing_cycles = 0;

  int frame = 0;
  std::size_t next = 0;
  Cycle clock = 0;
  Cycle first_cycle = 0;

  // Where in `input` the word `word` of this frame lies.
  [[nodiscard]] std::int64_t position(const Channel& input, int word) const {
    if (frames_per_input == 1) return frame * input.frame_words + word;
    return frame / frames_per_input * input.frame_words +
           (frame % frames_per_input == 0 ? word : input.frame_words);
  }
};

class Pipeline {
 public:
  Pipeline(const Plan& plan, int rounds, Loading loading = Loading::ahead, int images = 1)
      : plan_(plan), rounds_(rounds), channels_(plan.streams.size()) {
    for (const Stage& stage : plan.stages) {
      for (const int id : stage.outputs)
        channels_[id] = {plan.streams[id].depth, plan.streams[id].words};
      const bool runs_once = stage.engine == Stage::shared && stage.kind != StageKind::mean;
      add(stage, runs_once ? images : images * rounds, loading);
    }
  }

  Channel& channel(int stream) { return channels_[stream]; }
  // When each image's last result has left.
  [[nodiscard]] const std::vector<Cycle>& results() const { return results_; }

  Timeline run() {
    for (bool moved = true; moved;) {
      moved = false;
      for (Process& process : processes_) {
        while (process.frame < process.frames && advance(process)) moved = true;
      }
    }
    Timeline timeline{.stages = std::vector<Timeline::Span>(plan_.stages.size())};
    for (const Process& process : processes_) {
      // A stage's arithmetic comes after its loading, and takes its place.
      timeline.stages[process.stage - plan_.stages.data()] = {
          process.first_cycle, process.clock + process.pipeline_depth};
      if (process.frame == process.frames) continue;
      throw Error(fmt::format("the pipeline deadlocks behind layer '{}'; a FIFO is too shallow",
                              plan_.network.layers[process.stage->layer].name));
    }
    timeline.latency = timeline.stages.back().last = results_.front();
    return timeline;
  }

 private:
  void add(const Stage& stage, int frames, Loading loading) {
    const fixed::Layer& layer = plan_.network.layers[stage.layer];
    const StageCost cost = stage_cost(plan_, stage);
    const int words =
        plan_.streams[stage.inputs.empty() ? stage.outputs[0] : stage.inputs[0]].words;
    Process process{&stage, stage.inputs,        stage.outputs,
                    frames, cost.pipeline_depth, word_by_word(words)};
    process.closing_cycles = cost.closing_cycles;
    if (stage.kind == StageKind::softmax) {
      for (Step& step : process.steps) step.writes = false;
      process.steps.push_back(
          {words, words, static_cast<int>(cost.busy_cycles) - 2 * words, false});
      process.steps.insert(process.steps.end(), words, {words, words});
    } else if (stage.kind != StageKind::layer) {
      if (stage.kind == StageKind::cache) process.frames_per_input = rounds_;
    } else if (plan_.mappings[stage.layer].is_tiled) {
      process.steps = tile_steps(plan_, stage);
    } else if (layer.window() != nullptr && loading == Loading::on_demand) {
      process.steps = with_loads(window_steps(plan_, stage), words);
    } else if (layer.window() != nullptr) {
      // Filling the line buffer goes on beside the arithmetic.
      process.inputs = {static_cast<int>(channels_.size())};
      channels_.push_back({plan_.mappings[stage.layer].buffer_words, words, reading_cycles});
      processes_.push_back({&stage, stage.inputs, process.inputs, frames, 0, word_by_word(words)});
      process.steps = window_steps(plan_, stage);
    } else if (layer.as<Concat>() != nullptr) {
      process.steps = concat_steps(plan_, stage);
    }
    processes_.push_back(std::move(process));
  }

  // Takes the next step, unless it has to wait for something that has not happened yet.
  bool advance(Process& process) {
    const Step& step = process.steps[process.next];
    std::span<const int> inputs = process.inputs;
    if (step.input != Step::all_inputs) inputs = inputs.subspan(step.input, 1);
    const std::span<const int> outputs(process.outputs.data(),
                                       step.writes ? process.outputs.size() : 0);
    Cycle start = process.clock;
    for (const int id : inputs) {
      const Channel& input = channels_[id];
      const std::int64_t needed = process.position(input, step.needs);
      if (needed > std::ssize(input.written)) return false;
      if (needed > 0) start = std::max(start, input.written[needed - 1]);
    }
    Cycle end = start + step.cycles;
    for (const int id : outputs) {
      const Channel& output = channels_[id];
      const std::int64_t place = std::ssize(output.written) - output.depth;
      if (place >= std::ssize(output.freed)) return false;
      if (place >= 0) end = std::max(end, output.freed[place] + 1 - process.pipeline_depth);
    }

    for (const int id : outputs) channels_[id].written.push_back(end + process.pipeline_depth);
    for (const int id : inputs) {
      Channel& input = channels_[id];
      input.freed.resize(process.position(input, step.frees), end + input.lag);
    }
    if (process.frame == 0 && process.next == 0) process.first_cycle = start;
    process.clock = end;
    if (++process.next == process.steps.size()) end_frame(process);
    return true;
  }

  void end_frame(Process& process) {
    process.next = 0;
    if (++process.frame % rounds_ != 0 || process.stage->kind != StageKind::mean) return;
    results_.push_back(process.clock + process.pipeline_depth);
    process.clock += process.closing_cycles;
  }

  const Plan& plan_;
  int rounds_;
  std::vector<Cycle> results_;
  std::vector<Channel> channels_;
  std::vector<Process> processes_;
};

int high_water(const Channel& channel) {
  std::size_t most = Stream::min_depth;
  for (std::size_t word = 0, freed = 0; word < channel.written.size(); ++word) {
    while (freed < word && channel.freed[freed] < channel.written[word]) ++freed;
    most = std::max(most, word + 1 - freed);
  }
  return static_cast<int>(most);
}

}  // namespace

void require_no_deadlock(const Plan& plan) {
  Pipeline(plan, simulated_rounds(plan), Loading::on_demand).run();
}

Timeline timeline_of(const Plan& plan) {
  Timeline timeline = Pipeline(plan, simulated_rounds(plan)).run();
  const Cycle rest = later_rounds(plan, timeline.latency,
                                  [&](int rounds) { return Pipeline(plan, rounds).run().latency; });
  timeline.latency += rest;
  for (std::size_t id = 0; id < plan.stages.size(); ++id) {
    if (plan.frames_of(plan.stages[id]) > 1) timeline.stages[id].last += rest;
  }
  return timeline;
}

std::int64_t interval_of(const Plan& plan) {
  const auto interval_for = [&](int rounds) {
    Pipeline pipeline(plan, rounds, Loading::ahead, 4);
    pipeline.run();
    return pipeline.results()[3] - pipeline.results()[2];
  };
  const Cycle simulated = interval_for(simulated_rounds(plan));
  return simulated + later_rounds(plan, simulated, interval_for);
}

// Each cycle of waiting stages passes through a stage where branches meet. With no bound on those
// FIFOs nothing can deadlock, and bounding them at their high water changes no word's timing. A
// round needs nothing of the next, so the depths are safe for any number of samples.
void size_fifos(Plan& plan) {
  constexpr int unbounded = std::numeric_limits<int>::max();
  std::map<int, int> limits;
  for (const Stage& stage : plan.stages) {
    const fixed::Layer& layer = plan.network.layers[stage.layer];
    // It makes a row in a burst, and then nothing. One FIFO is cheaper than a longer line buffer in
    // each lane of its reader.
    if (stage.kind == StageKind::layer && layer.window() != nullptr &&
        layer.window()->y.stride > 1) {
      const int row = plan.streams[stage.outputs[0]].words / layer.shape.height;
      limits[stage.outputs[0]] = std::max(row, Stream::min_depth);
    }
    for (const int id : stage.inputs) {
      if (stage.inputs.size() > 1) limits[id] = unbounded;
    }
  }
  for (const Loading loading : {Loading::ahead, Loading::on_demand}) {
    if (limits.empty()) return;
    Pipeline pipeline(plan, simulated_rounds(plan), loading);
    for (const auto& [id, limit] : limits) pipeline.channel(id).depth = limit;
    pipeline.run();
    for (const auto& [id, limit] : limits) {
      const int needed = std::min(limit, high_water(pipeline.channel(id)));
      plan.streams[id].depth = std::max(plan.streams[id].depth, needed);
    }
    std::erase_if(limits, [](const auto& entry) { return entry.second != unbounded; });
  }
}

}  // namespace bnnopt
