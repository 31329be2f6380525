#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "common/bound_primitive.hpp"
#include "common/layer_geometry.hpp"
#include "infer/value.hpp"

namespace bnnopt::onednn::infer {

/// A oneDNN primitive from one array to another, with all of its other arguments.
class Primitive {
 public:
  Primitive(const dnnl::primitive_desc_base& description, int threads);

  /// Sets the weights or the bias.
  void bind(int argument, const void* data) const { primitive_.bind(argument, data); }
  void operator()(const void* source, void* target, void* scratchpad) const;

  [[nodiscard]] std::size_t scratchpad_bytes() const { return scratchpad_bytes_; }
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  BoundPrimitive primitive_;
  dnnl::stream stream_;

  std::size_t scratchpad_bytes_;
  std::string name_;
  int threads_;
};

/// One layer's weights in each layout that a primitive has asked for.
class WeightLayouts {
 public:
  /// The copy in layout `wanted`. The first call for a layout makes it from `values`.
  [[nodiscard]] const void* get(const Layout& wanted, const Layout& stored, const float* values,
                                const dnnl::engine& engine);

 private:
  std::mutex mutex_;
  std::vector<dnnl::memory> copies_;
};

/// How many of the workspace's threads are worth waking for work of about this many cycles.
[[nodiscard]] int threads_for(std::int64_t cycles, const Workspace& workspace);

}  // namespace bnnopt::onednn::infer
