#include "hardware/timing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "bnnopt/base/error.hpp"
#include "hardware/costs.hpp"
#include "hardware/word_flow.hpp"

namespace bnnopt {

namespace {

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

// The first way gives a stage's timing. In the second it has no pipeline, and fills its line buffer
// only when it must, which is the least that it is sure to take in.
enum class Loading { ahead, on_demand };

class Pipeline {
 public:
  Pipeline(const Plan& plan, int rounds, Loading loading = Loading::ahead, int images = 1)
      : plan_(plan), channels_(plan.streams.size()) {
    for (const Stage& stage : plan.stages) {
      for (const int id : stage.outputs)
        channels_[id] = {plan.streams[id].depth, plan.streams[id].words};
      add(stage, rounds, images, loading);
    }
  }

  Channel& channel(int stream) { return channels_[stream]; }
  // When each image's last result has left.
  [[nodiscard]] const std::vector<Cycle>& results() const { return flows_.back().image_ends(); }

  Timeline run() {
    run_flows(flows_, channels_);
    Timeline timeline;
    for (const Stage& stage : plan_.stages) {
      const WordFlow& flow = flows_[flow_of_stage_[timeline.stages.size()]];
      if (!flow.is_done()) {
        throw Error(fmt::format("the pipeline deadlocks behind layer '{}'; a FIFO is too shallow",
                                plan_.network.layers[stage.layer].name));
      }
      timeline.stages.push_back({flow.first_cycle(), flow.image_ends().front()});
    }
    timeline.latency = results().front();
    return timeline;
  }

 private:
  void add(const Stage& stage, int rounds, int images, Loading loading) {
    const fixed::Layer& layer = plan_.network.layers[stage.layer];
    const StageCost cost = stage_cost(plan_, stage);
    const int words =
        plan_.streams[stage.inputs.empty() ? stage.outputs[0] : stage.inputs[0]].words;
    const int frames = std::min(plan_.frames_of(stage), rounds);
    WordFlow::Layout flow{.inputs = stage.inputs,
                          .outputs = stage.outputs,
                          .steps = word_by_word(words),
                          .frames = images * frames,
                          .pipeline_depth = loading == Loading::ahead ? cost.pipeline_depth : 0,
                          .frames_per_image = frames,
                          .closing_ticks = cost.closing_cycles};
    if (stage.kind == StageKind::softmax) {
      for (Step& step : flow.steps) step.writes = false;
      flow.steps.push_back({words, words, static_cast<int>(cost.busy_cycles) - 2 * words, false});
      flow.steps.insert(flow.steps.end(), words, {words, words});
    } else if (stage.kind != StageKind::layer) {
      if (stage.kind == StageKind::cache) flow.frames_per_input = rounds;
    } else if (plan_.mappings[stage.layer].is_tiled) {
      flow.steps = tile_steps(plan_, stage);
    } else if (layer.window() != nullptr && loading == Loading::on_demand) {
      flow.steps = with_loads(window_steps(plan_, stage), words);
    } else if (layer.window() != nullptr) {
      // Filling the line buffer goes on beside the arithmetic.
      flow.inputs = {static_cast<int>(channels_.size())};
      channels_.push_back({plan_.mappings[stage.layer].buffer_words, words, reading_cycles});
      flows_.emplace_back(
          WordFlow::Layout{stage.inputs, flow.inputs, flow.steps, flow.frames, 0, 1, frames});
      flow.steps = window_steps(plan_, stage);
    } else if (layer.as<Concat>() != nullptr) {
      flow.steps = concat_steps(plan_, stage);
    }
    flow_of_stage_.push_back(flows_.size());
    flows_.emplace_back(std::move(flow));
  }

  const Plan& plan_;
  std::vector<Channel> channels_;
  std::vector<WordFlow> flows_;
  std::vector<std::size_t> flow_of_stage_;
};

// For a plan whose simulated rounds take `latency`.
Cycle later_latency(const Plan& plan, Cycle latency) {
  return later_rounds(plan, latency,
                      [&](int rounds) { return Pipeline(plan, rounds).run().latency; });
}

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
  const Cycle rest = later_latency(plan, timeline.latency);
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
std::int64_t size_fifos(Plan& plan) {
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
  const auto deepen = [&](Loading loading) {
    Pipeline pipeline(plan, simulated_rounds(plan), loading);
    for (const auto& [id, limit] : limits) pipeline.channel(id).depth = limit;
    const Cycle latency = pipeline.run().latency;
    for (const auto& [id, limit] : limits) {
      const int needed = std::min(limit, high_water(pipeline.channel(id)));
      plan.streams[id].depth = std::max(plan.streams[id].depth, needed);
    }
    return latency;
  };
  const Cycle latency = deepen(Loading::ahead);
  std::erase_if(limits, [](const auto& entry) { return entry.second != unbounded; });
  if (!limits.empty()) deepen(Loading::on_demand);
  return latency + later_latency(plan, latency);
}

}  // namespace bnnopt
