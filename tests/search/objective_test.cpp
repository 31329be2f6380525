#include "bnnopt/search/objective.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "bnnopt/base/random.hpp"
#include "bnnopt/search/hypervolume.hpp"
#include "bnnopt/search/space.hpp"
#include "support/refusal.hpp"

namespace bnnopt {

TEST_CASE("a dimension's values are evenly spaced on its own scale") {
  const Dimension prune{"prune", 0, 0.99, Spacing::log_remainder, 2};
  CHECK(prune.value_at(0) == 0);
  CHECK(prune.value_at(0.5) == 0.9);
  CHECK(prune.value_at(0.75) == 0.968);
  CHECK(prune.value_at(1) == 0.99);
  CHECK(Dimension{"rate", 0.001, 0.1, Spacing::log, 2}.value_at(0.25) == 0.0032);
  CHECK(Dimension{"size", 0, 2000, Spacing::linear, 2}.value_at(0.617) == 1200);

  const Dimension layers{"layers", 1, 3, Spacing::integer};
  std::map<double, int> counts;
  for (int step = 0; step < 300; ++step) ++counts[layers.value_at((step + 0.5) / 300)];
  CHECK(counts == std::map<double, int>{{1, 100}, {2, 100}, {3, 100}});

  const Dimension listed = Dimension::among("threshold", {0.5, 0.99, 1});
  CHECK(listed.value_at(0.34) == 0.99);
  CHECK(SearchSpace{{layers, listed}}.count() == 9);
  CHECK_FALSE(SearchSpace{{layers, prune}}.count());
}

TEST_CASE("every value lies in its range and survives the trip through its position") {
  Random random(1);
  for (const Dimension& dimension :
       {Dimension{"a", -3, 7.5, Spacing::linear, 2}, Dimension{"b", 0.0123, 0.5, Spacing::log, 2},
        Dimension{"c", 0.05, 0.9955, Spacing::log_remainder, 2},
        Dimension{"d", -2, 40, Spacing::integer}, Dimension{"e", 0.3, 0.3, Spacing::log, 2},
        Dimension::among("f", {0.9, 0.1, 0.999, 0.9})}) {
    for (int draw = 0; draw < 500; ++draw) {
      const double value = dimension.value_at(draw < 2 ? draw : random.uniform());
      CAPTURE(dimension.name, value);
      REQUIRE((value >= dimension.low && value <= dimension.high));
      REQUIRE(dimension.value_at(dimension.position_of(value)) == value);
    }
  }
}

TEST_CASE("a space or an objective that makes no sense is refused") {
  CHECK_REFUSED(validate(SearchSpace{}), "0 dimensions");
  CHECK_REFUSED(validate(SearchSpace{{{"x", 2, 1}}}), "lower end first");
  CHECK_REFUSED(validate(SearchSpace{{{"x", 0, NAN}}}), "finite");
  CHECK_REFUSED(validate(SearchSpace{{{"x", 0, 1, Spacing::log}}}), "above 0");
  CHECK_REFUSED(validate(SearchSpace{{{"x", 0, 1, Spacing::log_remainder}}}), "below 1");
  CHECK_REFUSED(validate(SearchSpace{{{"x", 0, 1.5, Spacing::integer}}}), "whole");
  CHECK_REFUSED(validate(SearchSpace{{{"x"}, {"x"}}}), "rename");
  CHECK_REFUSED(validate(Objective{{{"y", -1}}}), "weight of y is -1");
  CHECK_REFUSED(validate(Objective{{{"y", 0}}}), "all weights are 0");
  CHECK_REFUSED(validate(Objective{{{"y", 1, 2, 2}}}), "bounds of y");
  CHECK_REFUSED(validate(Objective{{{"y"}}, {{"y", Relation::at_most, NAN}}}), "limit of y");
}

TEST_CASE("the score is the weighted mean of normalised metrics") {
  const Objective objective{{{"accuracy", 3, 0.9, 1}, {"cost", 1, 1000, 10, true}}};
  CHECK(objective.score({{"accuracy", 0.92}, {"cost", 100}}) == Approx((3 * 0.2 + 0.5) / 4));
  CHECK(objective.score({{"accuracy", 0.8}, {"cost", 1}}) == Approx((3 * -1 + 1.5) / 4));
  CHECK_REFUSED(objective.score({{"accuracy", 1}}), "'cost'");
}

TEST_CASE("an infeasible point never wins, and of two the nearer miss does") {
  const Objective objective{{{"gain"}},
                            {{"a", Relation::at_least, 1, 0.1}, {"b", Relation::at_most, 8, 1}}};
  const NamedValues on_the_limits{{"gain", -1e9}, {"a", 1}, {"b", 8}};
  const NamedValues near{{"gain", 1}, {"a", 1}, {"b", 8.5}};
  const NamedValues far{{"gain", 1e9}, {"a", 0.9}, {"b", 0}};
  CHECK(objective.violation(on_the_limits) == 0);
  CHECK(objective.violation(far) == Approx(1));
  CHECK(objective.prefers(on_the_limits, near));
  CHECK(objective.prefers(near, far));
  CHECK_FALSE(objective.prefers(far, on_the_limits));
  CHECK(objective.pareto_front(std::vector{far, on_the_limits, near}) == std::vector{1});
}

TEST_CASE("the Pareto front equals that of a comparison of all pairs") {
  const Objective objective{{{"x", 1}, {"y", 2, 1, 0}, {"z", 0}}, {{"x", Relation::at_most, 4}}};
  for (Seed seed = 0; seed < 30; ++seed) {
    Random random(seed);
    std::vector<NamedValues> points(40);
    for (NamedValues& point : points) {
      for (const char* name : {"x", "y", "z"}) point[name] = random.below(6);
    }
    std::vector<int> expected;
    for (int index = 0; index < 40; ++index) {
      NamedValues& own = points[index];
      bool stays = own["x"] <= 4;
      for (int at = 0; at < 40; ++at) {
        NamedValues& other = points[at];
        const bool covers =
            other["x"] >= own["x"] && other["y"] <= own["y"] && other["z"] >= own["z"];
        if (covers && other["x"] <= 4 && (other != own || at < index)) stays = false;
      }
      if (stays) expected.push_back(index);
    }
    std::vector<int> front = objective.pareto_front(points);
    CHECK(std::ranges::is_sorted(front, std::greater{},
                                 [&](int index) { return objective.score(points[index]); }));
    std::ranges::sort(front);
    CHECK(front == expected);
  }
}

TEST_CASE("a point's hypervolume improvement is the count of unit cells that only it dominates") {
  const int axes = GENERATE(1, 2, 3, 4);
  constexpr int side = 5;
  Random random(axes);
  const auto draw = [&] {
    std::vector<double> point(axes);
    for (double& gain : point) gain = random.below(side + 2) - 1;
    return point;
  };
  for (int round = 0; round < 100; ++round) {
    std::vector<std::vector<double>> points(round % 10);
    std::ranges::generate(points, draw);
    const std::vector<double> added = draw();
    int cells = 0;
    for (int cell = 0; cell < std::pow(side, axes); ++cell) {
      const auto dominates = [&](const std::vector<double>& point) {
        int rest = cell;
        return std::ranges::all_of(
            point, [&](double gain) { return gain > std::exchange(rest, rest / side) % side; });
      };
      cells += dominates(added) && std::ranges::none_of(points, dominates) ? 1 : 0;
    }
    REQUIRE(OpenRegion(axes, points).improvement(added) == cells);
  }
  CHECK_REFUSED(validate(Objective{std::vector<Term>(7), {}, true}), "use at most 6");
}

}  // namespace bnnopt
