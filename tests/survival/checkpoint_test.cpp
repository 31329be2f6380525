#include <utility>

#include "bnnopt/base/files.hpp"
#include "bnnopt/learn/fit.hpp"
#include "bnnopt/plugins/onednn.hpp"
#include "full_disk.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/models.hpp"
#include "support/scratch_folder.hpp"

namespace bnnopt {

namespace {

struct Resuming {
  explicit Resuming(Seed seed = 1) : model(test::random_model(seed)) {
    register_onednn(registry);
    const Dataset stripes = test::stripes(24, seed, model.graph.input_shape());
    data = stripes.relabelled({"a", "b", "c", "d", "e"},
                              {stripes.labels().begin(), stripes.labels().end()});
  }

  [[nodiscard]] FitSummary run(const ProgressCallback& progress = {}) const {
    return fit(registry.trainers.get(), model, data, options, progress);
  }

  void cancel_after(int steps) const {
    CHECK_THROWS_AS(run([&](const Progress&) { return --steps > 0; }), Cancelled);
  }

  test::ScratchFolder scratch;
  Registry registry;
  Model model;
  Dataset data;
  FitOptions options{.recipe = {.epochs = 12, .batch_size = 8, .learning_rate = 1e-3},
                     .checkpoint = {scratch / "checkpoint"},
                     .execution = {.threads = 1}};
};

}  // namespace

TEST_CASE("a resumed run has the bits of an uninterrupted one") {
  const Seed seed = GENERATE(range(Seed{0}, Seed{12}));
  Resuming training(seed);
  FitOptions& options = training.options;
  options.prune = {seed % 4 == 3 ? 0 : 0.3, seed % 2 == 0 ? Pruning::cost_aware : Pruning::uniform};
  if (seed % 3 == 0) options.recipe.optimizer = UpdateMethod::sgd;
  if (seed % 5 == 0) options.cutoffs.hopeless = {1, 0};
  if (seed % 4 == 3) options.weight_types.assign(training.model.graph.size(), FixedType{6, 2});
  const FitSummary whole = training.run();
  REQUIRE(whole.resumed_seconds == 0);

  const auto steps = static_cast<int>(whole.images / 8);
  Random random(seed);
  int taken = 0;
  for (int part = 0; part < 3; ++part) {
    const int more = 1 + static_cast<int>(random.uniform() * (steps - 3) / 3);
    training.cancel_after(more);
    taken += more;
  }
  const FitSummary resumed = training.run([&](const Progress&) { return ++taken <= steps; });
  CHECK(taken == steps);
  CHECK(resumed.resumed_seconds > 0);
  CHECK((resumed.model == whole.model));
  CHECK(resumed.loss == whole.loss);
  CHECK(resumed.errors == whole.errors);
  CHECK(resumed.stopped_early == whole.stopped_early);
}

TEST_CASE_METHOD(Resuming, "a checkpoint that is damaged or of another run is not used") {
  cancel_after(5);
  std::string bytes = read_file(options.checkpoint.file);
  SECTION("seed") { options.seed = 1; }
  SECTION("epochs") { options.recipe.epochs = 11; }
  SECTION("pruning") { options.prune.rate = 0.1; }
  SECTION("weights") { model = test::with_random_tensors(model, 9); }
  SECTION("pixels") {
    data = test::stripes(24, 9, data.shape())
               .relabelled(data.description().class_names,
                           {data.labels().begin(), data.labels().end()});
  }
  SECTION("a flipped bit") { bytes.back() ^= 1; }
  SECTION("a cut") { bytes.resize(bytes.size() / 2); }
  write_file(options.checkpoint.file, bytes);
  CHECK(run().resumed_seconds == 0);
}

TEST_CASE_METHOD(Resuming, "a checkpoint serves another thread count") {
  options.execution.threads = 2;
  cancel_after(5);
  options.execution.threads = 1;
  CHECK(run().resumed_seconds > 0);
}

TEST_CASE_METHOD(Resuming, "a full disk keeps the last checkpoint, and training goes on") {
  const FitSummary whole = run();
  options.checkpoint.seconds = 0;
  std::string detail;
  {
    const test::FullDisk disk(GENERATE(8, 9, 10, 11), 1000);
    CHECK((run([&](const Progress& progress) {
             detail = progress.detail;
             return true;
           }).model == whole.model));
  }
  CHECK_THAT(detail, ContainsSubstring("No space left"));
  const FitSummary resumed = run();
  CHECK(resumed.resumed_seconds > 0);
  CHECK((resumed.model == whole.model));
}

}  // namespace bnnopt
