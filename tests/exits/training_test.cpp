// Training and searching networks with exits.

#include <set>

#include "bnnopt/ir/model_file.hpp"
#include "bnnopt/networks/networks.hpp"
#include "bnnopt/plugins/samplers.hpp"
#include "explore/fixture.hpp"

namespace bnnopt {
namespace {

struct WithStages : Fixture {
  WithStages() {
    register_samplers(registry);
    GraphBuilder net({8, 8, 1});
    NodeId value = GraphBuilder::input();
    for (const int width : {8, 12})
      value = net.max_pool(net.relu(net.conv(value, width, Window::same(3))), 2);
    network = net.finish({net.dense(net.flatten(value), 4)});
  }
};

TEST_CASE_METHOD(WithStages, "every exit learns, however the network is pruned") {
  const Pruning pruning = GENERATE(Pruning::cost_aware, Pruning::uniform, Pruning::channels);
  CAPTURE(name_of(pruning));
  const TrainSummary summary = train(registry, network, splits,
                                     {.design = {.prune = 0.7, .pruning = pruning, .exits = 3},
                                      .recipe = {.epochs = 20, .batch_size = 32},
                                      .execution = {1}});
  REQUIRE(summary.validation.exits.size() == 3);
  for (const ExitMetrics& exit : summary.validation.exits) CHECK(exit.accuracy > 0.85);
}

TEST_CASE_METHOD(WithStages, "a trained network gains an exit, and easy images leave there") {
  splits = make_splits({test::stripes(1500, 1, {8, 8, 1})}, least_images_to_choose_exits);
  TrainOptions options{.recipe = {.epochs = 8, .batch_size = 32}, .execution = {1}};
  const TrainSummary single = train(registry, network, splits, options);
  options.design.exits = 2;
  options.exit_margin = 0.01;
  const TrainSummary both = train(registry, single.model, splits, options);
  CHECK(both.model.exit_policy.leaves_early());
  CHECK(both.validation.exits.at(0).share > 0.5);
  CHECK(both.validation.accuracy > 0.95);
  CHECK(both.validation.flop_cached < single.validation.flop_cached);
  CHECK(evaluate(registry, both.model, splits.validation, evaluate_options(options)) ==
        both.validation);
}

TEST_CASE_METHOD(WithStages,
                 "DAC'23's grid trains each network once, and filters before it ranks") {
  ExploreOptions options = options_for("study", 1, Preset::dac23);
  options.trials.reset();
  options.space.exit_threshold = {0.95, 1};
  const ExploreSummary summary = run(options);

  // One exit has no threshold, and two have four each.
  REQUIRE(summary.trials.size() == 4 + 4 * 4);
  CHECK(std::ranges::count(summary.trials, 0, &DesignResult::epochs) == 4 * 3);
  std::set<std::tuple<double, int, double>> designs;
  for (const DesignResult& trial : summary.trials) {
    const Design& design = trial.design;
    designs.emplace(design.dropout.value_or(0), design.exits.value_or(0),
                    design.exit_threshold.value_or(1));
    if (trial.model.empty()) continue;
    const Model model = load_model(trial.model);
    CHECK(model.graph.exits() == design.exits);
    CHECK(model.exit_policy.threshold == design.exit_threshold.value_or(1));
  }
  CHECK(designs.size() == summary.trials.size());
  CHECK(designs.contains({0.375, 2, 0.999}));
  CHECK_FALSE(summary.limits.max_cost);
  CHECK_FALSE(summary.exhausted);

  const auto accuracy_of = [](const DesignResult& trial) { return trial.validation.accuracy; };
  CHECK(accuracy_of(summary.front.at(0)) ==
        accuracy_of(std::ranges::max(summary.trials, {}, accuracy_of)));
  const double floor = accuracy_of(summary.front.at(0)) - 0.05;
  const ExploreSummary cheapest =
      read_study(options.folder, Goal{.strategy = Strategy::s1, .limits = {.min_accuracy = floor}});
  for (const DesignResult& trial : summary.trials) {
    if (accuracy_of(trial) >= floor)
      CHECK(trial.validation.flop_cached >= cheapest.front.at(0).validation.flop_cached);
  }
  CHECK(read_study(options.folder).limits.max_cost == summary.limits.max_cost);
}

TEST_CASE_METHOD(WithStages, "a Gaussian process searches exits and thresholds, and resumes") {
  if (GENERATE(false, true))
    network = train(registry, network, splits, options_for("", 1).training).model;
  const auto options_in = [&](const char* folder, int trials) {
    ExploreOptions options = options_for(folder, trials);
    options.goal.strategy = Strategy::pareto;
    options.space = {.prune = {0, 0.8},
                     .scale = {0.5, 1},
                     .exits = Range{1, 3},
                     .exit_threshold = Range{0.5, 1}};
    return options;
  };
  const ExploreSummary whole = run(options_in("whole", 16));
  std::set<std::size_t> counts;
  for (const DesignResult& trial : whole.trials) {
    CHECK(trial.state == TrialState::complete);
    counts.insert(trial.validation.exits.size());
  }
  CHECK(counts.size() > 1);
  static_cast<void>(run(options_in("parts", 7)));
  check_same_choices(whole, run(options_in("parts", 16)));
}

TEST_CASE_METHOD(WithStages, "a search refuses exits that make no sense") {
  const auto refusal_of = [&](const auto& change) {
    ExploreOptions options = options_for("study", 1);
    change(options.space, options.training.design);
    return test::refusal([&] { return run(options); });
  };
  CHECK_THAT(refusal_of([](DesignSpace& space, Design&) { space.exits = {1, 4}; }),
             ContainsSubstring("exits-range is 1 to 4; use 1 to 3"));
  CHECK_THAT(refusal_of([](DesignSpace& space, Design&) { space.exit_threshold = {0.5, 1}; }),
             ContainsSubstring("has one exit"));
  CHECK_THAT(refusal_of([](DesignSpace& space, Design& design) {
               space.exits = {1, 2};
               design.exits = 2;
             }),
             ContainsSubstring("give one of them"));
  CHECK_FALSE(std::filesystem::exists(scratch / "study"));
}

}  // namespace
}  // namespace bnnopt
