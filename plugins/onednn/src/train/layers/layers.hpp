#pragma once

#include <optional>

#include "train/recorder.hpp"

namespace bnnopt::onednn {

// Each function records one node or a chain of nodes that run as one, forward and backward.

struct PoolChain {
  /// The value that is pooled, before any ReLU.
  NodeId input = 0;
  NodeId pool = 0;
  /// A ReLU directly before or after a max-pool.
  bool relu = false;
  NodeId output = 0;
};

struct NormChain {
  NodeId norm = 0;
  /// What an `Add` behind the norm adds to it.
  std::optional<NodeId> residual;
  bool relu = false;
  NodeId output = 0;
};

void record_input(Recorder& recorder);
void record_loss(Recorder& recorder);

/// A convolution or a dense layer, and the ReLU `relu` behind it if there is one.
void record_linear(Recorder& recorder, NodeId layer, std::optional<NodeId> relu);
/// Whether so few outputs of `chain.input` survive the pool that `record_pooled_conv` is faster.
[[nodiscard]] bool has_sparse_gradient(const Recorder& recorder, const PoolChain& chain);
/// The convolution `chain.input` and the max-pool behind it.
void record_pooled_conv(Recorder& recorder, const PoolChain& chain);
void record_norm(Recorder& recorder, const NormChain& chain);
void record_pool(Recorder& recorder, const PoolChain& chain);

void record_activation(Recorder& recorder, NodeId node);
void record_add(Recorder& recorder, NodeId node);
void record_concat(Recorder& recorder, NodeId node);
void record_flatten(Recorder& recorder, NodeId node);
void record_dropout(Recorder& recorder, NodeId node);

// Halves that several chains are made of.

/// The value of `layer`, rectified if `relu`, from the weights in `weights`.
[[nodiscard]] Slot record_linear_forward(Recorder& recorder, NodeId layer, Parameter& weights,
                                         bool relu);
/// Defines `chain.output`, and returns the winning pixel of each of its elements as an int32.
[[nodiscard]] Slot record_max_pool_forward(Recorder& recorder, const PoolChain& chain,
                                           const Slot& x);
/// The gradient at `chain.input`.
[[nodiscard]] Slot record_max_pool_backward(Recorder& recorder, const PoolChain& chain,
                                            const Slot& dy, const Slot& winners);
/// Gives the input of `layer` its gradient.
void record_input_gradient(Recorder& recorder, NodeId layer, Parameter& weights, const Slot& dy);
/// Values of `node`'s shape that lie image after image, in the team's order. See
/// `Team::interleave`.
[[nodiscard]] Slot record_interleaving(Recorder& recorder, NodeId node, const Slot& separate);
/// The reverse.
[[nodiscard]] Slot record_separating(Recorder& recorder, NodeId node, const Slot& interleaved);
/// The gradient at the input of the activation `node`, from the value that
/// `derives_from_input` asks for.
[[nodiscard]] Slot record_activation_backward(Recorder& recorder, NodeId node, const Slot& kept);

}  // namespace bnnopt::onednn
