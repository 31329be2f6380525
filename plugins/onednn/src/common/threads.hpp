#pragma once

#include <omp.h>

#include <exception>
#include <mutex>

namespace bnnopt::onednn {

/// Sets how many threads oneDNN plans for and uses on the calling thread, until the scope ends.
class ThreadLimit {
 public:
  explicit ThreadLimit(int threads) : before_(omp_get_max_threads()) {
    omp_set_num_threads(threads);
  }
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;
  ~ThreadLimit() { omp_set_num_threads(before_); }

 private:
  int before_;
};

/// Calls `work(worker)` for each worker in [0, `workers`), side by side if OpenMP grants the
/// threads, and with oneDNN on one thread inside. Rethrows the first exception when all are done.
template <class Work>
void for_each_worker(int workers, const Work& work) {
  const auto work_alone = [&](int worker) {
    const ThreadLimit alone(1);
    work(worker);
  };
  // Even a parallel region of one thread takes longer than a small layer.
  if (workers == 1) return work_alone(0);
  std::exception_ptr failure;
  std::once_flag failed;
#pragma omp parallel for num_threads(workers) schedule(static, 1)
  for (int worker = 0; worker < workers; ++worker) {
    try {
      work_alone(worker);
    } catch (...) {
      std::call_once(failed, [&] { failure = std::current_exception(); });
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace bnnopt::onednn
