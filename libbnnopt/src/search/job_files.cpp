#include "search/job_files.hpp"

#include <fmt/format.h>

#include <system_error>

#include "bnnopt/base/files.hpp"
#include "bnnopt/search/jobs.hpp"
#include "search/trial_json.hpp"

namespace bnnopt {

void write_trial(const std::filesystem::path& file, const Trial& trial) {
  write_file(file, one_line(trial));
}

std::optional<Trial> read_trial(const std::filesystem::path& file) {
  try {
    return CheckedJson::parse(read_file(file)).get<Trial>();
  } catch (const Error&) {
    return {};
  } catch (const CheckedJson::exception&) {
    return {};
  }
}

void serve_job(const std::filesystem::path& job, const TrialFunction& function,
               const ProgressCallback& progress) {
  const std::optional<Trial> trial = read_trial(job / job_request);
  if (!trial) throw Error(fmt::format("'{}' holds no trial; name a job's folder", job.string()));
  write_file(job / job_begun, "");
  try {
    const auto executor = make_local_executor(1, function);
    executor->start(*trial);
    const std::optional<Trial> ended = executor->wait(progress);
    if (!ended) {
      write_file(job / job_stopped, "");
      throw Cancelled();
    }
    write_trial(job / job_result, *ended);
  } catch (const Error&) {
    // The trial is not to blame, and this way of saying so works on a full disk too.
    std::error_code ignored;
    std::filesystem::remove(job / job_begun, ignored);
    throw;
  }
}

}  // namespace bnnopt
