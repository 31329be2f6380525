#pragma once

#include <algorithm>
#include <string>

#include "bnnopt/base/files.hpp"
#include "bnnopt/flow/explore.hpp"
#include "bnnopt/ir/builder.hpp"
#include "bnnopt/plugins/gp.hpp"
#include "bnnopt/plugins/onednn.hpp"
#include "support/data.hpp"
#include "support/refusal.hpp"
#include "support/scratch_folder.hpp"

namespace bnnopt {

inline Model small_network() {
  GraphBuilder net({8, 8, 1});
  NodeId value = net.conv(GraphBuilder::input(), 6, {{.size = 3}, {.size = 3}});
  value = net.flatten(net.max_pool(net.relu(value), 2));
  return net.finish({net.dense(net.relu(net.dense(value, 16)), 4)});
}

inline Splits splits_with_test(Seed test_seed) {
  return make_splits({test::stripes(420, 1, {8, 8, 1}), test::stripes(60, test_seed, {8, 8, 1})},
                     100);
}

// A real search that takes a fraction of a second.
struct Fixture {
  Fixture() {
    register_onednn(registry);
    register_gp(registry);
  }

  [[nodiscard]] ExploreOptions options_for(const std::string& folder, int trials,
                                           Preset preset = Preset::standard) const {
    ExploreOptions options = explore_options(preset);
    options.folder = scratch / folder;
    options.trials = trials;
    options.training.recipe = {.epochs = 6, .batch_size = 32};
    options.training.execution.threads = 1;
    return options;
  }

  [[nodiscard]] ExploreSummary run(const ExploreOptions& options,
                                   const ProgressCallback& progress = {}) const {
    return explore(registry, network, splits, options, progress);
  }

  test::ScratchFolder scratch;
  Registry registry;
  Model network = small_network();
  Splits splits = splits_with_test(2);
};

inline void check_same_choices(const ExploreSummary& one, const ExploreSummary& other) {
  const auto same = [](const DesignResult& left, const DesignResult& right) {
    return left.number == right.number && left.design == right.design &&
           left.validation == right.validation && left.model.filename() == right.model.filename() &&
           (left.model.empty() || read_file(left.model) == read_file(right.model));
  };
  CHECK_FALSE(one.front.empty());
  CHECK(std::ranges::equal(one.trials, other.trials, same));
  CHECK(std::ranges::equal(one.front, other.front, same));
}

}  // namespace bnnopt
