#pragma once

#include <memory>
#include <vector>

#include "bnnopt/analysis/split.hpp"
#include "bnnopt/learn/execution.hpp"
#include "infer/layer.hpp"

namespace bnnopt::onednn::infer {

/// How much goes through the network at once.
struct Chunk {
  int images = 1;
  int passes = 1;
};

/// A graph made ready for inference: all that depends on neither the batch nor the thread.
struct Network {
  Network(const Graph& original, int samples, Precision precision);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;

  /// With batch norm folded, and a bias in every layer.
  Graph graph;
  std::vector<std::vector<NodeId>> readers;
  Split split;
  int passes;
  /// Per node, and null for one without weights.
  std::vector<std::unique_ptr<Layer>> layers;
  /// The largest that suits the cache. Its images are a power of two.
  Chunk chunk;
};

}  // namespace bnnopt::onednn::infer
