#include <algorithm>
#include <cmath>
#include <limits>

#include "bnnopt/analysis/cost.hpp"
#include "bnnopt/flow/design.hpp"
#include "bnnopt/ir/verify.hpp"
#include "bnnopt/networks/networks.hpp"
#include "bnnopt/passes/bayesianize.hpp"
#include "bnnopt/passes/fold.hpp"
#include "bnnopt/passes/remove_channels.hpp"
#include "bnnopt/passes/scale.hpp"
#include "support/compare.hpp"
#include "support/data.hpp"
#include "support/models.hpp"
#include "support/refusal.hpp"

namespace bnnopt::test {

namespace {

using Names = std::vector<std::string>;

auto any_seed() { return Catch::Generators::range(Seed{0}, random_model_seeds); }

Numbers logits_of(const Model& model) {
  return interpreted_logits(model.graph, random_images(model.graph.input_shape(), 3));
}

std::vector<int> widths_of(const Model& model) {
  std::vector<int> widths;
  for (const Node& node : model.graph.nodes) {
    if (node.weights() != nullptr) widths.push_back(node.shape.channels);
  }
  return widths;
}

template <class Op>
auto count_of(const Model& model) {
  return std::ranges::count(model.graph.nodes, Op::kind, &Node::kind);
}

// The layers that dropout follows.
Names sites_of(const Model& model) {
  Names sites;
  for (const Node& node : model.graph.nodes) {
    if (node.as<Dropout>() != nullptr) sites.push_back(model.graph[node.inputs[0]].name);
  }
  return sites;
}

std::int64_t counted_macs(const Graph& graph) {
  std::int64_t macs = 0;
  for (const Node& node : graph.nodes) {
    if (node.weights() == nullptr) continue;
    for (int pixel = 0; pixel < node.shape.pixels(); ++pixel) {
      for (const float weight : node.weights()->values()) macs += weight != 0 ? 1 : 0;
    }
  }
  return macs;
}

Model masked(Model model, const Masks& masks) {
  for (NodeId id = 0; id < model.graph.size(); ++id) {
    for (int at = 0; at < std::ssize(masks[id]); ++at) {
      if (masks[id][at] == 0) (*model.graph[id].weights())[at] = 0;
    }
  }
  return model;
}

const Model& resnet() {
  static const Model network = resnet18();
  return network;
}

}  // namespace

TEST_CASE("flop is within 2% of each row of HEART'25's tables", "[passes]") {
  struct Row {
    double prune;
    double scale;
    double dropout;
    int bayes_layers;
    double flop;
  };
  const auto check = [](const Model& network, const std::vector<Row>& rows) {
    for (const Row& row : rows) {
      const Design design{.scale = row.scale,
                          .prune = row.prune,
                          .pruning = Pruning::uniform,
                          .dropout = row.dropout,
                          .bayes_layers = row.bayes_layers};
      CHECK(cost_of(preview(network, design).graph).flop == Approx(row.flop).epsilon(0.02));
    }
  };
  check(lenet5(), {{0.35, 0.95, 0.15, 1, 28.2e6},
                   {0.95, 0.70, 0.05, 3, 1.26e6},
                   {0.65, 0.95, 0.05, 1, 15.2e6},
                   {0.95, 0.60, 0.30, 1, 0.96e6},
                   {0.95, 0.85, 0.05, 1, 1.77e6},
                   {0.95, 0.95, 0.05, 3, 2.17e6}});
  check(resnet(), {{0.85, 0.80, 0.15, 1, 10.6e8},
                   {0.80, 0.60, 0.05, 3, 7.87e8},
                   {0.05, 0.30, 0.40, 2, 9.41e8},
                   {0.95, 0.45, 0.05, 3, 1.07e8},
                   {0.95, 0.60, 0.05, 3, 1.97e8},
                   {0.80, 0.55, 0.05, 3, 6.68e8}});
}

TEST_CASE("cost keeps dense, non-zero and cached work apart", "[passes]") {
  // lenet5's layers take 392000, 1960000, 8000 and 1000 multiply-accumulates.
  const Design design{.prune = 0.5, .pruning = Pruning::uniform, .bayes_layers = 2};
  const Cost cost = cost_of(preview(lenet5(), design).graph, 10);
  CHECK(cost.flop_dense == 20 * 2'361'000);
  CHECK(cost.flop == 10 * 2'361'000);
  CHECK(cost.flop_cached == 2'352'000 + 10 * 9000);
  CHECK(cost.weights == 19'500);
  CHECK(cost.nonzero_weights == 9750);
  CHECK_REFUSED(cost_of(lenet5().graph, 0), "samples is 0");
}

TEST_CASE("the built-in networks have their sizes and take other images", "[passes]") {
  CHECK(cost_of(resnet().graph).weights == 11'164'352);
  CHECK(widths_of(vgg11()) == std::vector{64, 128, 256, 256, 512, 512, 512, 512, 10});
  CHECK(widths_of(vgg19({Shape{28, 28, 1}})).size() == 17);
  CHECK(widths_of(make_network("MLP", {Shape{5, 6, 2}, 3})) == std::vector{256, 128, 3});
  CHECK_REFUSED(lenet5({Shape{8, 8, 1}}), "use larger images");
  CHECK_REFUSED(make_network("lenet"), "lenet5, resnet18");
}

TEST_CASE("the split caches each value that crosses into the stochastic part", "[passes]") {
  GraphBuilder net({1, 1, 4});
  const NodeId trunk = net.dense(GraphBuilder::input(), 4);
  const NodeId early = net.dense(net.dropout(trunk, 0), 3);
  const NodeId branch = net.dropout(net.relu(trunk), 0.5);
  const Graph graph = net.finish({early, net.dense(net.add(branch, trunk), 3)}).graph;
  const Split split = split_at_dropout(graph);
  CHECK(split.stochastic == std::vector{false, false, false, false, false, true, true, true});
  CHECK(split.boundary == std::vector{1, 4});
  CHECK(passes_for(graph, 9) == 5);
  CHECK(cost_of(graph, 9).flop_cached == 2 * (16 + 12 + 5 * 12));
}

TEST_CASE("no value outside the stochastic part depends on the sample", "[passes]") {
  const Graph graph = random_model(GENERATE(any_seed())).graph;
  const Images images = random_images(graph.input_shape(), 8);
  const auto first = interpret(graph, images, {.sample = 0});
  const auto second = interpret(graph, images, {.sample = 1});
  const Split split = split_at_dropout(graph);
  for (NodeId id = 0; id < graph.size(); ++id) {
    CHECK(split.stochastic[id] == (first[id].data != second[id].data));
  }
}

TEST_CASE("scaling rounds widths down and keeps multiples", "[passes]") {
  CHECK(widths_of(scale(lenet5(), {0.29})) == std::vector{5, 5, 29, 10});
  CHECK(widths_of(scale(lenet5(), {0.001})) == std::vector{1, 1, 1, 10});
  std::vector<int> expected;
  for (const int width : {28, 56, 112, 224}) expected.insert(expected.end(), 5, width);
  expected.push_back(10);
  CHECK(widths_of(scale(resnet(), {0.45})) == expected);
  CHECK_REFUSED(scale(lenet5(), {0}), "scale is 0");
  CHECK_REFUSED(scale(lenet5(), {1.5}), "scale is 1.5");
  CHECK_REFUSED(scale(lenet5(), {1, std::numeric_limits<double>::quiet_NaN()}), "depth is nan");
}

TEST_CASE("a convolution that cannot shrink does not hold the others back", "[passes]") {
  GraphBuilder net({4, 4, 3});
  NodeId value = GraphBuilder::input();
  for (const int width : {1, 16, 32}) value = net.conv(value, width, Window::same(3));
  CHECK(widths_of(scale(classifier_on(net, value), {0.5})) == std::vector{1, 8, 16, 5});
}

TEST_CASE("coupled layers shrink once, and lose their weakest channels", "[passes]") {
  GraphBuilder net({4, 4, 3});
  const NodeId stem = net.conv(GraphBuilder::input(), 8, Window::same(3));
  const NodeId sum = net.add(stem, net.conv(stem, 8, Window::same(3), {.groups = 8}));
  Model model = classifier_on(net, net.add(sum, net.conv(sum, 8, Window::same(1))));
  // Only the odd channels carry anything.
  for (Node& node : model.graph.nodes) {
    if (node.as<Conv>() == nullptr) continue;
    for (int filter = 0; filter < 8; filter += 2) {
      std::ranges::fill(node.weights()->row(filter), 0);
      (*node.bias())[filter] = 0;
    }
  }
  const Model half = scale(model, {0.5});
  CHECK(widths_of(half) == std::vector{4, 4, 4, 5});
  CHECK(relative_error(logits_of(half), logits_of(model)) < 1e-12);
}

TEST_CASE("depth scaling removes whole blocks that keep their shape", "[passes]") {
  const Model narrow = scale(resnet(), {0.1});
  CHECK(count_of<Add>(scale(narrow, {1, 0.75})) == 6);
  CHECK(count_of<Conv>(scale(narrow, {1, 0.75})) == 16);
  CHECK(count_of<Add>(scale(narrow, {1, 0.01})) == 3);
  CHECK(scale(lenet5(), {1, 1}) == lenet5());
}

TEST_CASE("any network scales to a smaller one with the same ends", "[passes]") {
  const Model model = random_model(GENERATE(any_seed()));
  std::int64_t weights = cost_of(model.graph).weights;
  for (const double width : {0.8, 0.5, 0.01}) {
    const Model smaller = scale(model, {width});
    CHECK(cost_of(smaller.graph).weights <= weights);
    weights = cost_of(smaller.graph).weights;
    CHECK(logits_of(smaller).size() == logits_of(model).size());
    CHECK(logits_of(scale(model, {width, 0.3})).size() == logits_of(model).size());
  }
}

TEST_CASE("uniform pruning removes each layer's smallest weights", "[passes]") {
  const Model model = random_model(GENERATE(any_seed()));
  const Model pruned = prune(model, {0.29, Pruning::uniform});
  for (NodeId id = 0; id < model.graph.size(); ++id) {
    const Tensor* weights = model.graph[id].weights();
    if (weights == nullptr) continue;
    Numbers sizes;
    for (const float weight : weights->values()) sizes.push_back(std::abs(weight));
    std::ranges::sort(sizes);
    Tensor expected = *weights;
    for (float& weight : expected.values()) {
      if (std::abs(weight) < sizes[sizes.size() * 29 / 100]) weight = 0;
    }
    CHECK(*pruned.graph[id].weights() == expected);
  }
  CHECK(cost_of(pruned.graph, 7).flop == 14 * counted_macs(pruned.graph));
  CHECK(prune(pruned, {0.29, Pruning::uniform}) == pruned);
}

TEST_CASE("cost-aware pruning removes the least saliency per multiply-accumulate", "[passes]") {
  const Seed seed = GENERATE(any_seed());
  const Model model = random_model(seed);
  const Graph& graph = model.graph;
  Random random(seed);
  Saliency saliency(graph.size());
  std::vector<std::tuple<double, NodeId, int>> candidates;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].weights() == nullptr) continue;
    saliency[id].resize(graph[id].weights()->size());
    for (float& value : saliency[id]) value = static_cast<float>(std::exp(5 * random.normal()));
    const float best = std::ranges::max(saliency[id]);
    const auto pixels = static_cast<double>(graph[id].shape.pixels());
    for (int at = 0; at < std::ssize(saliency[id]); ++at) {
      if (saliency[id][at] < best) candidates.emplace_back(saliency[id][at] / pixels, id, at);
    }
  }
  std::ranges::sort(candidates);
  Masks expected = choose_masks(graph, {});
  std::int64_t surplus = counted_macs(graph) * 3 / 4;
  for (const auto& [score, id, at] : candidates) {
    if (surplus <= 0) break;
    expected[id][at] = 0;
    surplus -= graph[id].shape.pixels();
  }
  CHECK(choose_masks(graph, {0.75}, saliency) == expected);

  const Model half = prune(model, {0.5});
  CHECK(prune(half, {0.5}) == half);
  CHECK(counted_macs(prune(half, {0.75}).graph) == Approx(0.25 * counted_macs(graph)).margin(200));
}

TEST_CASE("regrowth brings back the weights in most demand per multiply-accumulate", "[passes]") {
  const Graph graph = scale(lenet5(), {0.2}).graph;
  const Masks masks = choose_masks(graph, {0.9});
  Saliency demand(graph.size());
  Random random(GENERATE(1, 2, 3));
  for (NodeId id = 0; id < graph.size(); ++id) {
    demand[id].resize(masks[id].size());
    std::ranges::generate(demand[id], [&] { return static_cast<float>(random.uniform()); });
  }
  const Masks grown = regrow(graph, masks, 0.7, demand);
  double macs = 0;
  Numbers taken;
  Numbers left;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const auto pixels = static_cast<double>(graph[id].shape.pixels());
    REQUIRE(std::ranges::equal(grown[id], masks[id], std::greater_equal{}));
    for (std::size_t at = 0; at < masks[id].size(); ++at) {
      macs += grown[id][at] * pixels;
      if (masks[id][at] == 0)
        (grown[id][at] == 1 ? taken : left).push_back(demand[id][at] / pixels);
    }
  }
  CHECK(macs == Approx(0.3 * cost_of(graph, 1).flop / 2).margin(28 * 28));
  CHECK(std::ranges::min(taken) >= std::ranges::max(left) * (1 - 1e-6));
}

TEST_CASE("narrowing to a scaled network is scaling", "[passes]") {
  const Model model = random_model(GENERATE(any_seed()));
  const Model scaled = scale(model, {0.5});
  CHECK(narrow(model, scaled.graph) == scaled);
  CHECK(narrow(scaled, model.graph) == scaled);
}

TEST_CASE("pruning channels gives a smaller network that equals the masked one", "[passes]") {
  const Model model = random_model(GENERATE(any_seed()), {.dropout = false});
  const PruneOptions options{0.3, Pruning::channels};
  // Some of the networks have too few channels that are free to go.
  if (const std::string message = refusal([&] { return prune(model, options); });
      !message.empty()) {
    CHECK_THAT(message, ContainsSubstring("without channels"));
    CHECK(10 * counted_macs(scale(model, {0.001}).graph) > 7 * counted_macs(model.graph));
    return;
  }
  const Model sparse = masked(model, choose_masks(model.graph, options));
  const Model shrunk = prune(model, options);
  CHECK(10 * counted_macs(shrunk.graph) <= 7 * counted_macs(model.graph) + 10);
  CHECK(counted_macs(shrunk.graph) == counted_macs(sparse.graph));
  CHECK(cost_of(shrunk.graph).nonzero_weights == cost_of(shrunk.graph).weights);
  CHECK(relative_error(logits_of(shrunk), logits_of(sparse)) < 1e-12);
}

TEST_CASE("pruning without saliency starves no layer", "[passes]") {
  // Equal weights in layers of unequal cost: the ranking alone has to spread the loss.
  const Model sparse = prune(lenet5(), {0.9});
  const Cost cost = cost_of(sparse.graph, 1);
  for (NodeId id = 0; id < sparse.graph.size(); ++id) {
    if (sparse.graph[id].as<Conv>() != nullptr) CHECK(2 * cost.layers[id].macs > cost.flop / 4);
  }
  const Model narrow = prune(scale(resnet(), {0.25}), {0.8, Pruning::channels});
  CHECK(std::ranges::min(widths_of(narrow)) >= 3);
}

TEST_CASE("removing unread channels changes no output", "[passes]") {
  const Model model = random_model(GENERATE(any_seed()), {.dropout = false});
  const Model sparse = prune(model, {0.93, Pruning::uniform});
  CHECK(relative_error(logits_of(remove_unread_channels(sparse)), logits_of(sparse)) < 1e-12);
  CHECK(remove_unread_channels(model) == model);
}

TEST_CASE("a pruning rate out of reach is refused", "[passes]") {
  CHECK_REFUSED(prune(lenet5(), {1}), "prune is 1");
  CHECK_REFUSED(prune(lenet5(), {NAN}), "prune is nan");
  CHECK_REFUSED(prune(lenet5(), {-0.1}), "prune is -0.1");
  CHECK_REFUSED(prune(lenet5(), {0.9999}), "without weights");
  CHECK_REFUSED(prune(lenet5(), {0.995, Pruning::channels}), "without channels");
}

TEST_CASE("dropout goes to the papers' sites", "[passes]") {
  CHECK(sites_of(bayesianize(lenet5(), {0.1, 1})) == Names{"relu3"});
  CHECK(sites_of(bayesianize(lenet5(), {0.1, 2})) == Names{"flatten1", "relu3"});
  CHECK(sites_of(bayesianize(lenet5(), {0.1, 3})) == Names{"pool1", "flatten1", "relu3"});
  CHECK_REFUSED(bayesianize(lenet5(), {0.1, 4}), "has 3 dropout sites");
  CHECK_REFUSED(bayesianize(lenet5(), {1, 1}), "dropout is 1");
  CHECK_REFUSED(bayesianize(lenet5(), {NAN, 1}), "dropout is nan");

  // Block n ends in ReLU 2n + 1.
  const Model narrow = scale(resnet(), {0.1});
  CHECK(sites_of(bayesianize(narrow, {0.1, 3, MaskUnit::element})) ==
        Names{"relu13", "relu15", "relu17"});
  CHECK(sites_of(bayesianize(narrow, {0.1, 3})) == Names{"relu13", "relu15", "pool1"});
}

TEST_CASE("dropout replaces what a network had, and reaches every exit", "[passes]") {
  const Model model = random_model(GENERATE(any_seed()));
  const Model plain = bayesianize(model, {0.1, 0});
  CHECK(count_of<Dropout>(plain) == 0);
  for (int layers = 1; layers <= count_dropout_sites(model.graph); ++layers) {
    const Model once = bayesianize(model, {0.1, layers});
    CHECK(count_of<Dropout>(once) >= layers);
    CHECK(count_of<Dropout>(once) <= layers * model.graph.exits());
    CHECK(bayesianize(once, {0.1, layers}) == once);
    CHECK(logits_of(bayesianize(model, {0, layers})) == logits_of(plain));
    for (const NodeId exit : once.graph.outputs)
      CHECK(split_at_dropout(once.graph).stochastic[exit]);
  }
}

TEST_CASE("a design changes only what it names", "[passes]") {
  const Model usual = before_training(lenet5(), {});
  CHECK(usual == bayesianize(lenet5(), {0.05, 1}));
  const Model three = before_training(usual, {.bayes_layers = 3, .mask_unit = MaskUnit::element});
  CHECK(before_training(three, {}) == three);
  CHECK(before_training(three, {.dropout = 0.3}) ==
        bayesianize(lenet5(), {0.3, 3, MaskUnit::element}));
  CHECK_REFUSED(before_training(three, {.dropout = 2}), "is 2; use at least 0 and less than 1");
}

TEST_CASE("a new dropout rate leaves a network's own dropout where it is", "[passes]") {
  const Model model = random_model(GENERATE(any_seed()));
  const Model changed = before_training(model, {.dropout = 0.4});
  CHECK(sites_of(changed) == sites_of(before_training(model, {})));
  if (count_of<Dropout>(model) > 0) CHECK(sites_of(changed) == sites_of(model));
  for (const Node& node : changed.graph.nodes) {
    if (const auto* dropout = node.as<Dropout>()) CHECK(dropout->rate == 0.4);
  }
}

TEST_CASE("folding keeps predictions and pruned weights", "[passes]") {
  Model model = prune(random_model(GENERATE(any_seed())), {0.5, Pruning::uniform});
  const Model folded = fold_batch_norm(model);
  CHECK(relative_error(logits_of(folded), logits_of(model)) < 1e-5);
  CHECK(cost_of(folded.graph).flop == cost_of(model.graph).flop);

  // An exit that is no layer of its own, too.
  model.graph.outputs.back() =
      model.graph.add("last", Activation{Function::tanh}, {model.graph.outputs.back()});
  model.temperature = 2.5;
  Numbers expected = logits_of(model);
  for (double& logit : expected) logit /= 2.5;
  CHECK(fold_temperature(model).temperature == 1);
  CHECK(relative_error(logits_of(fold_temperature(model)), expected) < 1e-5);
}

TEST_CASE("batch norm folds unless something else reads its layer", "[passes]") {
  CHECK(count_of<BatchNorm>(fold_batch_norm(scale(resnet(), {0.1}))) == 0);
  GraphBuilder net({3, 3, 2});
  const NodeId conv = net.conv(GraphBuilder::input(), 4, Window::same(3));
  const Model shared = classifier_on(net, net.add(net.batch_norm(conv), conv));
  CHECK(fold_batch_norm(shared) == shared);
}

}  // namespace bnnopt::test
