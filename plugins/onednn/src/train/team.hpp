#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "bnnopt/learn/trainer.hpp"
#include "train/kernels/element.hpp"
#include "train/parameter.hpp"

namespace bnnopt::onednn {

/// What the workers of one trainer share. Each takes a shard of the batch through the network on
/// one thread, with buffers of its own, and they meet only at batch norms and at the update.
struct Team {
  /// Holds batch norm's stored statistics. Its trainable tensors are those of the start.
  Graph graph;
  TrainerOptions options;
  Element element = Element::f32;
  int workers = 1;
  /// Images in a shard, and in one run of a worker's program. The last of each may be smaller.
  int shard_size = 0;
  int run_size = 0;
  /// This many images lie side by side in each pixel: values are [run_size / interleave, pixels,
  /// interleave, channels]. oneDNN fills its registers along a row, so on small feature maps rows
  /// of images are up to four times as fast as rows of pixels. It divides the size of every run.
  int interleave = 1;
  /// Batches so far, the current one included.
  std::int64_t batches = 0;

  dnnl::engine engine{dnnl::engine::kind::cpu, 0};
  Arena arena;
  /// By the tensor of `graph` that each stands for.
  std::map<const Tensor*, Parameter> parameters;
  /// For each batch norm and each worker: each channel's sum, then each channel's sum of squares.
  std::map<NodeId, std::vector<std::vector<double>>> moments;
  std::vector<std::string> kernels;

  [[nodiscard]] dnnl::memory::data_type type() const {
    return element == Element::f32 ? dnnl::memory::data_type::f32 : dnnl::memory::data_type::bf16;
  }
  /// The parameter for `tensor`, which the first call makes.
  Parameter& parameter(const Tensor& tensor, const Layout& stored, const Layout& working) {
    return parameters.try_emplace(&tensor, engine, arena, tensor, stored, working, workers)
        .first->second;
  }
  /// The same for a tensor that is trained as it is stored.
  Parameter& parameter(const Tensor& tensor) {
    const Layout flat({tensor.size()}, dnnl::memory::data_type::f32, dnnl::memory::format_tag::x);
    return parameter(tensor, flat, flat);
  }
};

/// Chooses precision, workers and the layout of values. The choice follows from the graph, the
/// options and the kind of CPU, and never from a timing, so that results repeat.
[[nodiscard]] Team form_team(const Graph& graph, const TrainerOptions& options);

}  // namespace bnnopt::onednn
