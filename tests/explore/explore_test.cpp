#include "bnnopt/flow/explore.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "bnnopt/analysis/cost.hpp"
#include "bnnopt/flow/load.hpp"
#include "bnnopt/ir/model_file.hpp"
#include "fixture.hpp"
#include "flow/explore/designs.hpp"
#include "flow/explore/workers.hpp"

namespace bnnopt {

TEST_CASE_METHOD(Fixture, "a search reports feasible designs whose files give their figures") {
  ExploreOptions options = options_for("study", 12);
  std::vector<DesignResult> announced;
  options.on_result = [&](const DesignResult& result) { announced.push_back(result); };
  std::vector<double> fractions;
  const ExploreSummary summary = run(options, [&](const Progress& progress) {
    fractions.push_back(progress.fraction);
    return true;
  });
  CHECK(summary.baseline.accuracy > 0.95);
  CHECK(summary.trials.size() == 12);
  CHECK_FALSE(summary.epochs_cut);
  CHECK(std::ranges::count(announced, false, &DesignResult::finalist) == 12);
  CHECK(std::ranges::count(announced, true, &DesignResult::finalist) >= 1);
  CHECK(std::ranges::is_sorted(fractions));
  CHECK(fractions.back() == 1);

  REQUIRE_FALSE(summary.front.empty());
  const DesignResult& best = summary.front.front();
  CHECK(summary.best.value_or(DesignResult{}).model == best.model);
  CHECK(read_file(scratch / "study/best.bnn") == read_file(best.model));
  for (const DesignResult& trial : summary.trials) {
    CHECK((!trial.feasible() || trial.score <= best.score));
    CHECK_FALSE(trial.test);
  }
  const auto beaten = std::ranges::count(summary.trials, "", &DesignResult::model);
  CHECK(beaten > 0);
  CHECK(std::distance(std::filesystem::directory_iterator(scratch / "study/models"), {}) ==
        1 + std::ssize(announced) - beaten);
  for (const DesignResult& design : summary.front) {
    CHECK(design.validation.accuracy >= summary.baseline.accuracy - 0.02 - 1e-9);
    CHECK(design.validation.flop_cached <= summary.baseline.flop_cached / 2);
    // Pruning may overshoot by one of the convolution's weights, at 36 pixels and 10 samples. A
    // child may lack a few of its design's weights.
    const Cost previewed = cost_of(preview(network, design.design).graph);
    CHECK(design.validation.flop < previewed.flop + 2 * 36 * 10);
    CHECK(design.validation.flop > 0.8 * previewed.flop);
    CHECK(design.test == evaluate(registry, load_model(design.model), splits.test,
                                  evaluate_options(options.training)));
  }
  const std::string journal = read_file(scratch / "study/study.jsonl");
  for (const char* fact : {R"("platform":")", R"("threads":"1")", R"("version":")"}) {
    CHECK_THAT(journal, ContainsSubstring(fact));
  }
}

TEST_CASE_METHOD(Fixture, "each strategy has the method's weights, limits and bounds") {
  struct Row {
    Strategy strategy;
    Weights weights;
    bool floor;
    bool cap;
  };
  const Row row = GENERATE(
      Row{Strategy::s1, {0, 0, 0, 1}, true, false}, Row{Strategy::s2, {1, 0, 0, 0}, false, true},
      Row{Strategy::s3, {0, 0, 1, 0}, true, true}, Row{Strategy::s4, {1, 1, 1, 0}, true, false},
      Row{Strategy::s5, {0, 1, 1, 1}, true, false}, Row{Strategy::s6, {1, 1, 1, 1}, true, true});
  const bool own_weights = GENERATE(false, true);
  ExploreOptions options = options_for("study", 1);
  options.goal = {.strategy = row.strategy, .cost = CostMetric::flop};
  options.space = {.prune = {0, 0.9}, .scale = {1, 1}};
  options.finalists = 0;
  if (own_weights) options.goal.weights = {.ape = 3, .cost = 1};
  const ExploreSummary summary = run(options);

  const auto dense = static_cast<double>(summary.baseline.flop);
  const double floor = summary.baseline.accuracy - 0.02;
  CHECK(summary.limits.min_accuracy.value_or(0) == Approx(row.floor || own_weights ? floor : 0));
  CHECK(summary.limits.max_cost.value_or(0) == (row.cap ? dense / 2 : 0));
  const Metrics& got = summary.trials.at(0).validation;
  const auto [accuracy, ape, ece, cost] = options.goal.weights.value_or(row.weights);
  const double sum = accuracy * (got.accuracy - floor) / 0.02 + ape * got.ape / std::log(4) +
                     ece * (1 - got.ece / 0.05) + cost * std::log10(dense / got.flop);
  CHECK(summary.trials[0].score == Approx(sum / (accuracy + ape + ece + cost)));
}

TEST_CASE_METHOD(Fixture, "the cost's bounds allow for images that leave at the first exit") {
  ExploreOptions options = options_for("study", 1, Preset::dac23);
  network = load_network("lenet5");
  options.space.exits = Range{2, 2};
  const Cost cost = cost_of(before_training(network, {.exits = 2}).graph);
  const auto least = [&] { return exploration::Designs(network, options).costs({}).low; };
  CHECK(least() == cost.exits.front().flop_cached);
  options.space.exit_threshold.reset();
  options.training.design.exit_threshold = 1;
  CHECK(least() == cost.flop_cached);
}

TEST_CASE_METHOD(Fixture, "restarts and cancelling do not change a search") {
  ExploreOptions options = options_for("whole", 12);
  options.goal.strategy = GENERATE(Strategy::s6, Strategy::pareto);
  const ExploreSummary whole = run(options);
  options.folder = scratch / "parts";
  options.trials = 3;
  static_cast<void>(run(options));

  options.trials = 12;
  std::multiset<int> trained;
  options.on_result = [&](const DesignResult& result) {
    if (!result.finalist) trained.insert(result.number);
  };
  int cancellations = 0;
  for (bool done = false; !done;) {
    try {
      int reports = 0;
      check_same_choices(whole, run(options, [&](const Progress&) { return ++reports < 150; }));
      done = true;
    } catch (const Cancelled&) {
      REQUIRE(++cancellations < 50);
    }
  }
  CHECK(cancellations > 2);
  CHECK(trained == std::multiset{3, 4, 5, 6, 7, 8, 9, 10, 11});

  const std::string journal = read_file(scratch / "parts/study.jsonl");
  CHECK(run(options).resumed_trials == 12);
  CHECK(read_file(scratch / "parts/study.jsonl") == journal);
  check_same_choices(whole, read_study(options.folder));
}

TEST_CASE_METHOD(Fixture, "the test images change no choice") {
  const ExploreSummary one = run(options_for("one", 10));
  splits = splits_with_test(3);
  const ExploreSummary other = run(options_for("other", 10));
  check_same_choices(one, other);
  CHECK(one.front.at(0).test != other.front.at(0).test);
  splits.test = {};
  const ExploreSummary without = run(options_for("without", 10));
  check_same_choices(one, without);
  CHECK_FALSE(without.front.at(0).test);
}

TEST_CASE_METHOD(Fixture, "a changed study is refused with the difference named") {
  ExploreOptions options = options_for("study", 1);
  static_cast<void>(run(options));
  const std::string journal = read_file(scratch / "study/study.jsonl");
  std::string difference;
  SECTION("seed") {
    options.training.seed = 4;
    difference = "seed was 0 and is 4";
  }
  SECTION("strategy") {
    options.goal.strategy = Strategy::s1;
    difference = "strategy was s6 and is s1";
  }
  SECTION("range") {
    options.space.scale.low = 0.5;
    difference = "scale-range was 0.1 to 1 and is 0.5 to 1";
  }
  SECTION("dimensions") {
    options.space.samples = Range{2, 8};
    difference = "other dimensions";
  }
  SECTION("pixels") {
    splits.train = test::stripes(splits.train.size(), 9, {8, 8, 1});
    difference = "the training data was 320 images, checksum";
  }
  SECTION("trainer") {
    registry.trainers.add("other", TrainerFactory(registry.trainers.get()));
    options.training.trainer = "other";
    difference = "trainer was onednn and is other";
  }
  SECTION("network") {
    network.trained = true;
    difference = "the network was";
  }
  CHECK_REFUSED(run(options), difference);
  CHECK(read_file(scratch / "study/study.jsonl") == journal);
}

TEST_CASE_METHOD(Fixture, "bad options are refused before anything is written") {
  using Change = void (*)(ExploreOptions&);
  const std::vector<std::pair<Change, std::string>> cases{
      {[](auto& bad) { bad.trials = 0; }, "trials is 0"},
      {[](auto& bad) { bad.minutes = NAN; }, "minutes is nan"},
      {[](auto& bad) { bad.workers = 0; }, "workers is 0"},
      {[](auto& bad) { bad.executor = "pbs"; }, "threads, processes"},
      {[](auto& bad) { bad.job_options = {"time=5"}; }, "only on a cluster"},
      {[](auto& bad) { bad.finalists = -1; }, "finalists is -1"},
      {[](auto& bad) { bad.trial_epochs = 0; }, "trial-epochs is 0"},
      {[](auto& bad) { bad.optimizer = "annealing"; }, "annealing"},
      {[](auto& bad) { bad.goal.weights = Weights{}; }, "all weights are 0"},
      {[](auto& bad) { bad.goal.weights = Weights{.ece = -1}; }, "weight of ece is -1"},
      {[](auto& bad) { bad.goal.limits.min_accuracy = 95; }, "a fraction"},
      {[](auto& bad) { bad.goal.limits.min_ape = 2; }, "1.386 nats"},
      {[](auto& bad) { bad.goal.limits.max_cost = 100, bad.space.prune = {0, 0}; }, "cheapest"},
      {[](auto& bad) { bad.space.prune.high = 1; }, "prune-range is 0 to 1"},
      {[](auto& bad) { bad.space.scale = {0.9, 0.2}; }, "lower end first"},
      {[](auto& bad) { bad.space.bayes_layers = Range{1, 3}; }, "0 to 2"},
      {[](auto& bad) { bad.space.samples = Range{0, 3}; }, "samples-range is 0 to 3"},
      {[](auto& bad) { bad.space.samples = Range{1.5, 3}; }, "whole numbers"},
      {[](auto& bad) { bad.space.own = {{{"rate"}}}; }, "rate changes nothing"},
      {[](auto& bad) { bad.space.own = {{{"scale"}, [](auto&&...) {}}}; }, "rename one"},
      {[](auto& bad) { bad.training.recipe.epochs = 0; }, "epochs"},
      {[](auto& bad) { bad.training.samples = 0; }, "samples"}};
  for (const auto& [change, message] : cases) {
    ExploreOptions options = options_for("study", 3);
    change(options);
    CHECK_REFUSED(run(options), message);
    REQUIRE_FALSE(std::filesystem::exists(options.folder));
  }
}

TEST_CASE_METHOD(Fixture, "if nothing is feasible there is no winner but a nearest miss") {
  ExploreOptions options = options_for("study", 4);
  options.goal.limits.min_ape = 1.386;
  static_cast<void>(run(options));
  write_file(scratch / "study/best.bnn", "an earlier call's winner");
  const ExploreSummary summary = run(options);
  CHECK(summary.front.empty());
  CHECK_FALSE(summary.best);
  CHECK_THAT(summary.nearest_miss.value_or(DesignResult{}).misses,
             ContainsSubstring("is below 1.3860"));
  CHECK_FALSE(std::filesystem::exists(scratch / "study/best.bnn"));
}

TEST_CASE_METHOD(Fixture, "the paper's preset keeps its ranges and trains nothing above the cap") {
  const ExploreSummary summary = run(options_for("study", 12, Preset::paper));
  REQUIRE(summary.trials.size() == 12);
  for (const DesignResult& trial : summary.trials) {
    const Design& design = trial.design;
    for (const double rate : {design.prune, design.scale, design.dropout.value_or(0)}) {
      CHECK((rate >= 0.05 && rate <= 0.95));
    }
    CHECK(trial.epochs == 6);
    CHECK_FALSE(trial.parent);
    CHECK(design.pruning == Pruning::uniform);
    CHECK(design.mask_unit == MaskUnit::element);
    CHECK(trial.validation.flop <= summary.baseline.flop / 2);
    if (!trial.model.empty()) CHECK(load_model(trial.model).temperature == 1);
  }
}

TEST_CASE_METHOD(Fixture, "scales that build the same network are trained once") {
  ExploreOptions options = options_for("study", 10);
  // The convolution has 3 filters throughout, and the dense layer 8 or 9 units.
  options.space = {{0.5, 0.5}, {0.5, 0.6}, {0.1, 0.1}, Range{1, 1}};
  const ExploreSummary summary = run(options);
  CHECK(summary.trials.size() == 2);
  CHECK(summary.exhausted);
}

TEST_CASE_METHOD(Fixture, "trials that fail are recorded, with several workers too") {
  const TrainerFactory working = registry.trainers.get();
  registry.trainers.add("fails when narrow", [=](const Graph& graph, const TrainerOptions& how) {
    if (graph[1].shape.channels < 4) throw Error("too narrow");
    return working(graph, how);
  });
  ExploreOptions options = options_for("study", 10);
  options.training.trainer = "fails when narrow";
  options.workers = 3;
  const ExploreSummary summary = run(options);
  REQUIRE(summary.trials.size() == 10);
  CHECK(std::ranges::count(summary.trials, "too narrow", &DesignResult::message) > 0);
  for (int number = 0; const DesignResult& trial : summary.trials) {
    CHECK(trial.number == number++);
    CHECK((trial.state == TrialState::failed) == (trial.design.scale < 4.0 / 6));
  }
  CHECK(summary.best);
}

TEST_CASE_METHOD(Fixture, "by default the workers use all threads, within the trials and memory") {
  ExploreOptions options = options_for("study", 100);
  options.training.recipe.batch_size = 128;
  const auto workers_on = [&](int threads) {
    options.training.execution.threads = threads;
    return exploration::count_workers(registry, network.graph, options);
  };
  for (const auto& [threads, workers] :
       {std::pair{1, 1}, {2, 1}, {7, 1}, {8, 2}, {12, 3}, {44, 8}, {64, 8}, {128, 16}}) {
    CHECK(workers_on(threads) == workers);
  }
  options.trials = 3;
  CHECK(workers_on(24) == 3);
  // No machine has the memory for two of these.
  network.graph.nodes.assign(1000, {.shape = {16384, 16384, 1}});
  CHECK(workers_on(24) == 1);
}

TEST_CASE_METHOD(Fixture, "a trained network is the baseline as it is") {
  const ExploreOptions options = options_for("study", 2);
  network = train(registry, network, splits, options.training).model;
  CHECK(run(options).baseline_epochs == 0);
  CHECK(load_model(scratch / "study/models/baseline.bnn").graph == network.graph);
}

TEST_CASE_METHOD(Fixture, "a more accurate finalist wins where only cost is scored") {
  ExploreOptions options = options_for("study", 1);
  options.goal = {.strategy = Strategy::s1, .limits = {.min_accuracy = 0}};
  options.space.prune = {0.9, 0.9};
  options.trial_epochs = 0.1;
  const ExploreSummary summary = run(options);
  CHECK(summary.front.at(0).finalist);
  CHECK(summary.front.at(0).validation.accuracy > summary.trials.at(0).validation.accuracy);
}

TEST_CASE_METHOD(Fixture, "a design whose model is gone is not reported") {
  ExploreOptions options = options_for("study", 6);
  options.finalists = 0;
  const DesignResult best = run(options).front.at(0);
  std::filesystem::remove(best.model);
  const ExploreSummary summary = run(options);
  CHECK(summary.trials.size() == 6);
  CHECK(std::ranges::count(summary.front, best.number, &DesignResult::number) == 0);
}

TEST_CASE_METHOD(Fixture, "a budget too short for the baseline is refused and leaves no floor") {
  ExploreOptions options = options_for("study", 1);
  options.minutes = 1e-9;
  CHECK_REFUSED(run(options), "too few to train the baseline");
  options.minutes.reset();
  options.training.seed = 5;
  CHECK(run(options).baseline_epochs == 6);
}

TEST_CASE_METHOD(Fixture, "a time budget cuts long runs and ends the search") {
  ExploreOptions options = options_for("study", 1);
  options.trials.reset();
  options.minutes = 0.02;
  options.training.recipe.epochs = 100'000;
  const ExploreSummary summary = run(options);
  CHECK(summary.baseline_epochs < 10'000);
  CHECK(summary.epochs_cut);
  for (const DesignResult& trial : summary.trials) CHECK(trial.epochs < 10'000);
  CHECK_FALSE(summary.exhausted);
}

}  // namespace bnnopt
