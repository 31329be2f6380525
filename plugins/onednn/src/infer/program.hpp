#pragma once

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

  /// Runs the images from `first` on.
  void run(const Images& images, int first, const Sampling& sampling, const LogitSink& sink);

 private:
  void collect(const Value& logits, int first_pass);

  const Network& network_;
  Workspace workspace_;
  Schedule schedule_;
  Arena arena_;
  /// [images, passes, classes], of one exit.
  Tensor logits_;
  /// The images that want the next exit.
  std::vector<int> waiting_;
};

}  // namespace bnnopt::onednn::infer
