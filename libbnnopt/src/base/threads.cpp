#include "bnnopt/base/threads.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <thread>

#include "bnnopt/base/error.hpp"

namespace bnnopt {

namespace {

namespace fs = std::filesystem;

constexpr int max_threads = 1024;
constexpr double unlimited = max_threads;

// Version 2 of cgroups keeps quota and period in one file, and version 1 in two.
double quota_in(const fs::path& folder) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? quota / period : unlimited;
}

// Each line is "id:controllers:/group", and each ancestor of the group can set a limit.
double cgroup_quota(const fs::path& root) {
  double cores = unlimited;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(groups, id, ':') &&
                                           std::getline(groups, controllers, ':') &&
                                           std::getline(groups, group);) {
    fs::path folder = root / "sys/fs/cgroup" / controllers;
    cores = std::min(cores, quota_in(folder));
    for (const fs::path& part : fs::path(group).relative_path()) {
      cores = std::min(cores, quota_in(folder /= part));
    }
  }
  return cores;
}

int affinity_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return static_cast<int>(std::thread::hardware_concurrency());
}

}  // namespace

int available_threads(const fs::path& root) {
  return std::max(1, std::min(affinity_cores(), static_cast<int>(cgroup_quota(root))));
}

int resolve_threads(int threads) {
  if (threads < 0 || threads > max_threads) {
    throw Error(
        fmt::format("threads is {}; use 1 to {}, or 0 for all cores", threads, max_threads));
  }
  return threads == 0 ? available_threads() : threads;
}

}  // namespace bnnopt
