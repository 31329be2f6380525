#include "bnnopt/analysis/cost.hpp"
#include "bnnopt/flow/design.hpp"
#include "bnnopt/flow/load.hpp"
#include "command.hpp"
#include "exit_text.hpp"
#include "json.hpp"
#include "shared_options.hpp"
#include "text.hpp"

namespace bnnopt::cli {

namespace {

std::string layer_table(const Graph& graph, const Cost& cost) {
  std::vector<Row> rows{{"layer", "kind", "output", "weights", "non-zero", "MACs", "runs"}};
  for (NodeId id = 0; id < graph.size(); ++id) {
    const LayerCost& layer = cost.layers[id];
    const auto count = [&](std::int64_t number) {
      return layer.weights > 0 ? grouped(number) : "";
    };
    rows.push_back({graph[id].name, std::string(graph[id].kind()), to_string(graph[id].shape),
                    count(layer.weights), count(layer.nonzero_weights), count(layer.macs),
                    layer.stochastic ? "per sample" : "once"});
  }
  return titled_table("<<>>>><", rows);
}

std::string totals(const Cost& cost, int samples) {
  std::vector<Row> rows = flop_rows(cost.flop, cost.flop_cached, samples);
  rows.push_back({"FLOP dense", grouped(cost.flop_dense), "as if nothing were pruned"});
  rows.push_back(
      {"non-zero weights", grouped(cost.nonzero_weights), "of " + grouped(cost.weights)});
  return table("<><", rows);
}

class Inspect : public Command {
 public:
  Syntax syntax() override {
    return {{"inspect", "Show a design's layers and cost", "lenet5 --scale 0.5 --prune 0.9"},
            {{"Input",
              {network_argument(network_), data_option(data_), label_column_option(label_column_),
               samples_option(samples_)}},
             design_options(design_),
             {"Taken for the sake of shared scripts and config files; they change no cost",
              {seed_option(seed_), threads_option(threads_)}}}};
  }

  ExitCode run(Context& context) override {
    Model model = load(context);
    // A trained model is shown as it is, unless a design is asked for.
    if (!model.trained || design_ != Design()) model = preview(std::move(model), design_);
    const Cost cost = cost_of(model.graph, samples_);
    context.print(context.json() ? inspect_json(model.graph, cost, samples_)
                                 : layer_table(model.graph, cost) + '\n' + totals(cost, samples_) +
                                       exit_costs_text(model.graph, cost, samples_));
    return ExitCode::success;
  }

 private:
  // Loading the plugins takes longer than all else here.
  Model load(Context& context) const {
    if (!is_built_in(network_)) return open_network(context.registry(), network_).model;
    if (data_.empty()) return load_network(network_);
    return load_network(network_,
                        load_data(context.registry(), data_, {.label_column = label_column_}));
  }

  std::string network_;
  std::string data_;
  std::string label_column_;
  Design design_;
  int samples_ = default_samples;
  Seed seed_ = 0;
  int threads_ = 0;
};

}  // namespace

std::unique_ptr<Command> make_inspect() { return std::make_unique<Inspect>(); }

}  // namespace bnnopt::cli
