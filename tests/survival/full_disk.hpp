#pragma once

namespace bnnopt::test {

/// While it lives, the libraries' calls of write, fsync, ftruncate and rename are counted from 0,
/// and `failures` of them fail from call `first` on. A failing write gets half of its bytes out.
class FullDisk {
 public:
  FullDisk(int first, int failures);
  FullDisk(const FullDisk&) = delete;
  FullDisk& operator=(const FullDisk&) = delete;
  ~FullDisk();

  /// Whether a call has failed, under the latest of these.
  [[nodiscard]] static bool has_struck();
};

}  // namespace bnnopt::test
