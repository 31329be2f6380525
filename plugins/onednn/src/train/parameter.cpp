#include "train/parameter.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "train/kernels/element.hpp"

namespace bnnopt::onednn {

Parameter::Parameter(dnnl::engine engine, Arena& arena, const Tensor& tensor, const Layout& stored,
                     const Layout& working, int workers)
    : engine_(std::move(engine)),
      arena_(arena),
      stored_(stored),
      working_(working),
      size_(static_cast<std::int64_t>(working_.get_size() / sizeof(float))),
      values_(arena.array<float>(size_)),
      exact_(values_),
      velocity_(arena.array<float>(size_)),
      mean_square_(arena.array<float>(size_)),
      mask_(arena.array<std::uint8_t>(size_)) {
  for (int worker = 0; worker < workers; ++worker) {
    gradients_.push_back(arena.array<float>(size_));
  }
  to_working(tensor.values().data(), values());
}

void* Parameter::packed(const Layout& layout) {
  if (layout == working_) return values();
  for (const Packing& packing : packings_) {
    if (packing.layout == layout) return packing.values;
  }
  void* copy = arena_.allocate(layout.get_size());
  packings_.push_back(
      {layout, copy, BoundPrimitive::reorder(engine_, working_, values_, layout, copy)});
  return copy;
}

void Parameter::update(const UpdateStep& step, int part, int parts) {
  const auto start_of = [&](int index) {
    return std::min(size(), round_up(size() * index / parts, max_lanes));
  };
  update_kernel_(step, {exact_, velocity_, mean_square_, is_masked_ ? mask_ : nullptr, gradients_},
                 start_of(part), start_of(part + 1));
  round(start_of(part), start_of(part + 1));
}

void Parameter::round_to(const FixedType& type) {
  type_ = type;
  exact_ = arena_.array<float>(size_);
  std::copy_n(values_, size_, exact_);
  round(0, size_);
}

void Parameter::round(std::int64_t begin, std::int64_t end) {
  if (exact_ == values_) return;
  const auto step = static_cast<float>(type_.decode(1));
  const auto most = static_cast<float>(type_.decode(type_.max_code()));
  for (std::int64_t index = begin; index < end; ++index) {
    // Far out of range, a weight could never find its way back.
    exact_[index] = std::clamp(exact_[index], -most, most);
    values_[index] = step * std::nearbyint(exact_[index] / step);
  }
}

Parameter::State Parameter::state() const {
  std::vector<float> mask(size(), 1);
  if (is_masked_) std::copy_n(mask_, size(), mask.begin());
  return {as_stored(exact_), as_stored(mask.data()), as_stored(velocity_), as_stored(mean_square_)};
}

void Parameter::restore(const State& state) {
  const auto& [values, mask, velocity, mean_square] = state;
  std::vector<std::uint8_t> kept(mask.size());
  std::ranges::transform(mask, kept.begin(), [](float value) { return value != 0; });
  set_mask(kept);
  to_working(values.data(), exact_);
  to_working(velocity.data(), velocity_);
  to_working(mean_square.data(), mean_square_);
  round(0, size_);
}

void Parameter::repack(const dnnl::stream& stream) const {
  for (const Packing& packing : packings_) packing.reorder.run(stream);
}

void Parameter::set_mask(std::span<const std::uint8_t> mask) {
  is_masked_ = std::ranges::count(mask, 0) > 0;
  if (!is_masked_) return;
  std::vector<float> working(size());
  to_working(std::vector<float>(mask.begin(), mask.end()).data(), working.data());

  std::ranges::transform(working, mask_, [](float kept) { return kept != 0; });
  std::transform(working.begin(), working.end(), exact_, exact_,
                 [](float kept, float value) { return kept != 0 ? value : 0; });
  round(0, size_);
}

void Parameter::read_values(std::span<float> values) const { to_stored(values_, values.data()); }

void Parameter::read_gradient(std::span<float> gradient) const {
  std::vector<float> sum(size());
  for (const float* share : gradients_)
    std::transform(sum.begin(), sum.end(), share, sum.begin(), std::plus{});
  to_stored(sum.data(), gradient.data());
}

std::vector<float> Parameter::saliency() const {
  std::vector<float> working(size());
  std::transform(values(), values() + size(), mean_square_, working.begin(),
                 [](float value, float mean_square) { return value * value * mean_square; });
  return as_stored(working.data());
}

std::vector<float> Parameter::demand() const {
  std::vector<float> working(size());
  std::transform(velocity_, velocity_ + size(), working.begin(),
                 [](float velocity) { return velocity * velocity; });
  return as_stored(working.data());
}

std::vector<float> Parameter::as_stored(const float* working) const {
  std::vector<float> stored(stored_.get_size() / sizeof(float));
  to_stored(working, stored.data());
  return stored;
}

void Parameter::to_stored(const float* working, float* stored) const {
  BoundPrimitive::reorder(engine_, working_, working, stored_, stored).run(dnnl::stream(engine_));
}

void Parameter::to_working(const float* stored, float* working) const {
  BoundPrimitive::reorder(engine_, stored_, stored, working_, working).run(dnnl::stream(engine_));
}

}  // namespace bnnopt::onednn
