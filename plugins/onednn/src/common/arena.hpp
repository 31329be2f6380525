#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace bnnopt::onednn {

/// Hands out zeroed, aligned memory that lives as long as the arena does. It all goes back to the
/// system at the end, so that networks of many widths cannot fragment the heap. Use an arena from
/// one thread at a time.
class Arena {
 public:
  /// Kernels may read and write this many bytes past the end of an allocation, so that they need no
  /// code for a last, partial vector.
  static constexpr std::size_t slack = 256;

  [[nodiscard]] void* allocate(std::size_t bytes);
  template <class T>
  [[nodiscard]] T* array(std::int64_t count) {
    return static_cast<T*>(allocate(count * sizeof(T)));
  }

 private:
  struct Unmap {
    std::size_t size;
    void operator()(void* block) const;
  };

  std::vector<std::unique_ptr<void, Unmap>> blocks_;
  void* next_ = nullptr;
  std::size_t left_ = 0;
};

}  // namespace bnnopt::onednn
