#include "bnnopt/flow/worker.hpp"

#include <utility>

#include "bnnopt/search/jobs.hpp"
#include "flow/explore/run_files.hpp"

namespace bnnopt {

void work_on(const Registry& registry, const std::filesystem::path& job,
             const ProgressCallback& progress) {
  auto given = exploration::read_job(job);
  // A backend that is missing is no fault of the trial's.
  static_cast<void>(registry.trainers.get(given.first.training.trainer));
  static_cast<void>(registry.evaluators.get(given.first.training.evaluator));
  const auto train = [&](const Trial& /*trial*/, const ProgressCallback& goes_on) {
    return exploration::perform(registry, given.second, std::move(given.first),
                                job / exploration::trained_model, goes_on);
  };
  serve_job(job, train, progress);
}

}  // namespace bnnopt
