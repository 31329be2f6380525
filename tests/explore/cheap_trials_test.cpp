#include <algorithm>
#include <cmath>

#include "bnnopt/analysis/cost.hpp"
#include "bnnopt/hardware/forecast.hpp"
#include "bnnopt/ir/model_file.hpp"
#include "bnnopt/networks/networks.hpp"
#include "bnnopt/passes/scale.hpp"
#include "bnnopt/search/study.hpp"
#include "fixture.hpp"
#include "flow/explore/early_stop.hpp"
#include "flow/explore/lengths.hpp"
#include "flow/explore/lineage.hpp"
#include "support/models.hpp"

namespace bnnopt::exploration {

namespace {

Trial trial_with(double accuracy, const MilestoneErrors& errors) {
  Trial trial{.state = TrialState::complete,
              .metrics = {{"accuracy", accuracy}, {"epochs", 1}, {"stopped_early", 0}}};
  add_errors(trial.metrics, errors);
  return trial;
}

// For 45,000 images, where halving the width makes an epoch `speed_up` times quicker.
Lengths lengths_for(const ExploreOptions& options, double epoch_seconds, double speed_up,
                    bool trained = false) {
  return plan_lengths(options, 45'000, trained, [&](double scale) {
    return epoch_seconds * std::pow(speed_up, std::log2(scale));
  });
}

}  // namespace

TEST_CASE("a parent is good, wide enough and of similar cost") {
  const std::vector<Ancestor> ancestors{{{}, {}, 1000, 1},
                                        {1, {.prune = 0.9}, 100, 0.9},
                                        {2, {.prune = 0.9}, 110, 0.2},
                                        {3, {.scale = 0.5, .prune = 0.8}, 50, 0.9}};
  const auto parent = [&](const Design& design, double flop) {
    return choose_parent(ancestors, design, flop).number.value_or(-1);
  };
  CHECK(parent({.prune = 0.95}, 50) == 1);
  CHECK(parent({.prune = 0.88}, 120) == 1);
  CHECK(parent({.prune = 0.7}, 300) == -1);
  CHECK(parent({.scale = 0.5, .prune = 0.9}, 25) == 3);
  CHECK(parent({.depth = 0.5, .prune = 0.9}, 50) == -1);
  CHECK(parent({.prune = 0.95, .pruning = Pruning::uniform}, 50) == -1);
}

TEST_CASE("a child is no wider than its design, and is pruned to its design's cost") {
  const Seed seed = GENERATE(range(Seed{0}, test::random_model_seeds));
  const Model network = test::random_model(seed);
  const Design design{.scale = 0.6, .prune = 0.5};
  const Start start = descend(preview(network, {.scale = 0.8, .prune = 0.4}), network, design);
  const Graph whole = before_training(network, design).graph;
  for (const Node& node : whole.nodes) {
    if (node.weights() == nullptr) continue;
    const auto own = std::ranges::find(start.model.graph.nodes, node.name, &Node::name);
    REQUIRE(own != start.model.graph.nodes.end());
    CHECK(own->shape.channels <= node.shape.channels);
  }
  const auto dense = static_cast<double>(cost_of(start.model.graph).flop_dense);
  CHECK((1 - start.design.prune) * dense == Approx(0.5 * cost_of(whole).flop_dense));
}

TEST_CASE_METHOD(Fixture, "trials start from earlier ones, unless the warm start is off") {
  ExploreOptions options = options_for("study", 12);
  options.warm_start = GENERATE(true, false);
  const ExploreSummary summary = run(options);
  int children = 0;
  for (const DesignResult& trial : summary.trials) {
    if (!trial.parent) continue;
    ++children;
    REQUIRE(*trial.parent < trial.number);
    CHECK(summary.trials.at(*trial.parent).design.scale >= trial.design.scale);
  }
  CHECK((children > 0) == options.warm_start);
}

TEST_CASE_METHOD(Fixture, "distilling changes what trials learn, and not the baseline") {
  ExploreOptions options = options_for("with", 1);
  const ExploreSummary with = run(options);
  options.folder = scratch / "without";
  options.distil = false;
  const ExploreSummary without = run(options);
  CHECK(with.baseline == without.baseline);
  CHECK(with.trials.at(0).validation.nll != without.trials.at(0).validation.nll);
}

TEST_CASE("a run is hopeless only if the best recovery so far would not save it") {
  std::vector trials(4, trial_with(0.9, {0.1, 0.1}));
  CHECK(hopeless_errors(trials, 0.8) == Cutoffs().hopeless);
  // It lost three quarters of its errors after the first milestone, and half after the second.
  trials.push_back(trial_with(0.9, {0.4, 0.2}));
  const MilestoneErrors hopeless = hopeless_errors(trials, 0.8);
  CHECK(hopeless[0] == Approx(0.8).margin(0.02));
  CHECK(hopeless[1] == Approx(0.4).margin(0.02));

  trials.push_back(trial_with(0.99, {0.9, 0.9}));
  trials.back().metrics["stopped_early"] = 1;
  CHECK(hopeless_errors(trials, 0.8) == hopeless);
}

TEST_CASE_METHOD(Fixture, "hopeless trials stop early, and still have real figures") {
  ExploreOptions options = options_for("study", 14);
  options.goal = {.strategy = Strategy::s1};
  options.training.recipe.epochs = 20;
  options.finalists = 0;
  options.stop_early = GENERATE(true, false);
  const ExploreSummary summary = run(options);
  for (const DesignResult& trial : summary.trials) {
    if (trial.state != TrialState::complete) continue;
    CHECK((trial.epochs < 20) == trial.stopped_early);
    CHECK(trial.validation.flop <=
          cost_of(preview(network, trial.design).graph).flop + 2 * 36 * 10);
  }
  CHECK(std::ranges::any_of(summary.trials, &DesignResult::stopped_early) == options.stop_early);
}

TEST_CASE_METHOD(Fixture, "a network is trained once, whatever its samples") {
  ExploreOptions options = options_for("study", 4);
  options.goal.strategy = Strategy::pareto;
  options.space = {{0.5, 0.5}, {1, 1}, {0.1, 0.1}, GENERATE(Range{0, 0}, Range{1, 1}), Range{2, 5}};
  const ExploreSummary summary = run(options);
  CHECK(summary.finalists.size() == 1);
  REQUIRE(summary.trials.size() == 4);
  CHECK(std::ranges::count(summary.trials, 0, &DesignResult::epochs) == 3);
  for (const DesignResult& trial : summary.trials) {
    if (trial.model.empty()) continue;
    CHECK(load_model(trial.model).graph == load_model(summary.trials[0].model).graph);
    CHECK(trial.validation.flop / trial.samples ==
          summary.trials[0].validation.flop / summary.trials[0].samples);
  }
}

TEST_CASE("a child has the exits of its design, at their widths") {
  const Model network = scale(resnet18({Shape{8, 8, 3}, 4}), {0.125});
  const Design design{.scale = 0.5,
                      .depth = GENERATE(0.5, 1.0),
                      .pruning = Pruning::uniform,
                      .exits = GENERATE(1, 3, 5)};
  const Model parent =
      scale(reshape(network, {.exits = GENERATE(1, 4, 6)}), {.depth = design.depth});
  const auto [model, rest] = exploration::descend(parent, network, design);
  CHECK(std::ranges::equal(before_training(model, rest).graph.nodes,
                           before_training(network, design).graph.nodes, {}, &Node::shape,
                           &Node::shape));
}

TEST_CASE("time alone buys more and longer runs, which fit it") {
  const Lengths brief = lengths_for({.minutes = 5}, 1, 2);
  const Lengths ample = lengths_for({.minutes = 50}, 1, 2);
  CHECK(brief.baseline.seconds == Approx(45));
  CHECK(ample.trial.seconds > 2 * brief.trial.seconds);
  CHECK(ample.trial.seconds < 5 * brief.trial.seconds);
  CHECK(ample.finalists({.minutes = 50}) > brief.finalists({.minutes = 5}));
  CHECK(brief.finalists({.minutes = 5}) * brief.finalist.seconds == Approx(90).epsilon(0.1));
  CHECK(brief.finalists({.minutes = 5, .finalists = 2}) == 2);
  CHECK_FALSE(brief.cut);
  CHECK(values_of(lengths_of(values_of(brief))) == values_of(brief));
}

TEST_CASE("a network too slow for its time is narrowed, where that pays and is allowed") {
  const ExploreOptions options{.minutes = 100};
  CHECK(lengths_for(options, 20, 4).baseline_scale == 1);
  CHECK(lengths_for(options, 100, 4).baseline_scale == 0.5);
  CHECK(lengths_for(options, 5000, 4).baseline_scale == 0.25);
  CHECK(lengths_for(options, 100, 2).baseline_scale == 1);
  CHECK(lengths_for(options, 100, 4, true).baseline_scale == 1);
  CHECK(lengths_for({.space = {.scale = {0.5, 1}}, .minutes = 100}, 100, 4).baseline_scale == 1);
  const Lengths asked = lengths_for({.trials = 10, .minutes = 100}, 100, 4);
  CHECK(asked.baseline_scale == 1);
  CHECK(asked.baseline.epochs == 10);
  CHECK(asked.cut);
}

TEST_CASE_METHOD(Fixture, "a model's proposals for a front alternate with near copies") {
  ExploreOptions options = options_for("study", 14);
  options.goal.strategy = GENERATE(Strategy::pareto, Strategy::s6);
  options.finalists = 0;
  const ExploreSummary summary = run(options);
  int copies = 0;
  for (const auto study = Study::read(options.folder); const Trial& trial : study->ended()) {
    if (trial.origin != "follow-up" || trial.state == TrialState::rejected) continue;
    ++copies;
    const DesignResult& child = summary.trials.at(trial.number);
    const Design& parent = summary.trials.at(child.parent.value_or(-1)).design;
    CHECK(child.design.scale == parent.scale);
    CHECK(std::abs(std::log((1 - child.design.prune) / (1 - parent.prune))) < 0.7);
  }
  CHECK((copies > 0) == (options.goal.strategy == Strategy::pareto));
}

TEST_CASE_METHOD(Fixture, "no design has more weights than a network that came pruned") {
  ExploreOptions options = options_for("study", 6);
  options.goal = {.strategy = Strategy::pareto, .cost = CostMetric::flop};
  options.training.design.pruning =
      GENERATE(Pruning::cost_aware, Pruning::uniform, Pruning::channels);
  TrainOptions training = options.training;
  training.design = {.prune = 0.8, .pruning = Pruning::uniform};
  network = train(registry, network, splits, training).model;
  const ExploreSummary summary = run(options);
  REQUIRE(summary.trials.size() == 6);
  for (const DesignResult& trial : summary.trials) {
    CHECK(trial.design.prune > 0.79);
    CHECK(trial.validation.flop <= summary.baseline.flop + 2 * 36 * 10);
  }
}

TEST_CASE_METHOD(Fixture, "a timed study keeps its finalists, and a spent budget buys nothing") {
  ExploreOptions options = options_for("study", 3);
  options.minutes = 1000;
  const ExploreSummary first = run(options);
  REQUIRE(std::ranges::any_of(first.front, &DesignResult::finalist));
  const std::string journal = read_file(scratch / "study/study.jsonl");
  check_same_choices(first, run(options));
  CHECK(read_file(scratch / "study/study.jsonl") == journal);
  options.minutes.reset();
  options.finalists = 0;
  check_same_choices(first, run(options));
}

TEST_CASE_METHOD(Fixture, "a search for latency estimates each design, and keeps to the budget") {
  ExploreOptions options = options_for("study", 4);
  options.goal = {.strategy = Strategy::s1, .cost = CostMetric::latency};
  options.plan.max_dsp = 20;
  options.finalists = 1;
  const ExploreSummary summary = run(options);
  REQUIRE_FALSE(summary.front.empty());
  const DesignResult& best = summary.front.front();
  const Forecast hardware = forecast(load_model(best.model), options.plan);
  CHECK(hardware.estimate.resources.dsp <= 20);
  CHECK(best.validation.latency_cycles == hardware.estimate.latency_cycles);
  CHECK(best.test.value_or(Metrics{}).latency_cycles == hardware.estimate.latency_cycles);
  for (const DesignResult& trial : summary.trials) {
    CHECK((!trial.feasible() || trial.validation.latency_cycles >= best.validation.latency_cycles));
  }
  check_same_choices(summary, read_study(options.folder));

  options.plan.max_lut = 10;
  CHECK_REFUSED(run(options), "max-lut was");
  options.folder = scratch / "too small";
  CHECK_THAT(run(options).nearest_miss.value_or(DesignResult{}).misses,
             ContainsSubstring("device_load"));
}

}  // namespace bnnopt::exploration
