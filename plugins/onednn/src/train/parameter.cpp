#include "train/parameter.hpp"

#include <algorithm>
#include <utility>

#include "train/kernels/element.hpp"

namespace bnnopt::onednn {

Parameter::Parameter(const dnnl::engine& engine, const Tensor& tensor, Layout stored,
                     Layout working, int workers)
    : engine_(engine),
      stored_(std::move(stored)),
      working_(std::move(working)),
      values_(working_.get_size()),
      velocity_(values_.size()),
      mean_square_(values_.size()) {
  for (int worker = 0; worker < workers; ++worker) {
    gradients_.push_back(gradient_buffers_.emplace_back(values_.size()).as<float>());
  }
  to_working(tensor.values().data(), values());
}

void* Parameter::packed(const Layout& layout) {
  if (layout == working_) return values();
  for (const Packing& packing : packings_) {
    if (packing.layout == layout) return packing.values.as();
  }
  Buffer copy(layout.get_size());
  BoundPrimitive reorder = BoundPrimitive::reorder(engine_, working_, values(), layout, copy.as());
  return packings_.emplace_back(Packing{layout, std::move(copy), std::move(reorder)}).values.as();
}

void Parameter::update(const UpdateStep& step, int part, int parts) {
  const auto start_of = [&](int index) {
    return std::min(size(), (size() * index / parts + max_lanes - 1) / max_lanes * max_lanes);
  };
  update_kernel_(step,
                 {values(), velocity_.as<float>(), mean_square_.as<float>(),
                  mask_.as<std::uint8_t>(), gradients_},
                 start_of(part), start_of(part + 1));
}

void Parameter::repack(const dnnl::stream& stream) const {
  for (const Packing& packing : packings_) packing.reorder.run(stream);
}

void Parameter::set_mask(std::span<const std::uint8_t> mask) {
  std::vector<float> working(size());
  to_working(std::vector<float>(mask.begin(), mask.end()).data(), working.data());
  mask_ = Buffer(size());
  std::ranges::transform(working, mask_.as<std::uint8_t>(), [](float kept) { return kept != 0; });
  std::transform(working.begin(), working.end(), values(), values(),
                 [](float kept, float value) { return kept != 0 ? value : 0; });
}

void Parameter::read_values(std::span<float> values) const {
  to_stored(values_.as<float>(), values.data());
}

void Parameter::read_gradient(std::span<float> gradient) const {
  std::vector<float> sum(size());
  for (const float* share : gradients_)
    std::transform(sum.begin(), sum.end(), share, sum.begin(), std::plus{});
  to_stored(sum.data(), gradient.data());
}

std::vector<float> Parameter::saliency() const {
  std::vector<float> working(size());
  std::transform(values(), values() + size(), mean_square_.as<float>(), working.begin(),
                 [](float value, float mean_square) { return value * value * mean_square; });
  std::vector<float> stored(stored_.get_size() / sizeof(float));
  to_stored(working.data(), stored.data());
  return stored;
}

void Parameter::to_stored(const float* working, float* stored) const {
  BoundPrimitive::reorder(engine_, working_, working, stored_, stored).run(dnnl::stream(engine_));
}

void Parameter::to_working(const float* stored, float* working) const {
  BoundPrimitive::reorder(engine_, stored_, stored, working_, working).run(dnnl::stream(engine_));
}

}  // namespace bnnopt::onednn
