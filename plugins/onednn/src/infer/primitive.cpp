#include "infer/primitive.hpp"

#include <algorithm>

#include "common/threads.hpp"

namespace bnnopt::onednn::infer {

Primitive::Primitive(const dnnl::primitive_desc_base& description, int threads)
    : primitive_(description.get()),
      stream_(description.get_engine()),
      source_(description.src_desc(0), description.get_engine(), nullptr),
      target_(description.dst_desc(0), description.get_engine(), nullptr),
      scratchpad_(description.scratchpad_desc(), description.get_engine(), nullptr),
      arguments_{{DNNL_ARG_SRC, source_}, {DNNL_ARG_DST, target_}},
      scratchpad_bytes_(description.scratchpad_desc().get_size()),
      name_(description.impl_info_str()),
      threads_(threads) {
  if (scratchpad_bytes_ > 0) bind(DNNL_ARG_SCRATCHPAD, scratchpad_);
}

void Primitive::operator()(const void* source, void* target, void* scratchpad) const {
  const ThreadLimit limit(threads_);
  source_.set_data_handle(const_cast<void*>(source));
  target_.set_data_handle(target);
  if (scratchpad_bytes_ > 0) scratchpad_.set_data_handle(scratchpad);
  primitive_.execute(stream_, arguments_);
}

dnnl::memory WeightLayouts::get(const Layout& wanted, const Layout& stored, const float* values,
                                const dnnl::engine& engine) {
  const std::scoped_lock lock(mutex_);
  for (const dnnl::memory& copy : copies_) {
    if (copy.get_desc() == wanted) return copy;
  }
  dnnl::memory from(stored, engine, const_cast<float*>(values));
  dnnl::memory to(wanted, engine);
  dnnl::stream stream(engine);
  dnnl::reorder(from, to).execute(stream, from, to);
  stream.wait();
  return copies_.emplace_back(to);
}

int threads_for(std::int64_t cycles, const Workspace& workspace) {
  // Less would not pay for waking a thread and moving the values between caches.
  constexpr std::int64_t cycles_per_thread = 20'000;
  return static_cast<int>(
      std::clamp<std::int64_t>(cycles / cycles_per_thread, 1, workspace.threads));
}

}  // namespace bnnopt::onednn::infer
