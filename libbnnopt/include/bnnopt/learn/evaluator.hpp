#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "bnnopt/analysis/split.hpp"
#include "bnnopt/data/images.hpp"
#include "bnnopt/ir/graph.hpp"
#include "bnnopt/learn/execution.hpp"

namespace bnnopt {

struct EvaluatorOptions {
  /// Monte Carlo samples per image, S.
  int samples = default_samples;
  Execution execution;
};

/// Chooses the dropout masks of a run.
struct Sampling {
  Seed seed = 0;
  /// The number of the first image in the masks' keys. Runs over parts of a set equal one run over
  /// all of it if each says here where it starts.
  std::uint32_t first_image = 0;
};

/// Receives one image's logits at one exit, as [passes, classes], and returns whether it wants that
/// image's later exits too. Different images may arrive on different threads at once.
using LogitSink = std::function<bool(int image, int exit, std::span<const float> logits)>;

/// Runs one network for inference: batch norm with its stored statistics, dropout live. Use an
/// evaluator from one thread at a time; different evaluators can run at once.
class Evaluator {
 public:
  virtual ~Evaluator() = default;

  /// Makes `passes_for(graph, samples)` passes over each image. Exceptions from `images` and
  /// `sink` reach the caller. Throws `Error` if the images do not have the network's input shape.
  virtual void run(const Images& images, const Sampling& sampling, const LogitSink& sink) = 0;

  /// Does now what the first run of `images` images would otherwise have to, such as making
  /// kernels.
  virtual void prepare(int /*images*/) {}

  /// For each convolution and dense layer, a line that names the kernel that runs it.
  [[nodiscard]] virtual std::vector<std::string> kernels() const = 0;
};

/// Throws `Error` unless `images` is the shape `input` that a network takes.
void require_shape(const Shape& input, const Shape& images);

/// The evaluator keeps no reference to the graph.
using EvaluatorFactory =
    std::function<std::unique_ptr<Evaluator>(const Graph&, const EvaluatorOptions&)>;

}  // namespace bnnopt
