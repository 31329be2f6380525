#include "common/bound_primitive.hpp"

#include <utility>

namespace bnnopt::onednn {

BoundPrimitive::BoundPrimitive(dnnl::primitive primitive, const dnnl::engine& engine,
                               std::initializer_list<Argument> arguments)
    : primitive_(std::move(primitive)) {
  for (const auto& [name, layout, data] : arguments) {
    if (layout.get_size() == 0) continue;
    arguments_.push_back({name, memories_.emplace_back(layout, engine, data).get()});
  }
}

BoundPrimitive BoundPrimitive::reorder(const dnnl::engine& engine, const Layout& from,
                                       const void* source, const Layout& to, void* target) {
  return {dnnl::reorder(dnnl::reorder::primitive_desc(engine, from, engine, to)),
          engine,
          {{DNNL_ARG_FROM, from, const_cast<void*>(source)}, {DNNL_ARG_TO, to, target}}};
}

void BoundPrimitive::bind(int name, const void* data) const {
  for (std::size_t index = 0; index < arguments_.size(); ++index) {
    if (arguments_[index].arg == name) memories_[index].set_data_handle(const_cast<void*>(data));
  }
}

void BoundPrimitive::run(const dnnl::stream& stream) const {
  dnnl::error::wrap_c_api(
      dnnl_primitive_execute(primitive_.get(), stream.get(), static_cast<int>(arguments_.size()),
                             arguments_.data()),
      "could not execute a primitive");
}

}  // namespace bnnopt::onednn
