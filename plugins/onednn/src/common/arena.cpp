#include "common/arena.hpp"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include <algorithm>
#include <new>

namespace bnnopt::onednn {

namespace {

constexpr std::size_t cache_line = 64;
// Pages that are never touched cost nothing.
constexpr std::size_t min_block = std::size_t{64} << 20U;

}  // namespace

void* Arena::allocate(std::size_t bytes) {
  const std::size_t reserved = bytes + slack + cache_line;
  if (std::align(cache_line, reserved, next_, left_) == nullptr) {
    const std::size_t size = std::max(min_block, reserved);
    void* block = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED) throw std::bad_alloc();
    next_ = blocks_.emplace_back(block, Unmap{size}).get();
    left_ = size;
  }
  auto* start = static_cast<char*>(next_);
  next_ = start + reserved;
  left_ -= reserved;
  ASAN_POISON_MEMORY_REGION(start + bytes + slack, cache_line);
  return start;
}

void Arena::Unmap::operator()(void* block) const {
  ASAN_UNPOISON_MEMORY_REGION(block, size);
  munmap(block, size);
}

}  // namespace bnnopt::onednn
