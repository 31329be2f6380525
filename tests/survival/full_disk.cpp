#include "full_disk.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>

namespace {

std::atomic<int> calls_to_go = 0;
std::atomic<int> failures_left = 0;
std::atomic<bool> struck = false;

bool fails() {
  if (failures_left == 0 || calls_to_go-- > 0) return false;
  --failures_left;
  struck = true;
  return true;
}

int no_space() {
  errno = ENOSPC;
  return -1;
}

// The sanitizers write to pipes.
bool is_file(int file) {
  struct stat status{};
  return file > STDERR_FILENO && fstat(file, &status) == 0 && S_ISREG(status.st_mode);
}

}  // namespace

// A program's own definitions take the place of the C library's, in its shared libraries too.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

ssize_t write(int file, const void* bytes, size_t size) {
  if (failures_left == 0 || !is_file(file) || !fails())
    return syscall(SYS_write, file, bytes, size);
  syscall(SYS_write, file, bytes, size / 2);
  return no_space();
}

// No test cuts the power, so none need wait for the disk.
int fsync(int /*file*/) { return fails() ? no_space() : 0; }

int ftruncate(int file, off_t size) noexcept {
  return fails() ? no_space() : static_cast<int>(syscall(SYS_ftruncate, file, size));
}

int rename(const char* from, const char* to) noexcept {
  return fails() ? no_space() : renameat(AT_FDCWD, from, AT_FDCWD, to);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace bnnopt::test {

FullDisk::FullDisk(int first, int failures) {
  struck = false;
  calls_to_go = first;
  failures_left = failures;
}

FullDisk::~FullDisk() { failures_left = 0; }

bool FullDisk::has_struck() { return struck; }

}  // namespace bnnopt::test
