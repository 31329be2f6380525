// Stands in for Vitis's header where the project is built with a plain C++ compiler.
#pragma once

#include <deque>
#include <stdexcept>

namespace hls {

// In C simulation each stage runs to its end before the next starts. So a stream that runs dry, or
// that is left with words in it, would hang the hardware, and stops the simulation.
template <class T>
class stream {
 public:
  stream() = default;
  stream(const stream&) = delete;
  stream& operator=(const stream&) = delete;
  ~stream() noexcept(false) {
    if (!empty() && !std::uncaught_exception()) throw std::logic_error("a stream was left unread");
  }

  bool empty() const { return words_.empty(); }
  void write(const T& word) { words_.push_back(word); }
  T read() {
    if (empty()) throw std::logic_error("a stage read from an empty stream");
    const T word = words_.front();
    words_.pop_front();
    return word;
  }
  bool read_nb(T& word) {
#ifdef BNN_SLOW_STREAMS
    // As behind a slow stage: the reader must wait for each word, and not run ahead of it.
    if (++polls_ % 1024 != 0) return false;
#endif
    word = read();
    return true;
  }

 private:
  std::deque<T> words_;
  unsigned polls_ = 0;
};

}  // namespace hls
