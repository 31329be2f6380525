#pragma once

#include <hwy/aligned_allocator.h>

#include <cstddef>
#include <cstring>
#include <new>

namespace bnnopt::onednn {

/// Zeroed, aligned memory. Kernels may read and write up to `slack` bytes past its end, so that
/// they need no code for a last, partial vector.
class Buffer {
 public:
  static constexpr std::size_t slack = 256;

  Buffer() = default;
  explicit Buffer(std::size_t bytes)
      : bytes_(hwy::AllocateAligned<char>(bytes + slack)), size_(bytes) {
    if (!bytes_) throw std::bad_alloc();
    std::memset(bytes_.get(), 0, bytes + slack);
  }

  template <class T = void>
  [[nodiscard]] T* as() const {
    return reinterpret_cast<T*>(bytes_.get());
  }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  hwy::AlignedFreeUniquePtr<char[]> bytes_;
  std::size_t size_ = 0;
};

}  // namespace bnnopt::onednn
