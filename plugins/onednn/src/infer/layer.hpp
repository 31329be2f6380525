#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "bnnopt/ir/graph.hpp"
#include "bnnopt/learn/execution.hpp"
#include "infer/value.hpp"

namespace bnnopt::onednn::infer {

/// One way to run a convolution or a dense layer. It holds the weights in the form that it needs,
/// for the steps of all threads.
class Layer {
 public:
  struct Kernel {
    Step step;
    std::string name;
  };

  virtual ~Layer() = default;

  /// Of its input, residual and output.
  [[nodiscard]] virtual Order order() const = 0;
  /// What a step reads however few its items are.
  [[nodiscard]] virtual std::int64_t weight_bytes() const = 0;
  /// May be called from several threads at once.
  [[nodiscard]] virtual Kernel make_kernel(const LayerCall& call, Workspace& workspace) = 0;
};

// Each of these runs node `id`, which must have a bias. `graph` must outlive the layer.

/// oneDNN's convolution.
[[nodiscard]] std::unique_ptr<Layer> make_direct_layer(const Graph& graph, NodeId id,
                                                       Precision precision);
/// Our own kernel, which multiplies only the weights that are not zero.
[[nodiscard]] std::unique_ptr<Layer> make_sparse_layer(const Graph& graph, NodeId id);

}  // namespace bnnopt::onednn::infer
