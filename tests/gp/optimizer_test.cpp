#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "bnnopt/plugins/gp.hpp"
#include "bnnopt/search/optimize.hpp"
#include "support/catch.hpp"
#include "support/scratch_folder.hpp"

namespace bnnopt {

namespace {

/// Returns no metrics where it fails.
using Problem = std::function<NamedValues(const NamedValues& params)>;

const Objective minimize_y{{{"y", 1, 1, 0}}};
const SearchSpace square{{{"a"}, {"b"}}};

std::unique_ptr<Optimizer> make_gp(const OptimizerSetup& setup) {
  Registry registry;
  register_gp(registry);
  return registry.optimizers.get("gp")(setup);
}

void end(Trial& trial, const Problem& function) {
  trial.metrics = function(trial.params);
  trial.state = trial.metrics.empty() ? TrialState::failed : TrialState::complete;
}

// Trials end in the order in which they start.
std::vector<Trial> search(const OptimizerSetup& setup, const Problem& function, int count,
                          int workers = 1) {
  const auto optimizer = make_gp(setup);
  std::vector<Trial> trials;
  for (int step = 0; step < count + workers - 1; ++step) {
    if (step < count) {
      const auto [params, origin] = optimizer->ask();
      optimizer->tell(
          trials.emplace_back(Trial{.number = step, .params = params, .origin = origin}));
    }
    if (step < workers - 1) continue;
    Trial& trial = trials[step - (workers - 1)];
    end(trial, function);
    optimizer->tell(trial);
  }
  return trials;
}

// The median over five seeds of the least feasible y.
double least(OptimizerSetup setup, const Problem& function, int count, int workers = 1) {
  std::vector<double> results(5, INFINITY);
  for (double& result : results) {
    ++setup.seed;
    for (const Trial& trial : search(setup, function, count, workers)) {
      if (setup.objective.violation(trial.metrics) > 0) continue;
      result = std::min(result, trial.metrics.at("y"));
    }
  }
  std::ranges::sort(results);
  return results[2];
}

double squared(double value) { return value * value; }

NamedValues branin(const NamedValues& params) {
  using std::numbers::pi;
  const double a = 15 * params.at("a") - 5;
  const double b = 15 * params.at("b");
  return {{"y", squared(b - 5.1 * squared(a / (2 * pi)) + 5 * a / pi - 6) +
                    10 * (1 - 1 / (8 * pi)) * std::cos(a) + 10}};
}

NamedValues bowl(const NamedValues& params) {
  return {{"y", squared(params.at("a") - 0.3) + squared(params.at("b") - 0.6)}};
}

}  // namespace

TEST_CASE("it finds the minimum of Branin's function in 30 trials") {
  CHECK(least({square, minimize_y}, branin, 30) - 0.397887 < 0.02);
}

TEST_CASE("it handles integer, logarithmic and fixed dimensions together") {
  const SearchSpace space{{{"rate", 1e-6, 1, Spacing::log},
                           {"prune", 0, 0.9999, Spacing::log_remainder},
                           {"few", 1, 8, Spacing::integer},
                           {"many", 0, 200, Spacing::integer},
                           {"fixed", 2, 2}}};
  const auto function = [](const NamedValues& params) -> NamedValues {
    REQUIRE(params.at("fixed") == 2);
    REQUIRE(params.at("few") == std::round(params.at("few")));
    REQUIRE(params.at("many") == std::round(params.at("many")));
    return {{"y", squared(std::log10(params.at("rate")) + 4) +
                      squared(std::log10(1 - params.at("prune")) + 3) +
                      squared(params.at("few") - 6) / 2 + squared((params.at("many") - 70) / 50)}};
  };
  CHECK(least({space, minimize_y}, function, 40) < 0.05);
}

TEST_CASE("it finds an optimum on the edge of a small feasible region") {
  // A disc of 2% of the square, far from the unconstrained minimum.
  const Objective objective{minimize_y.terms, {{"distance", Relation::at_most, 0.08}}};
  const auto function = [](const NamedValues& params) -> NamedValues {
    return {{"y", params.at("a") + params.at("b")},
            {"distance", std::hypot(params.at("a") - 0.8, params.at("b") - 0.7)}};
  };
  const double optimum = 1.5 - 0.08 * std::numbers::sqrt2;
  CHECK(least({square, objective}, function, 30) < optimum + 0.01);
  // Running trials beyond the edge would score better than any within it.
  CHECK(least({square, objective}, function, 64, 16) < optimum + 0.001);
}

TEST_CASE("for a whole front it spreads its points along the feasible part") {
  // The front is b = 0.6, and it is concave, so a weighted sum would find only its ends.
  const Objective objective{{{"x"}, {"y"}}, {{"x", Relation::at_most, 0.8}}, true};
  const auto function = [](const NamedValues& params) -> NamedValues {
    const double a = params.at("a");
    return {{"x", a}, {"y", squared(1 - a) - 4 * squared(params.at("b") - 0.6)}};
  };
  std::set<int> tenths;
  for (const Trial& trial : search({square, objective}, function, 30)) {
    const double a = trial.params.at("a");
    if (a < 0.8 && std::abs(trial.params.at("b") - 0.6) < 0.03)
      tenths.insert(static_cast<int>(10 * a));
    CHECK((trial.number < 10 || a < 0.85));
  }
  CHECK(tenths.size() >= 7);
}

TEST_CASE("a cliff of terrible scores does not hide the optimum") {
  const auto function = [](const NamedValues& params) {
    return params.at("a") > 0.8 ? NamedValues{{"y", 1e4}} : bowl(params);
  };
  CHECK(least({square, minimize_y}, function, 30) < 2e-3);
}

TEST_CASE("it learns to keep out of a region that fails") {
  // The score improves towards the failing half, so a model that ignored failures would stay there.
  const auto function = [](const NamedValues& params) {
    return params.at("a") > 0.5 ? NamedValues{}
                                : NamedValues{{"y", bowl(params).at("y") / 2 - params.at("a")}};
  };
  std::ptrdiff_t failed_early = 0;
  std::ptrdiff_t failed_late = 0;
  for (Seed seed = 0; seed < 5; ++seed) {
    const std::vector<Trial> trials = search({square, minimize_y, seed}, function, 30);
    const std::span all(trials);
    failed_early += std::ranges::count(all.first(10), TrialState::failed, &Trial::state);
    failed_late += std::ranges::count(all.last(10), TrialState::failed, &Trial::state);
  }
  CHECK(failed_late < failed_early);
  CHECK(failed_late < 25);
}

TEST_CASE("it proposes new points whatever the values") {
  const auto function = GENERATE(
      Problem([](const NamedValues&) { return NamedValues{}; }),
      Problem([](const NamedValues&) { return NamedValues{{"y", 7}}; }),
      Problem([](const NamedValues& at) { return NamedValues{{"y", at.at("a") * 4e307}}; }));
  const SearchSpace grid{{{"a", 0, 4, Spacing::integer}, {"b", 0, 4, Spacing::integer}}};
  std::set<NamedValues> points;
  for (const Trial& trial : search({grid, minimize_y}, function, 25)) points.insert(trial.params);
  CHECK(points.size() == 25);
}

TEST_CASE("the study records how each point was chosen, a fallback too") {
  // No model fits scores whose sum overflows.
  const auto [size, last] = GENERATE(std::pair(1.0, "model"), std::pair(1e308, "fallback"));
  const auto executor = make_local_executor(
      1, [size = size](const Trial&, const ProgressCallback&) { return NamedValues{{"y", size}}; });
  const OptimizerSetup setup{square, minimize_y};
  const test::ScratchFolder scratch;
  {
    Study study(scratch.path(), {});
    study.define(setup);
    optimize(study, *make_gp(setup), *executor,
             {.trials = 6, .first_guesses = {{{"a", 0.5}, {"b", 0.5}}}});
  }
  const Study reopened(scratch.path(), {});
  CHECK(reopened.ended().at(0).origin == "guess");
  CHECK(reopened.ended().at(4).origin == "start");
  CHECK(reopened.ended().at(5).origin == last);
}

TEST_CASE("running trials push further proposals away") {
  const OptimizerSetup setup{square, minimize_y};
  const auto optimizer = make_gp(setup);
  for (const Trial& trial : search(setup, branin, 10)) optimizer->tell(trial);
  std::vector<NamedValues> running;
  for (int number = 10; number < 14; ++number) {
    const NamedValues params = optimizer->ask().params;
    for (const NamedValues& other : running) {
      CHECK(std::hypot(params.at("a") - other.at("a"), params.at("b") - other.at("b")) > 0.03);
    }
    optimizer->tell({.number = number, .params = running.emplace_back(params)});
  }
}

TEST_CASE("the start lasts until enough trials have ended, however many are running") {
  const std::vector<Trial> trials = search({square, minimize_y}, bowl, 25, 20);
  CHECK(std::ranges::count(trials, "start", &Trial::origin) == 24);
  CHECK(trials.back().origin == "model");
}

TEST_CASE("a large study with many running trials proposes well, and the same when resumed") {
  const OptimizerSetup setup{square, {minimize_y.terms, {{"a", Relation::at_least, 0.4}}}};
  const auto function = [](const NamedValues& params) {
    return params.at("b") > 0.8 ? NamedValues{}
                                : NamedValues{*bowl(params).begin(), *params.begin()};
  };
  constexpr int ended = 1000;
  Random random(1);
  const auto original = make_gp(setup);
  const auto resumed = make_gp(setup);
  std::vector<Trial> trials(ended + 256);
  for (int number = 0; Trial& trial : trials) {
    trial = {.number = number++,
             .params = square.params_at(std::vector{random.uniform(), random.uniform()})};
    original->tell(trial);
  }
  for (Trial& trial : std::span(trials).first(ended)) {
    end(trial, function);
    original->tell(trial);
    if (trial.number % 450 == 0) (void)original->ask();
  }
  for (const Trial& trial : trials) resumed->tell(trial);

  const NamedValues params = resumed->ask().params;
  CHECK(params == original->ask().params);
  CHECK(std::hypot(params.at("a") - 0.4, params.at("b") - 0.6) < 0.02);
}

TEST_CASE("40 trials equal 7 + 13 + 15 + 5 across restarts, bit for bit") {
  const Objective objective{
      {{"y", 1, 50, 0}, {"a", 0, 1, 0}}, {{"a", Relation::at_most, 0.7}}, GENERATE(false, true)};
  const OptimizerSetup setup{square, objective, 5};
  const auto executor = make_local_executor(1, [](const Trial& trial, const ProgressCallback&) {
    if (trial.params.at("b") > 0.8) throw Error("fails");
    return NamedValues{*branin(trial.params).begin(), *trial.params.begin()};
  });
  const auto screen = [](const NamedValues& params) { return Screening{{}, params, params}; };
  const auto points_after = [&](std::initializer_list<int> budgets) {
    const test::ScratchFolder scratch;
    std::vector<NamedValues> points;
    for (const int trials : budgets) {
      Study study(scratch.path(), {});
      if (!study.setup()) study.define(setup);
      REQUIRE(study.setup() == setup);
      optimize(study, *make_gp(setup), *executor, {.trials = trials, .screen = screen});
      REQUIRE(study.started() == trials);
      points.clear();
      for (const Trial& trial : study.ended()) points.push_back(trial.params);
    }
    return points;
  };
  CHECK(points_after({40}) == points_after({7, 20, 35, 40}));
}

}  // namespace bnnopt
