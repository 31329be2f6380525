#include "bnnopt/plugins/samplers.hpp"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "bnnopt/search/optimizer.hpp"

namespace bnnopt {

namespace {

constexpr int max_random_draws = 1000;
constexpr int max_grid_intervals = 4096;

class Sampler : public Optimizer {
 public:
  explicit Sampler(const OptimizerSetup& setup) : space_(setup.space), seed_(setup.seed) {
    validate(space_);
  }

  void tell(const Trial& trial) final { seen_.insert(trial.params); }

 protected:
  [[nodiscard]] const SearchSpace& space() const { return space_; }
  [[nodiscard]] const std::set<NamedValues>& seen() const { return seen_; }
  [[nodiscard]] Random next_stream() const {
    return Random(derive_seed(seed_, "sampler", seen_.size()));
  }

 private:
  SearchSpace space_;
  Seed seed_;
  std::set<NamedValues> seen_;
};

class RandomSampler final : public Sampler {
 public:
  using Sampler::Sampler;

  Proposal ask() override {
    Random random = next_stream();
    NamedValues params;
    for (int draw = 0; draw < max_random_draws; ++draw) {
      for (const Dimension& dimension : space().dimensions) {
        params[dimension.name] = dimension.value_at(random.uniform());
      }
      if (!seen().contains(params)) break;
    }
    return {params, "random"};
  }
};

// It is never listed, since it may have more points than fit in memory.
class Grid {
 public:
  Grid(const SearchSpace& space, int intervals) {
    for (const Dimension& dimension : space.dimensions) {
      std::set<double> values;
      for (int step = 0; step <= intervals; ++step) {
        values.insert(dimension.value_at(1.0 * step / intervals));
      }
      axes_.emplace_back(dimension.name, std::vector(values.begin(), values.end()));
      size_ *= static_cast<double>(values.size());
    }
  }

  [[nodiscard]] bool is_among(const std::set<NamedValues>& points) const {
    const auto is_on_grid = [&](const NamedValues& point) {
      return std::ranges::all_of(axes_, [&](const auto& axis) {
        return std::ranges::binary_search(axis.second, point.at(axis.first));
      });
    };
    return static_cast<double>(std::ranges::count_if(points, is_on_grid)) == size_;
  }

  [[nodiscard]] NamedValues draw(Random& random) const {
    NamedValues point;
    for (const auto& [name, values] : axes_) {
      point[name] = values[random.below(static_cast<int>(values.size()))];
    }
    return point;
  }

 private:
  std::vector<std::pair<std::string, std::vector<double>>> axes_;
  double size_ = 1;
};

// Each grid holds the one before, so no budget need be known in advance. The random order keeps a
// budget that ends within a grid from favouring one end of a range.
class GridSampler final : public Sampler {
 public:
  using Sampler::Sampler;

  Proposal ask() override {
    for (int intervals = 2; intervals <= max_grid_intervals; intervals *= 2) {
      const Grid grid(space(), intervals);
      if (grid.is_among(seen())) continue;
      Random random = next_stream();
      NamedValues params = grid.draw(random);
      while (seen().contains(params)) params = grid.draw(random);
      return {params, "grid"};
    }
    return {*seen().begin(), "grid"};
  }
};

template <class Kind>
std::unique_ptr<Optimizer> make(const OptimizerSetup& setup) {
  return std::make_unique<Kind>(setup);
}

}  // namespace

void register_samplers(Registry& registry) {
  registry.optimizers.add("random", make<RandomSampler>);
  registry.optimizers.add("grid", make<GridSampler>);
}

}  // namespace bnnopt
