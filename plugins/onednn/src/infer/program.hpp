#pragma once

#include <span>
#include <vector>

#include "bnnopt/learn/evaluator.hpp"
#include "infer/schedule.hpp"

namespace bnnopt::onednn::infer {

/// Takes a fixed number of images through a network, in memory of its own. Running it makes no
/// buffer and no primitive.
class Program {
 public:
  /// `network` must outlive it. Each step may use up to `threads` threads.
  Program(const Network& network, int images, int threads);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  /// Takes the images from `first` on, ready for the first exit.
  void read(const Images& images, int first);
  /// Runs what `exit` needs beyond the exits before it. `images` are the numbers of those that the
  /// program holds. Returns the positions of those that want the next exit.
  const std::vector<int>& run(int exit, std::span<const int> images, const Sampling& sampling,
                              const LogitSink& sink);

  /// Floats that one image brings to `exit`. With `save` and `restore` it moves between programs.
  [[nodiscard]] std::int64_t state_size(int exit) const;
  void save(int exit, int position, float* state) const;
  void restore(int exit, int position, const float* state);

 private:
  void collect(const Value& logits, int first_pass);
  /// Calls `visit(first, count, stride)` for each evenly spaced run in the state of one image.
  void for_each_run(int exit, int position, const auto& visit) const;

  const Network& network_;
  Workspace workspace_;
  Schedule schedule_;
  Arena arena_;
  /// [images, passes, classes], of one exit.
  Tensor logits_;
  std::vector<int> waiting_;
};

}  // namespace bnnopt::onednn::infer
