#include "bnnopt/plugins/samplers.hpp"

#include <algorithm>
#include <set>

#include "bnnopt/search/optimizer.hpp"
#include "support/catch.hpp"

namespace bnnopt {

namespace {

// Each point comes from a new optimizer, as after a restart.
std::vector<NamedValues> proposals(const char* name, const OptimizerSetup& setup, int count) {
  Registry registry;
  register_samplers(registry);
  const auto lasting = registry.optimizers.get(name)(setup);
  std::vector<NamedValues> points;
  for (int number = 0; number < count; ++number) {
    const auto restarted = registry.optimizers.get(name)(setup);
    for (const NamedValues& params : points) restarted->tell({.params = params});
    const Proposal proposal = restarted->ask();
    REQUIRE(proposal.params == lasting->ask().params);
    REQUIRE(proposal.origin == name);
    lasting->tell({.params = points.emplace_back(proposal.params)});
  }
  return points;
}

}  // namespace

TEST_CASE("grid search finishes each grid before the next finer one") {
  const SearchSpace space{{{"a", 0, 4}, {"b", 1, 2, Spacing::integer}, {"fixed", 7, 7}}};
  const std::vector<NamedValues> points = proposals("grid", {space}, 18);
  for (const double step : {2.0, 1.0, 0.5}) {
    std::set<NamedValues> grid;
    for (int index = 0; index * step <= 4; ++index) {
      for (const double b : {1, 2}) grid.insert({{"a", index * step}, {"b", b}, {"fixed", 7}});
    }
    CHECK(std::set(points.begin(), points.begin() + std::ssize(grid)) == grid);
  }
}

TEST_CASE("random search is uniform on each dimension's scale, and follows its seed") {
  const SearchSpace space{{{"rate", 1e-4, 1, Spacing::log}}};
  const std::vector<NamedValues> points = proposals("random", {space}, 200);
  const auto low = std::ranges::count_if(points, [](auto& at) { return at.at("rate") < 1e-2; });
  CHECK((low > 75 && low < 125));
  CHECK(proposals("random", {.space = space, .seed = 1}, 1).front() != points.front());
}

TEST_CASE("a sampler repeats a point only when none is left, and takes a vast space") {
  const char* name = GENERATE("random", "grid");
  const SearchSpace small{{{"a", 0, 5, Spacing::integer}, {"b", 0, 1, Spacing::integer}}};
  const std::vector<NamedValues> points = proposals(name, {small}, 13);
  CHECK(std::set(points.begin(), points.end() - 1).size() == 12);

  SearchSpace vast;
  while (vast.size() < 64) vast.dimensions.push_back({std::to_string(vast.size())});
  const std::vector<NamedValues> two = proposals(name, {vast}, 2);
  CHECK(two.front() != two.back());
}

}  // namespace bnnopt
