#pragma once

#include <map>
#include <vector>

#include "infer/program.hpp"

namespace bnnopt::onednn::infer {

/// Takes any number of images through a network, chunk by chunk. Where some images of a chunk leave
/// at an exit, the others wait there until they fill a chunk again, so no step runs for an image
/// that has left.
class Relay {
 public:
  /// `network` must outlive it. Each step may use up to `threads` threads.
  Relay(const Network& network, int threads);

  /// Makes the programs that so many images may need.
  void prepare(int images);
  /// Runs the images from `first` to before `end`.
  void run(const Images& images, int first, int end, const Sampling& sampling,
           const LogitSink& sink);

 private:
  /// The images that wait for an exit, with their states.
  struct Queue {
    std::vector<int> images;
    std::vector<float> states;
  };

  /// The largest chunk within so many images. It is a power of two, so that few programs serve all.
  [[nodiscard]] int chunk_within(std::int64_t images) const;
  Program& program_for(int images);
  /// Takes `chunk_`, which `program` holds, from `exit` on for as long as it stays whole.
  void advance(Program& program, int exit, const Sampling& sampling, const LogitSink& sink);
  /// Moves on the images of each queue for as long as it has at least `least` of them.
  void drain(int least, const Sampling& sampling, const LogitSink& sink);

  const Network& network_;
  int threads_;
  std::map<int, Program> programs_;
  std::vector<Queue> queues_;
  std::vector<int> chunk_;
};

}  // namespace bnnopt::onednn::infer
