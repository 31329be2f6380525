#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <limits>
#include <numeric>

#include "bnnopt/base/files.hpp"
#include "bnnopt/base/mask.hpp"
#include "bnnopt/base/threads.hpp"
#include "bnnopt/plugin/registry.hpp"
#include "support/compare.hpp"
#include "support/refusal.hpp"
#include "support/scratch_folder.hpp"

namespace bnnopt::test {

namespace {

namespace fs = std::filesystem;

constexpr std::uint32_t draws = 40'000;

// Within 4.5 deviations of a binomial share.
Approx share_near(double probability) {
  return Approx(probability).margin(4.5 * std::sqrt(probability * (1 - probability) / draws));
}

double share_where(auto&& holds) {
  int count = 0;
  for (std::uint32_t index = 0; index < draws; ++index) count += holds(index) ? 1 : 0;
  return static_cast<double>(count) / draws;
}

// Whether a unit is dropped, at `position` along one axis: seed, layer, image, sample or unit.
bool is_dropped(int axis, std::uint32_t position, double rate) {
  std::array<std::uint32_t, 5> at{1, 2, 3, 4, 5};
  at.at(axis) = position;
  return !is_kept({at[0], at[1], at[2], at[3]}, at[4], drop_threshold(rate));
}

auto files_in(const ScratchFolder& folder) {
  return std::distance(fs::directory_iterator(folder.path()), fs::directory_iterator());
}

}  // namespace

TEST_CASE("Threefry gives Random123's known answers", "[base]") {
  CHECK(threefry({0, 0}, {0, 0}) == RandomWords{0x9d1c5ec6, 0x8bd50731});
  CHECK(threefry({~0U, ~0U}, {~0U, ~0U}) == RandomWords{0xfd36d048, 0x2d17272c});
  CHECK(threefry({0x13198a2e, 0x03707344}, {0x243f6a88, 0x85a308d3}) ==
        RandomWords{0xba3e4725, 0xf27d669e});
}

TEST_CASE("four units take the four halves of one draw", "[base]") {
  const MaskKey key{.seed = 0x13198a2e, .layer = 0x0370, .image = 0x243f6a88, .sample = 0x7344};
  CHECK(mask_block(key, 0x85a308d3) == RandomWords{0xba3e4725, 0xf27d669e});
  for (std::uint32_t unit = 0; const std::uint32_t draw : {0x5ec6, 0x9d1c, 0x0731, 0x8bd5}) {
    CHECK(is_kept({}, unit, draw));
    CHECK_FALSE(is_kept({}, unit++, draw + 1));
  }
}

TEST_CASE("masks drop at their rate, independently along each axis of their key", "[base]") {
  for (int axis = 0; axis < 5; ++axis) {
    CHECK(share_where([&](auto at) { return is_dropped(axis, at, 0); }) == 0);
    for (const double rate : {0.05, 0.25, 0.5, 0.95}) {
      CAPTURE(axis, rate);
      CHECK(share_where([&](auto at) { return is_dropped(axis, at, rate); }) == share_near(rate));
    }
    for (const std::uint32_t lag : {1, 2, 4, 256}) {
      CAPTURE(axis, lag);
      CHECK(share_where([&](auto at) {
              return is_dropped(axis, at, 0.5) == is_dropped(axis, at + lag, 0.5);
            }) == share_near(0.5));
    }
    for (int other = 0; other < axis; ++other) {
      CAPTURE(axis, other);
      CHECK(share_where([&](auto at) {
              return is_dropped(axis, at, 0.25) && is_dropped(other, at, 0.25);
            }) == share_near(0.0625));
    }
  }
}

TEST_CASE("random numbers have their distributions", "[base]") {
  Random random(7);
  CHECK(share_where([&](auto) { return random.uniform() < 0.3; }) == share_near(0.3));
  CHECK(share_where([&](auto) { return random.below(7) == 6; }) == share_near(1.0 / 7));
  CHECK(share_where([&](auto) { return random.normal() < -1; }) == share_near(0.158655));
  CHECK(share_where([&](auto) {
          std::array order{0, 1, 2};
          random.shuffle(order);
          return order == std::array{0, 1, 2};
        }) == share_near(1.0 / 6));
  CHECK(derive_seed(1, "a") != derive_seed(1, "b"));
  CHECK(derive_seed(1, "a") != derive_seed(2, "a"));
  CHECK(derive_seed(1, "a") != derive_seed(1, "a", 1));
}

TEST_CASE("a tensor checks its size and selects along any axis", "[base]") {
  const Tensor tensor({2, 3}, {1, 0, 3, 4, 5, 6});
  CHECK(tensor.count_nonzero() == 5);
  CHECK(tensor.select(0, std::array{1}) == Tensor({1, 3}, {4, 5, 6}));
  CHECK(tensor.select(1, std::array{0, 2}) == Tensor({2, 2}, {1, 3, 4, 6}));
  CHECK_REFUSED(Tensor({2, 2}, {1, 2, 3}), "needs 4 values");
  CHECK_REFUSED(Tensor({2, -1}), "[2, -1]");
}

TEST_CASE("names match as people type them", "[base]") {
  CHECK(from_name<Pruning>("pruning", "Cost_Aware") == Pruning::cost_aware);
  CHECK_REFUSED(from_name<Pruning>("pruning", "cost"), "cost-aware, uniform, channels");
  Catalog<int> catalog("thing");
  CHECK_REFUSED(catalog.get(), "no thing is registered");
  catalog.add("one", 1);
  catalog.add("two", 2);
  CHECK(catalog.get() == 1);
  CHECK(catalog.get("TWO") == 2);
  CHECK_REFUSED(catalog.add("one", 3), "'one'");
}

TEST_CASE("the default thread count respects cgroup quotas", "[base]") {
  cpu_set_t allowed;
  REQUIRE(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
  const int cores = CPU_COUNT(&allowed);
  const ScratchFolder root;
  CHECK(available_threads(root.path()) == cores);

  SECTION("version 2") {
    write_file(root / "proc/self/cgroup", "0::/jobs/mine\n");
    const auto with_quota = [&](const std::string& group, const char* quota) {
      write_file(root / ("sys/fs/cgroup/" + group + "cpu.max"), quota);
      return available_threads(root.path());
    };
    CHECK(with_quota("jobs/mine/", "20000 100000\n") == 1);
    CHECK(with_quota("jobs/mine/", "250000 100000\n") == std::min(cores, 2));
    CHECK(with_quota("jobs/mine/", "max 100000\n") == cores);
    CHECK(with_quota("jobs/other/", "100000 100000\n") == cores);
    CHECK(with_quota("jobs/", "100000 100000\n") == 1);
    CHECK(with_quota("jobs/", "90000000 100000\n") == cores);
    CHECK(with_quota("", "100000 100000\n") == 1);
  }
  SECTION("version 1") {
    write_file(root / "proc/self/cgroup", "5:memory:/job\n4:cpu,cpuacct:/job\n");
    const fs::path group = root / "sys/fs/cgroup/cpu,cpuacct/job";
    write_file(group / "cpu.cfs_period_us", "100000\n");
    write_file(group / "cpu.cfs_quota_us", "-1\n");
    CHECK(available_threads(root.path()) == cores);
    write_file(group / "cpu.cfs_quota_us", "150000\n");
    CHECK(available_threads(root.path()) == 1);
  }
  CHECK(resolve_threads(0) == available_threads());
  CHECK(resolve_threads(3) == 3);
  CHECK_REFUSED(resolve_threads(-1), "threads is -1");
}

TEST_CASE("the available memory respects cgroup limits", "[base]") {
  const ScratchFolder root;
  const std::int64_t installed = available_memory(root.path());
  write_file(root / "proc/self/cgroup", "5:memory:/job\n0::/jobs/mine\n");
  write_file(root / "sys/fs/cgroup/jobs/mine/memory.max", "max\n");
  CHECK(available_memory(root.path()) == installed);
  write_file(root / "sys/fs/cgroup/jobs/memory.max", "5000000\n");
  CHECK(available_memory(root.path()) == 5'000'000);
  write_file(root / "sys/fs/cgroup/memory/job/memory.limit_in_bytes", "4000000\n");
  CHECK(available_memory(root.path()) == 4'000'000);
}

TEST_CASE("files are written whole or not at all", "[base]") {
  const ScratchFolder folder;
  const std::string bytes("a\0b\r\n", 5);
  require_writable(folder / "new/deep/file");
  CHECK(files_in(folder) == 0);
  write_file(folder / "file", bytes);
  CHECK(read_file(folder / "file") == bytes);
  CHECK_REFUSED(write_file(folder.path(), ""), "regular file");
  CHECK_REFUSED(write_file(folder / "file/below", ""), "not a folder");
  CHECK_REFUSED(read_file(folder / "absent"), "absent");

  // A limit on file sizes stands in for a full disk.
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{100, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  const std::string message = refusal([&] { write_file(folder / "file", std::string(999, 'x')); });
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  CHECK_THAT(message, ContainsSubstring("cannot write"));
  CHECK(read_file(folder / "file") == bytes);
  CHECK(files_in(folder) == 1);
}

TEST_CASE("replacing a file keeps its permissions and the links to it", "[base]") {
  const ScratchFolder folder;
  const fs::perms owner_only = fs::perms::owner_read | fs::perms::owner_write;
  write_file(folder / "file", "old");
  fs::permissions(folder / "file", owner_only);
  fs::create_symlink("file", folder / "link");
  write_file(folder / "link", "new");
  CHECK(fs::is_symlink(folder / "link"));
  CHECK(read_file(folder / "file") == "new");
  CHECK(fs::status(folder / "file").permissions() == owner_only);
}

TEST_CASE("the tests' comparison cannot be passed with zeros or NaN", "[base]") {
  CHECK(relative_error({1, -3}, {1, -4}) == 0.25);
  CHECK(std::isinf(relative_error({1, std::numeric_limits<double>::quiet_NaN()}, {1, 2})));
  CHECK_THROWS(relative_error({0, 0, 1}, {0, 0, 1}));
  CHECK_THROWS(relative_error({1}, {1, 1}));
  CHECK_THROWS(relative_error({}, {}));
}

}  // namespace bnnopt::test
