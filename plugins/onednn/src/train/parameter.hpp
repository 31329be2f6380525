#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "bnnopt/learn/trainer.hpp"
#include "common/arena.hpp"
#include "common/bound_primitive.hpp"
#include "common/dnnl.hpp"
#include "train/kernels/update.hpp"

namespace bnnopt::onednn {

/// A trainable tensor. Its values, gradients and optimizer state all lie in the layout in which
/// oneDNN writes the gradient, so that an update needs no reorder.
class Parameter {
 public:
  /// `stored` is the layout of `tensor`, and `working` the one to train in.
  Parameter(dnnl::engine engine, Arena& arena, const Tensor& tensor, const Layout& stored,
            const Layout& working, int workers);

  [[nodiscard]] const Layout& layout() const { return working_; }
  /// In floats, padding included.
  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] float* values() const { return values_; }
  /// One for each worker. Their sum is the batch's gradient.
  [[nodiscard]] std::span<float* const> gradients() const { return gradients_; }
  /// A copy of the values in `layout`, which `repack` brings up to date.
  [[nodiscard]] void* packed(const Layout& layout);

  /// From now on `values` are rounded, and updates go to an exact copy.
  void round_to(const FixedType& type);

  /// What training changes, each in the stored layout: values, mask and the optimizer's two means.
  using State = std::array<std::vector<float>, 4>;
  [[nodiscard]] State state() const;
  void restore(const State& state);

  /// Updates part `part` of `parts`. Different parts may run at once.
  void update(const UpdateStep& step, int part, int parts);
  void repack(const dnnl::stream& stream) const;

  /// Different parameters may do these at once, so none of them takes memory from the arena.
  void set_mask(std::span<const std::uint8_t> mask);
  void read_values(std::span<float> values) const;
  void read_gradient(std::span<float> gradient) const;
  [[nodiscard]] std::vector<float> saliency() const;
  [[nodiscard]] std::vector<float> demand() const;

 private:
  struct Packing {
    Layout layout;
    void* values;
    BoundPrimitive reorder;
  };

  void round(std::int64_t begin, std::int64_t end);
  [[nodiscard]] std::vector<float> as_stored(const float* working) const;
  void to_stored(const float* working, float* stored) const;
  void to_working(const float* stored, float* working) const;

  dnnl::engine engine_;
  Arena& arena_;
  Layout stored_;
  Layout working_;
  std::int64_t size_;
  float* values_;
  /// The same array unless the values are rounded.
  float* exact_;
  FixedType type_;
  float* velocity_;
  float* mean_square_;
  std::uint8_t* mask_;
  bool is_masked_ = false;
  std::vector<float*> gradients_;
  std::vector<Packing> packings_;
  UpdateKernel update_kernel_ = update_kernel();
};

}  // namespace bnnopt::onednn
