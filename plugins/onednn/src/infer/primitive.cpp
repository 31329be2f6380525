#include "infer/primitive.hpp"

#include <algorithm>

#include "common/threads.hpp"

namespace bnnopt::onednn::infer {

namespace {

BoundPrimitive::Argument unbound(const dnnl::primitive_desc_base& description, int name) {
  return {name, description.query_md(dnnl::query::exec_arg_md, name), nullptr};
}

}  // namespace

Primitive::Primitive(const dnnl::primitive_desc_base& description, int threads)
    : primitive_(dnnl::primitive(description.get()), description.get_engine(),
                 {unbound(description, DNNL_ARG_SRC), unbound(description, DNNL_ARG_DST),
                  unbound(description, DNNL_ARG_WEIGHTS), unbound(description, DNNL_ARG_BIAS),
                  unbound(description, DNNL_ARG_SCRATCHPAD)}),
      stream_(description.get_engine()),
      scratchpad_bytes_(description.scratchpad_desc().get_size()),
      name_(description.impl_info_str()),
      threads_(threads) {}

void Primitive::operator()(const void* source, void* target, void* scratchpad) const {
  const ThreadLimit limit(threads_);
  bind(DNNL_ARG_SRC, source);
  bind(DNNL_ARG_DST, target);
  bind(DNNL_ARG_SCRATCHPAD, scratchpad);
  primitive_.run(stream_);
}

const void* WeightLayouts::get(const Layout& wanted, const Layout& stored, const float* values,
                               const dnnl::engine& engine) {
  const std::scoped_lock lock(mutex_);
  for (const dnnl::memory& copy : copies_) {
    if (copy.get_desc() == wanted) return copy.get_data_handle();
  }
  void* copy = copies_.emplace_back(wanted, engine).get_data_handle();
  BoundPrimitive::reorder(engine, stored, values, wanted, copy).run(dnnl::stream(engine));
  return copy;
}

int threads_for(std::int64_t cycles, const Workspace& workspace) {
  // Less would not pay for waking a thread and moving the values between caches.
  constexpr std::int64_t cycles_per_thread = 10'000;
  return static_cast<int>(
      std::clamp<std::int64_t>(cycles / cycles_per_thread, 1, workspace.threads));
}

}  // namespace bnnopt::onednn::infer
