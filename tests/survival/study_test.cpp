#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <fstream>
#include <map>
#include <set>
#include <thread>

#include "bnnopt/ir/model_file.hpp"
#include "bnnopt/search/study.hpp"
#include "explore/fixture.hpp"
#include "full_disk.hpp"

namespace bnnopt {

namespace {

namespace fs = std::filesystem;

struct Survival : Fixture {
  [[nodiscard]] ExploreOptions brief(const std::string& folder, int trials) const {
    ExploreOptions options = options_for(folder, trials);
    options.goal.limits.min_accuracy = 0;
    options.training.recipe.epochs = 2;
    options.training.samples = 2;
    options.finalists = 1;
    return options;
  }
};

// All but the journal, which holds times.
std::map<fs::path, std::string> files_in(const fs::path& folder) {
  std::map<fs::path, std::string> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.path().filename() != "study.jsonl")
      files[fs::relative(entry, folder)] = entry.is_directory() ? "" : read_file(entry);
  }
  return files;
}

std::vector<Trial> ended_in(const fs::path& folder) {
  return fs::exists(folder / "study.jsonl") ? Study::read(folder)->ended() : std::vector<Trial>{};
}

// A trial's seconds would differ if it had run again.
void require_kept(const std::vector<Trial>& before, const fs::path& folder) {
  std::vector<Trial> after = ended_in(folder);
  REQUIRE(after.size() >= before.size());
  after.resize(before.size());
  REQUIRE(after == before);
}

void require_whole_models(const fs::path& folder) {
  for (const auto& [path, bytes] : files_in(folder)) {
    if (path.extension() == ".bnn") REQUIRE(load_model(folder / path).trained);
  }
}

}  // namespace

TEST_CASE_METHOD(Survival, "100 kills at random moments lose nothing") {
  ExploreOptions options = options_for("whole", 10);
  options.goal.strategy = Strategy::pareto;
  const auto start = std::chrono::steady_clock::now();
  const ExploreSummary whole = run(options);
  const auto longest_life = (std::chrono::steady_clock::now() - start) / 10;

  options.training.checkpoint.seconds = 0;
  Random random(1);
  int kills = 0;
  for (int study = 0; kills < 100; ++study) {
    options.folder = scratch / std::to_string(study);
    for (int status = -1; status != 0;) {
      const std::vector<Trial> before = ended_in(options.folder);
      const pid_t child = fork();
      if (child == 0)
        _exit(test::refusal([&] { static_cast<void>(run(options)); }).empty() ? 0 : 1);
      std::this_thread::sleep_for(longest_life * (1 + kills / 100) * random.uniform());
      kill(child, SIGKILL);
      REQUIRE(waitpid(child, &status, 0) == child);
      REQUIRE((status == 0 || status == SIGKILL));
      kills += status == SIGKILL ? 1 : 0;
      require_kept(before, options.folder);
    }
    check_same_choices(whole, read_study(options.folder));
    CHECK((files_in(options.folder) == files_in(scratch / "whole")));
  }
}

TEST_CASE_METHOD(Survival, "a failure at each write leaves the old state or the new") {
  const int failures = GENERATE(1, 1000);
  const ExploreSummary whole = run(brief("whole", 2));
  int first = 0;
  for (bool struck = true; struck; ++first) {
    CAPTURE(failures, first);
    const ExploreOptions options = brief(std::to_string(first), 2);
    std::set<int> announced;
    {
      ExploreOptions watched = options;
      watched.on_result = [&](const DesignResult& result) { announced.insert(result.number); };
      const test::FullDisk disk(first, failures);
      const std::string message = test::refusal([&] { static_cast<void>(run(watched)); });
      if (!message.empty()) CHECK_THAT(message, ContainsSubstring("No space left"));
      struck = test::FullDisk::has_struck();
    }
    const std::vector<Trial> before = ended_in(options.folder);
    for (const int number : announced)
      CHECK(std::ranges::count(before, number, &Trial::number) == 1);
    require_whole_models(options.folder);
    check_same_choices(whole, run(options));
    require_kept(before, options.folder);
    REQUIRE((files_in(options.folder) == files_in(scratch / "whole")));
  }
  CHECK(first > 40);
}

TEST_CASE("a study whose write has failed goes on from what is on disk") {
  const test::ScratchFolder scratch;
  for (int first = 0; first < 3; ++first) {
    const fs::path folder = scratch / std::to_string(first);
    Study study(folder, {});
    study.add_note("before", {});
    {
      const test::FullDisk disk(first, 1);
      CHECK_REFUSED(study.record({.number = 0}), "No space left");
    }
    study.add_note("after", {});
    CHECK(study.pending().empty());
    CHECK(Study::read(folder)->pending().empty());
    CHECK(Study::read(folder)->note("after"));
  }
}

TEST_CASE_METHOD(Survival, "a search resumes from a cut at any byte of a trial's record") {
  const ExploreSummary whole = run(brief("whole", 2));
  ExploreOptions options = brief("cut", 2);
  options.on_result = [](const DesignResult&) { throw Cancelled(); };
  CHECK_THROWS_AS(run(options), Cancelled);
  options.on_result = {};
  const fs::path journal = options.folder / "study.jsonl";
  const std::string bytes = read_file(journal);
  const std::size_t last_record = bytes.rfind('\n', bytes.size() - 2) + 1;

  // Every cut must read as the first does, and the whole search is run from some of them.
  std::ofstream(journal) << bytes.substr(0, last_record);
  const auto expected = Study::read(options.folder);
  REQUIRE(expected->pending().size() == 1);
  for (std::size_t size = last_record; size < bytes.size(); ++size) {
    std::ofstream(journal) << bytes.substr(0, size);
    const auto cut = Study::read(options.folder);
    REQUIRE((cut->pending() == expected->pending() && cut->ended() == expected->ended()));
    if ((size - last_record) % 500 == 0 || size == bytes.size() - 1)
      check_same_choices(whole, run(options));
  }
}

TEST_CASE_METHOD(Survival, "a long run of a study goes on from its checkpoint") {
  int steps = 0;
  const auto count_steps = [&](const Progress& progress) {
    steps += progress.detail == "the baseline" ? 1 : 0;
    return true;
  };
  const ExploreSummary whole = run(options_for("whole", 1), count_steps);
  const int all_steps = std::exchange(steps, 0);
  const ExploreOptions options = options_for("parts", 1);
  CHECK_THROWS_AS(
      run(options, [&](const Progress& part) { return count_steps(part) && steps < 40; }),
      Cancelled);
  check_same_choices(whole, run(options, count_steps));
  CHECK(steps == all_steps);
}

TEST_CASE_METHOD(Survival, "a process trains what a thread does, whatever the options") {
  ExploreOptions options = brief("threads", 3);
  SECTION("of the defaults") {}
  SECTION("of the paper, for latency") {
    options.warm_start = options.distil = false;
    options.training.design.pruning = Pruning::uniform;
    options.training.recipe = {
        .epochs = 3, .batch_size = 20, .optimizer = UpdateMethod::sgd, .shift = 1};
    options.goal = {
        .strategy = Strategy::s1, .limits = {.min_accuracy = 0}, .cost = CostMetric::latency};
    options.plan.max_dsp = 12;
  }
  SECTION("on floats, with a dimension of the caller's") {
    const Dataset& images = splits.train;
    std::vector<float> pixels(images.shape().size() * images.size());
    for (int image = 0; image < images.size(); ++image)
      images.read(image, std::span(pixels).subspan(image * images.shape().size()));
    for (float& value : pixels) value += 0.25F;
    splits.train =
        Dataset(images.description(), pixels, {images.labels().begin(), images.labels().end()});
    options.space.own = {{{"momentum", 0.5, 0.9},
                          [](double value, Design&, Recipe& recipe) { recipe.momentum = value; }}};
  }
  const ExploreSummary on_threads = run(options);
  options.folder = scratch / "processes, 100% \xff";
  options.executor = "processes";
  check_same_choices(on_threads, run(options));
  CHECK((files_in(options.folder) == files_in(scratch / "threads")));
}

TEST_CASE_METHOD(Survival, "a trainer that a process lacks ends the search, and fails no trial") {
  registry.trainers.add("linked", TrainerFactory(registry.trainers.get()));
  ExploreOptions options = brief("study", 1);
  options.training.trainer = "linked";
  options.executor = "processes";
  CHECK_REFUSED(run(options), "linked");
  CHECK(Study::read(options.folder)->pending().size() == 1);
  options.executor = "threads";
  CHECK(run(options).trials.at(0).state == TrialState::complete);
}

}  // namespace bnnopt
