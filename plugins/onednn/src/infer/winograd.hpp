#pragma once

#include <array>
#include <mutex>
#include <vector>

#include "infer/layer.hpp"
#include "infer/primitive.hpp"
#include "infer/winograd_kernel.hpp"

namespace bnnopt::onednn::infer {

/// Runs a 3x3 convolution at stride 1 as 16 of oneDNN's matrix products between Winograd's
/// transforms, with 2.25 times fewer multiplications than the direct one.
class Winograd {
 public:
  /// `node` must outlive it.
  Winograd(const Node& node, const LayerGeometry& geometry) : node_(node), geometry_(geometry) {}

  /// Whether it beats the direct convolution on this many items.
  [[nodiscard]] bool suits(int items) const;
  /// May be called from several threads at once.
  [[nodiscard]] Layer::Kernel make_kernel(const LayerCall& call, Workspace& workspace);

 private:
  [[nodiscard]] std::int64_t count_tiles(int items) const;
  [[nodiscard]] std::vector<const void*> weights_in(const Layout& layout, const Layout& stored);

  const Node& node_;
  LayerGeometry geometry_;
  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
  std::once_flag transformed_once_;
  /// [products, filters, channels].
  Tensor transformed_;
  std::array<WeightLayouts, winograd_products> weights_;
};

}  // namespace bnnopt::onednn::infer
