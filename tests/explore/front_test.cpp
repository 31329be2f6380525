#include <algorithm>
#include <set>

#include "bnnopt/ir/model_file.hpp"
#include "fixture.hpp"
#include "flow/explore/goal.hpp"
#include "flow/explore/ranking.hpp"

namespace bnnopt {

namespace {

bool is_as_good(const Metrics& one, const Metrics& other) {
  return one.accuracy >= other.accuracy && one.ape >= other.ape && one.ece <= other.ece &&
         one.flop_cached <= other.flop_cached;
}

}  // namespace

TEST_CASE("the floor of pareto is below HEART'25's least accurate designs") {
  const auto floor_at = [](double accuracy) {
    return exploration::limits_of({Strategy::pareto}, {.accuracy = accuracy}).min_accuracy;
  };
  CHECK(floor_at(0.995) == 0.94);
  CHECK(floor_at(0.95) == 0.855);
  CHECK(floor_at(0.5) == 0.45);
}

TEST_CASE("the finalists of a whole front are those with the most to gain") {
  const Objective objective{{{"accuracy"}, {"ape"}}, {{"accuracy", Relation::at_least, 0}}, true};
  std::vector<NamedValues> designs;
  for (const auto& [accuracy, ape] :
       {std::pair(0.7, 0.7), {0.71, 0.68}, {0.68, 0.71}, {0.8, 0.5}, {0.2, 1.0}, {1.01, 0.01}}) {
    designs.push_back({{"accuracy", accuracy}, {"ape", ape}});
  }
  CHECK(exploration::choose_finalists(objective, designs, 3) == std::vector{0, 4, 3});
}

TEST_CASE_METHOD(Fixture, "pareto reports every feasible run that no other beats") {
  ExploreOptions options = options_for("study", 14);
  options.goal.strategy = Strategy::pareto;
  const ExploreSummary summary = run(options);
  CHECK_FALSE(summary.limits.max_cost);
  CHECK(summary.finalists.size() == 4);
  CHECK_THAT(read_file(scratch / "study/study.jsonl"), ContainsSubstring(R"("origin":"model")"));

  std::vector<DesignResult> runs = summary.trials;
  runs.insert(runs.end(), summary.finalists.begin(), summary.finalists.end());
  std::erase_if(runs, [](const DesignResult& one) { return !one.feasible(); });
  for (const DesignResult& one : runs) {
    const auto as_good = std::ranges::count_if(
        runs, [&](const auto& other) { return is_as_good(other.validation, one.validation); });
    CHECK(std::ranges::count(summary.front, one.model, &DesignResult::model) == (as_good == 1));
  }
}

TEST_CASE_METHOD(Fixture, "a study is read as its search left it, also while it runs") {
  ExploreOptions options = options_for("study", 4, Preset::paper);
  options.goal.weights = {.accuracy = 2, .cost = 0.1};
  options.goal.limits = {.min_accuracy = 0.1, .max_ece = 0.9};
  options.labels = {{"data", "stripes"}};
  CHECK_REFUSED(read_study(options.folder), "holds no study");
  CHECK_THROWS_AS(run(options, [](const Progress&) { return false; }), Cancelled);
  CHECK_REFUSED(read_study(options.folder), "has scored no network yet");

  options.on_result = [&](const DesignResult& result) {
    CHECK(read_study(options.folder).trials.back().validation == result.validation);
  };
  const ExploreSummary summary = run(options);
  const ExploreSummary read = read_study(options.folder);
  check_same_choices(summary, read);
  CHECK(read.front.at(0).test == summary.front.at(0).test);
  CHECK(read.settings == summary.settings);
  CHECK(read.settings.at("data") == "stripes");
  CHECK(read.goal.limits.max_ece == 0.9);
  CHECK(read_study(options.folder, read.goal).front.at(0).score == summary.front.at(0).score);
}

TEST_CASE_METHOD(Fixture,
                 "another goal finds its best trial, even one that the study's ruled out") {
  ExploreOptions options = options_for("study", 10);
  options.goal = {.strategy = Strategy::s4, .limits = {.min_ape = 1.38}};
  options.finalists = 0;
  options.training.seed = 3;
  options.training.ece_bins = 7;
  REQUIRE_FALSE(run(options).best);
  const std::string journal = read_file(scratch / "study/study.jsonl");

  for (const Strategy strategy : {Strategy::s1, Strategy::s3, Strategy::s5, Strategy::pareto}) {
    ExploreSummary summary = read_study(options.folder, Goal{strategy});
    REQUIRE_FALSE(summary.front.empty());
    for (const DesignResult& trial : summary.trials) {
      CHECK((!trial.feasible() || trial.score <= summary.front.front().score));
    }
    add_test_scores(registry, summary, splits.test, {.execution = {.threads = 1}});
    const DesignResult best = summary.best.value_or(DesignResult{});
    CHECK(best.test == evaluate(registry, load_model(best.model), splits.test,
                                evaluate_options(options.training)));
    CHECK_REFUSED(add_test_scores(registry, summary, splits_with_test(3).test),
                  "study's test data");
  }
  CHECK_REFUSED(read_study(options.folder, Goal{.cost = CostMetric::flop}), "by flop_cached");
  CHECK_REFUSED(read_study(options.folder, Goal{.limits = {.min_ape = 2}}), "1.386 nats");
  CHECK(read_file(scratch / "study/study.jsonl") == journal);
}

TEST_CASE_METHOD(Fixture, "the samples and a user's dimension reach training and scoring") {
  std::multiset<int> batch_sizes;
  const TrainerFactory working = registry.trainers.get();
  registry.trainers.add("watched", [&](const Graph& graph, const TrainerOptions& how) {
    batch_sizes.insert(how.batch_size);
    return working(graph, how);
  });
  ExploreOptions options = options_for("study", 6);
  options.training.trainer = "watched";
  options.goal = {.strategy = Strategy::pareto, .cost = CostMetric::flop};
  options.space = {{0.5, 0.5}, {1, 1}, {0.1, 0.1}, Range{1, 1}, Range{2, 3}};
  options.space.own = {
      {{"batch", 20, 22, Spacing::integer},
       [](double value, Design&, Recipe& recipe) { recipe.batch_size = static_cast<int>(value); }}};
  const ExploreSummary summary = run(options);
  REQUIRE(summary.trials.size() == 6);

  std::multiset<int> expected;
  for (const auto* runs : {&summary.trials, &summary.finalists}) {
    for (const DesignResult& result : *runs) {
      if (result.epochs > 0) expected.insert(static_cast<int>(result.params.at("batch")));
      CHECK(result.samples == result.params.at("samples"));
    }
  }
  batch_sizes.erase(options.training.recipe.batch_size);
  CHECK(batch_sizes == expected);
  REQUIRE_FALSE(summary.front.empty());
  for (const DesignResult& design : read_study(options.folder).front) {
    options.training.samples = design.samples;
    const Metrics test = evaluate(registry, load_model(design.model), splits.test,
                                  evaluate_options(options.training));
    CHECK(design.test == test);
    CHECK(design.validation.flop == test.flop);
  }
}

}  // namespace bnnopt
