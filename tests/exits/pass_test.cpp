// Where exits go, what they are made of, and what they cost.

#include <algorithm>

#include "bnnopt/analysis/cost.hpp"
#include "bnnopt/analysis/exit_points.hpp"
#include "bnnopt/base/names.hpp"
#include "bnnopt/flow/design.hpp"
#include "bnnopt/ir/topology.hpp"
#include "bnnopt/networks/networks.hpp"
#include "bnnopt/passes/add_exits.hpp"
#include "bnnopt/passes/scale.hpp"
#include "support/compare.hpp"
#include "support/data.hpp"
#include "support/models.hpp"
#include "support/refusal.hpp"

namespace bnnopt::test {
namespace {

using Strings = std::vector<std::string>;

Strings branches_of(const Graph& graph) {
  Strings names;
  for (int exit = 0; exit + 1 < graph.exits(); ++exit)
    names.push_back(graph[branch_point(graph, graph.outputs[exit])].name);
  return names;
}

// The kind and the shape of each layer that only `exit` needs.
Strings head_of(const Graph& graph, int exit) {
  const std::vector<bool> needed = upstream_of(graph, {graph.outputs[exit]});
  const std::vector<bool> in_backbone = upstream_of(graph, {graph.outputs.back()});
  Strings layers;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (needed[id] && !in_backbone[id] && graph[id].as<Activation>() == nullptr)
      layers.push_back(std::string(graph[id].kind()) + " " + to_string(graph[id].shape));
  }
  return layers;
}

Graph only_exit(Graph graph, int exit) {
  graph.outputs = {graph.outputs[exit]};
  return tidy(std::move(graph));
}

TEST_CASE("the built-in networks get the papers' exits") {
  const Graph lenet = before_training(lenet5(), {.exits = 2}).graph;
  CHECK(branches_of(lenet) == Strings{"pool1"});
  CHECK(head_of(lenet, 0) == Strings{"conv 2x2x20", "flatten 1x1x80", "dense 1x1x100",
                                     "dropout 1x1x100", "dense 1x1x10"});
  CHECK(cost_of(lenet).weights == 19'500 + 10'000 + 8000 + 1000);

  const Model narrow = scale(resnet18(), {0.25});
  const Graph resnet = before_training(narrow, {.exits = 4}).graph;
  CHECK(branches_of(resnet) == Strings{"relu5", "relu9", "relu13"});
  CHECK(head_of(resnet, 1) == Strings{"conv 8x8x64", "batch-norm 8x8x64", "conv 4x4x128",
                                      "batch-norm 4x4x128", "pool 1x1x128", "dropout 1x1x128",
                                      "dense 1x1x10"});
  const auto flop_against_one_exit = [&](double width) {
    return static_cast<double>(cost_of(add_exits(narrow, {4, {}, width}).graph).flop) /
           static_cast<double>(cost_of(narrow.graph).flop);
  };
  CHECK(flop_against_one_exit(1) == Approx(1.2).margin(0.01));
  CHECK(flop_against_one_exit(0.5) == Approx(1.075).margin(0.01));
  CHECK(branches_of(add_exits(narrow, {2}).graph) == Strings{"relu9"});

  const Model vgg = scale(vgg11(), {0.125});
  CHECK(count_stages(vgg.graph) == 5);
  CHECK(branches_of(add_exits(vgg, {5}).graph) == Strings{"pool1", "pool2", "pool3", "pool4"});
  CHECK(head_of(add_exits(mlp(), {2}).graph, 0) == Strings{"dense 1x1x128", "dense 1x1x10"});
}

TEST_CASE("exits go where the user says") {
  const Model named = add_exits(lenet5(), {.after = {"flatten1", "relu1"}});
  CHECK(branches_of(named.graph) == Strings{"relu1", "pool2"});
  CHECK(add_exits(named, {.after = {"relu1", "pool2"}}) == named);

  const Model resnet = scale(resnet18(), {0.05});
  CHECK_REFUSED(add_exits(resnet, {.after = {"conv2"}}), "name one such as relu1, relu3");
  for (const char* name : {"input", "dense2", "nowhere"})
    CHECK_REFUSED(add_exits(lenet5(), {.after = {name}}), "no inner layer");
  CHECK_REFUSED(add_exits(lenet5(), {.after = {"pool2", "flatten1"}}), "twice");
  CHECK_REFUSED(add_exits(lenet5(), {5}), "exits is 5, but the network has room for 4");
  CHECK_REFUSED(add_exits(lenet5(), {0}), "exits is 0");
  CHECK_REFUSED(add_exits(lenet5(), {.width = 0}), "exit-width is 0");
  CHECK_REFUSED(reshape(lenet5(), {.exits = 3, .exit_after = {"pool1"}}), "make 2");
  CHECK_REFUSED(reshape(lenet5(), {.exit_width = 0.5}), "give exits or exit-after");
  CHECK_REFUSED(before_training(lenet5(), {.exit_threshold = 0.9}), "has one exit");
  CHECK_REFUSED(before_training(lenet5(), {.exits = 2, .exit_threshold = 90}), "from 0 to 1");
}

TEST_CASE("any network takes any number of exits, and keeps what it had") {
  for (Seed seed = 0; seed < random_model_seeds; ++seed) {
    const Model model = random_model(seed);
    const Graph backbone = only_exit(model.graph, model.graph.exits() - 1);
    const auto most = static_cast<int>(exit_points(backbone).size()) + 1;
    for (int exits = 1; exits <= most; ++exits) {
      CAPTURE(seed, exits);
      const Model more = add_exits(model, {exits, {}, 0.7});
      REQUIRE(more.graph.exits() == exits);
      CHECK(only_exit(more.graph, exits - 1) == backbone);
      CHECK(add_exits(more, {1}).graph == backbone);
      // New or not, each exit has dropout behind it.
      const Graph bayesian = before_training(model, {.exits = exits}).graph;
      const Split split = split_at_dropout(bayesian);
      if (exits == model.graph.exits()) continue;
      for (const NodeId exit : bayesian.outputs) CHECK(split.stochastic[exit]);
    }
  }
}

TEST_CASE("fewer exits are among more, and keep their weights") {
  Model five = with_random_tensors(add_exits(scale(vgg11(), {0.05}), {5}), 1);
  five.exit_policy = {0.9};
  CHECK(add_exits(five, {5}) == five);
  const Model three = add_exits(five, {3});
  CHECK(three.exit_policy == ExitPolicy{});
  CHECK(branches_of(three.graph) == branches_of(add_exits(scale(vgg11(), {0.05}), {3}).graph));
  for (const Node& node : three.graph.nodes)
    CHECK(std::ranges::find(five.graph.nodes, node.name, &Node::name)->op == node.op);
}

TEST_CASE("however it is pruned, each exit still depends on the image") {
  const Pruning pruning = GENERATE(Pruning::cost_aware, Pruning::uniform, Pruning::channels);
  const Design design{.scale = 0.5,
                      .depth = GENERATE(0.1, 1.0),
                      .prune = pruning == Pruning::channels ? 0.8 : 0.99,
                      .pruning = pruning,
                      .bayes_layers = 0};
  CAPTURE(design.depth, name_of(pruning));
  const Model network = add_exits(scale(resnet18({Shape{32, 32, 3}, 4}), {0.125}), {4});
  Graph graph = preview(with_random_tensors(network, 1), design).graph;
  REQUIRE(graph.exits() == 4);
  // With positive weights and no biases, any path carries a positive image.
  for (Node& node : graph.nodes) {
    if (auto* norm = node.as<BatchNorm>()) *norm = BatchNorm::identity(node.shape.channels);
    if (node.weights() == nullptr) continue;
    for (float& weight : node.weights()->values()) weight = std::abs(weight);
    std::ranges::fill(node.bias()->values(), 0);
  }
  const Images white{graph.input_shape(), 1,
                     [](int, std::span<float> values) { std::ranges::fill(values, 1); }};
  const std::vector<Values> values = interpret(graph, white, {});
  for (const NodeId exit : graph.outputs) CHECK(std::ranges::max(values[exit].data) > 0);
}

TEST_CASE("the cost of exits is that of DAC'23's equations") {
  const Graph graph = before_training(lenet5(), {.exits = 2}).graph;
  constexpr std::int64_t conv1 = 28 * 28 * 500;
  constexpr std::int64_t conv2 = 14 * 14 * 10'000;
  constexpr std::int64_t head_conv = 2 * 2 * 10'000;
  constexpr std::int64_t hidden = 8000;
  constexpr std::int64_t last = 1000;

  // Nine samples take five passes.
  const Cost cost = cost_of(graph, 9);
  CHECK(cost.exits[0].flop_cached == 2 * (conv1 + head_conv + hidden + 5 * last));
  CHECK(cost.flop_cached == cost.exits[0].flop_cached + 2 * (conv2 + hidden + 5 * last));
  CHECK(cost.mean(std::vector{0.75, 0.25}).flop_cached ==
        (3 * cost.exits[0].flop_cached + cost.flop_cached) / 4);

  const SamplingCost sampling = sampling_cost_of(graph, 10);
  CHECK(sampling.main == 2 * (conv1 + conv2 + hidden));
  CHECK(sampling.exits == 2 * (head_conv + hidden + 2 * last));
  CHECK(sampling.single_exit == cost_of(graph, 10).flop);
  CHECK(sampling.multi_exit == sampling.main + 5 * sampling.exits);
  const double alpha = static_cast<double>(sampling.exits) / static_cast<double>(sampling.main);
  CHECK(sampling.reduction() == Approx((1 + alpha) / (1.0 / 10 + alpha / 2)));
  CHECK(sampling.single_exit_cached == cost_of(before_training(lenet5(), {}).graph).flop_cached);
}

}  // namespace
}  // namespace bnnopt::test
