#include "flow/explore/folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <system_error>

#include "base/durable.hpp"

namespace bnnopt::exploration {

namespace {

namespace fs = std::filesystem;

constexpr const char* models = "models";
constexpr const char* checkpoints = "checkpoints";

void discard_if(const fs::path& folder, const auto& is_litter) {
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator(folder, ignored)) {
    if (is_litter(file)) discard(file);
  }
}

}  // namespace

std::string trial_run(int number) { return fmt::format("trial-{:04}", number); }

std::string finalist_run(int number) { return fmt::format("finalist-{:04}", number); }

fs::path model_path(const fs::path& folder, const std::string& run) {
  return folder / models / (run + ".bnn");
}

fs::path checkpoint_path(const fs::path& folder, const std::string& run) {
  return folder / checkpoints / (run + ".checkpoint");
}

fs::path jobs_path(const fs::path& folder) { return folder / ".jobs"; }

void discard(const fs::path& path) {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

void discard_partial_files(const fs::path& folder) {
  for (const fs::path& place : {folder, folder / models, folder / checkpoints}) {
    discard_if(place, [](const fs::path& file) {
      return file.extension() == partial_extension && fs::is_regular_file(file);
    });
  }
}

void discard_working_files(const fs::path& folder, const Study& study) {
  discard(jobs_path(folder));
  discard_if(folder / checkpoints, [&](const fs::path& file) {
    return file.extension() == ".checkpoint" &&
           std::ranges::none_of(study.pending(), [&](const Trial& trial) {
             return file.stem() == trial_run(trial.number);
           });
  });
  std::error_code unless_empty;
  fs::remove(folder / checkpoints, unless_empty);
}

}  // namespace bnnopt::exploration
