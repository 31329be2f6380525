// The files from which a training run starts or goes on: a checkpoint, and those of a worker's job.

#include <array>
#include <limits>
#include <utility>

#include "bnnopt/base/files.hpp"
#include "bnnopt/base/temporary_folder.hpp"
#include "bnnopt/ir/model_file.hpp"
#include "bnnopt/learn/fit.hpp"
#include "flow/explore/run_files.hpp"
#include "idle_trainer.hpp"
#include "mutators.hpp"
#include "sealed.hpp"
#include "search/job_files.hpp"
#include "use.hpp"

namespace bnnopt::fuzz {

namespace {

enum Form { checkpoint, job, trial, forms };

// Each is one batch.
constexpr int epochs = 8;
constexpr std::array job_files{"job/run.json", "data/data.json", "data/train", "data/validation",
                               "data/soft_targets"};

template <class Pixel>
Dataset two_images() {
  return {{{3, 3, 1}, {"cat", "dog"}}, std::vector<Pixel>(18, 1), {0, 1}};
}

// Returns the number of steps that it took, and cancels the run after `most`.
int train_with(const fs::path& file, int most) {
  static const Model model = small_model();
  const FitOptions options{.recipe = {.epochs = epochs},
                           .prune = {.rate = 0.25},
                           .checkpoint = {file, std::numeric_limits<double>::infinity()},
                           .execution = {.threads = 1}};
  int steps = 0;
  try {
    static_cast<void>(fit(make_idle_trainer, model, two_images<float>(), options,
                          [&](const Progress& /*progress*/) { return ++steps < most; }));
  } catch (const Cancelled&) {
    return most;
  }
  return steps;
}

std::string job_seed(const fs::path& folder) {
  const auto targets = std::make_shared<const Tensor>(std::vector{2, 2}, std::vector(4, 0.5F));
  exploration::write_data(folder / "job",
                          {two_images<std::uint8_t>(), {two_images<float>(), {{100}, {50}}}},
                          targets.get());
  const TrainOptions training{
      .design = {.exits = 2, .exit_after = {"conv1"}, .exit_threshold = 0.5},
      .recipe = {.epochs = 2}};
  exploration::write_run(folder / "job", {small_model(), training, PlanOptions{}});
  std::string seed;
  for (const char* name : job_files) seed += joined({read_file(folder / name), ""});
  return seed;
}

Seeds seeds() {
  const TemporaryFolder folder;
  train_with(folder / "checkpoint", 3);
  write_trial(folder / "trial", {3, TrialState::complete, {{"scale", 0.5}}, {{"ece", 0.1}}});
  Seeds seeds{"1" + job_seed(folder.path()), "2" + read_file(folder / "trial")};
  for (const std::string& seed : sealed_seeds(read_file(folder / "checkpoint"), "checkpoint"))
    seeds.push_back("0" + seed);
  return seeds;
}

void read_checkpoint(Input& input, const fs::path& folder) {
  put(folder / "checkpoint", sealed_file(input, "checkpoint"));
  int steps = 0;
  require_usable([&] {
    steps = train_with(folder / "checkpoint", epochs + 1);
    if (steps > epochs) throw Error("the run goes on beyond its last step");
  });
  if (steps == epochs) throw Error("the run ignored it");
}

void read_job(Input& input, const fs::path& folder) {
  static const Model model = small_model();
  for (const char* name : job_files) put(folder / name, input.part());
  save_model(model, folder / "job/start.bnn");
  const auto [run, splits] = exploration::read_job(folder / "job");
  const EvaluationSet& set = splits.validation;
  for (const Dataset* part : {&splits.train, &set.labelled, &set.out_of_distribution})
    use_images(*part);
  validate(model, splits.train,
           {.recipe = run.training.recipe, .soft_targets = run.training.soft_targets});
  if (run.plan) static_cast<void>(run.plan->budget());
  require_match(model, set.labelled);
  std::vector<float> values(set.labelled.shape().size());
  gaussian_noise(set.labelled.shape(), 1, set.noise_like, model.preprocessing, set.noise_seed)
      .read(0, values);
}

void read(Input input, const fs::path& folder) {
  const int form = input.choice(forms);
  if (form == checkpoint) read_checkpoint(input, folder);
  if (form == job) read_job(input, folder);
  if (form != trial) return;
  put(folder / job_result, input.rest());
  if (!read_trial(folder / job_result)) throw Error("it holds no trial");
}

}  // namespace

Harness training_harness() { return {"training", seeds, read, mutate_text}; }

}  // namespace bnnopt::fuzz
