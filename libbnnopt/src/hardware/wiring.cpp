#include "hardware/wiring.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "bnnopt/hardware/head.hpp"

namespace bnnopt {

namespace {

// Works from the output back to the input, so that all readers of a value are known by the time
// that its writer is made.
class Wiring {
 public:
  explicit Wiring(Plan& plan) : plan_(plan), network_(plan.network) {}

  void run() {
    Stage mean{.kind = StageKind::mean, .layer = network_.outputs.back()};
    for (int i = 0; i < plan_.samples_per_round(); ++i)
      mean.inputs.push_back(add_stream({.type = head::probability, .words = network_.classes()}));
    plan_.stages.push_back(mean);
    for (int engine = plan_.engines - 1; engine >= 0; --engine) {
      for (int exit = network_.exits() - 1; exit >= 0; --exit) {
        const int logits = network_.outputs[exit];
        plan_.stages.push_back({StageKind::softmax,
                                logits,
                                engine,
                                {read(logits, engine)},
                                {mean.inputs[engine * network_.exits() + exit]}});
      }
      write_all(engine);
    }
    write_all(Stage::shared);
    std::ranges::reverse(plan_.stages);
  }

 private:
  int add_stream(const Stream& stream) {
    plan_.streams.push_back(stream);
    return static_cast<int>(plan_.streams.size()) - 1;
  }

  int stream_of(int id) {
    const fixed::Layer& layer = network_.layers[id];
    const int pack = plan_.mappings[id].pack;
    return add_stream({layer.type, pack, static_cast<int>(layer.shape.size() / pack)});
  }

  int read(int id, int engine) {
    // A value streams in the order of its flattened form, so flattening takes no stage.
    while (network_.layers[id].as<Flatten>() != nullptr) id = network_.layers[id].inputs[0];
    return unwritten_[{id, engine}].emplace_back(stream_of(id));
  }

  void write_all(int engine) {
    for (int id = network_.size() - 1; id >= 0; --id) {
      std::vector<int> outputs = unwritten_[{id, engine}];
      if (outputs.empty()) continue;
      if (outputs.size() > 1) {
        std::ranges::reverse(outputs);
        plan_.stages.push_back({StageKind::fork, id, engine, {stream_of(id)}, outputs});
        outputs = plan_.stages.back().inputs;
      }
      Stage stage{.layer = id, .engine = engine, .outputs = outputs};
      if (engine != Stage::shared && !network_.layers[id].stochastic) {
        stage.kind = StageKind::cache;
        stage.inputs = {read(id, Stage::shared)};
      } else {
        for (const int input : network_.layers[id].inputs)
          stage.inputs.push_back(read(input, engine));
      }
      plan_.stages.push_back(std::move(stage));
    }
  }

  Plan& plan_;
  const fixed::Network& network_;
  // The streams that wait for each layer's value in each engine.
  std::map<std::pair<int, int>, std::vector<int>> unwritten_;
};

}  // namespace

void wire(Plan& plan) {
  plan.stages.clear();
  plan.streams.clear();
  Wiring(plan).run();
}

}  // namespace bnnopt
