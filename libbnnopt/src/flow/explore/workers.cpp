#include "flow/explore/workers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "bnnopt/base/files.hpp"
#include "bnnopt/base/threads.hpp"
#include "bnnopt/plugin/loader.hpp"
#include "bnnopt/search/jobs.hpp"
#include "flow/explore/folder.hpp"
#include "flow/explore/run_files.hpp"
#include "flow/explore/settings.hpp"
#include "search/workers.hpp"

namespace bnnopt::exploration {

namespace {

namespace fs = std::filesystem;

// Positions among the names of executors. Those of clusters follow.
enum Place : std::size_t { in_threads, in_processes, on_cluster };

Place place_of(const Registry& registry, const ExploreOptions& options) {
  std::vector<std::string_view> names{"threads", "processes"};
  for (const auto& entry : registry.executors.entries()) names.emplace_back(entry.first);
  return static_cast<Place>(
      std::min<std::size_t>(find_name("executor", options.executor, names), on_cluster));
}

// A generous guess: values and their gradients, and a dozen copies of the weights.
double training_bytes(const Graph& graph, int batch_size) {
  double floats = 0;
  for (const Node& node : graph.nodes) {
    floats += 3.0 * batch_size * static_cast<double>(node.shape.size());
    if (node.weights() != nullptr) floats += 12 * static_cast<double>(node.weights()->size());
  }
  return floats * sizeof(float);
}

// One trial keeps its threads as busy as several would, down to a few dozen images for each, and it
// leaves none idle at the end. Trials also build on earlier ones, so many workers need more of
// them.
int fastest_workers(const Graph& baseline, const ExploreOptions& options) {
  const TrainOptions& training = options.training;
  constexpr int few = 8;
  constexpr int images_per_thread = 32;
  const int threads = resolve_threads(training.execution.threads);
  const double fitting = 0.5 * static_cast<double>(available_memory()) /
                         training_bytes(baseline, training.recipe.batch_size);
  const int most = static_cast<int>(std::clamp<double>(fitting, 1, std::max(few, threads / few)));
  const int threads_each = std::max(training.recipe.batch_size / images_per_thread, 2);
  // The most that leave at most an eighth of the threads idle.
  int workers =
      std::clamp(threads / threads_each, 1, std::min(most, options.trials.value_or(most)));
  while (threads % workers * few > threads) --workers;
  return workers;
}

std::vector<std::string> worker_command(const Registry& registry, const fs::path& job) {
  std::vector<std::string> command{plugin_folder().parent_path() / "bnnopt-worker", job};
  for (const fs::path& module : registry.modules) {
    if (module.parent_path() != plugin_folder()) command.push_back(module);
  }
  return command;
}

}  // namespace

int count_workers(const Registry& registry, const Graph& baseline, const ExploreOptions& options) {
  const bool is_cluster = place_of(registry, options) == on_cluster;
  if (!is_cluster && !options.job_options.empty())
    throw Error("job-option counts only on a cluster; name its executor");
  const int workers = options.workers.value_or(is_cluster ? default_cluster_workers
                                                          : fastest_workers(baseline, options));
  validate_workers(workers);
  return std::min(workers, options.trials.value_or(workers));
}

Workers::Workers(const Registry& registry, const Splits& splits, const ExploreOptions& options,
                 const Study& study, int count)
    : registry_(registry),
      splits_(splits),
      options_(options),
      data_checksum_(study.settings().at(training_data_setting)),
      count_(count) {}

bool Workers::are_a_cluster() const { return place_of(registry_, options_) == on_cluster; }

int Workers::sharers(int runs) const {
  if (!are_a_cluster()) return runs;
  return resolve_threads(options_.training.execution.threads) / job_options(runs).cores;
}

JobOptions Workers::job_options(int runs) const {
  const int asked = options_.training.execution.threads;
  return {.folder = jobs_path(options_.folder),
          .workers = runs,
          .cores = std::max(are_a_cluster() ? asked : resolve_threads(asked) / runs, 1),
          .options = options_.job_options,
          .is_first = false};
}

void Workers::require_ready() const {
  if (!are_a_cluster()) return;
  JobOptions jobs = job_options(count_);
  jobs.is_first = true;
  static_cast<void>(registry_.executors.get(options_.executor)(jobs));
}

Run Workers::completed(Run run, const std::string& name, int threads) const {
  TrainOptions& training = run.training;
  training.execution.threads = threads;
  training.checkpoint = {fs::absolute(checkpoint_path(options_.folder, name)),
                         options_.training.checkpoint.seconds, data_checksum_};
  // A job's registry may have another first entry.
  training.trainer = registry_.trainers.name(training.trainer);
  training.evaluator = registry_.evaluators.name(training.evaluator);
  if (options_.goal.cost == CostMetric::latency) run.plan = options_.plan;
  return run;
}

NamedValues Workers::perform_here(const std::string& name, Run run,
                                  const ProgressCallback& progress) const {
  const int threads = resolve_threads(options_.training.execution.threads) / run.sharers;
  return perform(registry_, splits_, completed(std::move(run), name, std::max(threads, 1)),
                 model_path(options_.folder, name), progress);
}

std::unique_ptr<Executor> Workers::executor(int runs, std::string (*name_of)(int), RunOf run_of) {
  const Place place = place_of(registry_, options_);
  const auto shared_run_of = [sharers = sharers(runs),
                              run_of = std::move(run_of)](const Trial& trial) {
    Run run = run_of(trial);
    run.sharers = sharers;
    return run;
  };
  if (place == in_threads) {
    return make_local_executor(
        runs, [=, this](const Trial& trial, const ProgressCallback& progress) {
          return perform_here(name_of(trial.number), shared_run_of(trial), progress);
        });
  }

  JobOptions jobs = job_options(runs);
  jobs.prepare = [=, this, threads = jobs.cores](const Trial& trial, const fs::path& job) {
    const Run run = completed(shared_run_of(trial), name_of(trial.number), threads);
    try {
      if (!has_written_data_) write_data(job, splits_, run.training.soft_targets.get());
      has_written_data_ = true;
      write_run(job, run);
    } catch (const Error& error) {
      throw SearchFault(error.what());
    }
    return worker_command(registry_, job);
  };
  // Only the search writes among the models, since a job may outlive it.
  jobs.collect = [=, this](const Trial& trial, const fs::path& job) {
    write_file(model_path(options_.folder, name_of(trial.number)), read_file(job / trained_model));
  };
  return place == on_cluster ? registry_.executors.get(options_.executor)(jobs)
                             : make_process_executor(jobs);
}

}  // namespace bnnopt::exploration
