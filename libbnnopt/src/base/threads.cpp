#include "bnnopt/base/threads.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>
#include <thread>

#include "bnnopt/base/error.hpp"

namespace bnnopt {

namespace {

namespace fs = std::filesystem;

constexpr int max_threads = 1024;
constexpr double unlimited = std::numeric_limits<double>::infinity();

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

double memory_limit_in(const fs::path& folder) {
  double bytes = 0;
  if (!(std::ifstream(folder / "memory.max") >> bytes))
    std::ifstream(folder / "memory.limit_in_bytes") >> bytes;
  return bytes > 0 ? bytes : unlimited;
}

// Each line is "id:controllers:/group", and each ancestor of the group can set a limit.
double within_cgroup(double amount, const fs::path& root, double (*limit_in)(const fs::path&)) {
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(groups, id, ':') &&
                                           std::getline(groups, controllers, ':') &&
                                           std::getline(groups, group);) {
    fs::path folder = root / "sys/fs/cgroup" / controllers;
    amount = std::min(amount, limit_in(folder));
    for (const fs::path& part : fs::path(group).relative_path()) {
      amount = std::min(amount, limit_in(folder /= part));
    }
  }
  return amount;
}

int affinity_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return static_cast<int>(std::thread::hardware_concurrency());
}

}  // namespace

int available_threads(const fs::path& root) {
  return std::max(1, static_cast<int>(within_cgroup(affinity_cores(), root, quota_in)));
}

std::int64_t available_memory(const fs::path& root) {
  const auto installed = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return static_cast<std::int64_t>(within_cgroup(installed, root, memory_limit_in));
}

int resolve_threads(int threads) {
  if (threads < 0 || threads > max_threads) {
    throw Error(
        fmt::format("threads is {}; use 1 to {}, or 0 for all cores", threads, max_threads));
  }
  return threads == 0 ? available_threads() : threads;
}

}  // namespace bnnopt
