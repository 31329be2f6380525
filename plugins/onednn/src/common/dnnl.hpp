#pragma once

#include <oneapi/dnnl/dnnl.hpp>

// All that differs between oneDNN 2.6 and 3. Callers write to version 3's API.

namespace bnnopt::onednn {

using Layout = dnnl::memory::desc;

/// `Primitive::primitive_desc(engine, arguments..., attributes)`, for a forward primitive.
template <class Primitive, class... Arguments>
auto describe_forward(const dnnl::engine& engine, const dnnl::primitive_attr& attributes,
                      const Arguments&... arguments) {
#if DNNL_VERSION_MAJOR >= 3
  return typename Primitive::primitive_desc(engine, arguments..., attributes);
#else
  return typename Primitive::primitive_desc(typename Primitive::desc(arguments...), attributes,
                                            engine);
#endif
}

/// The same for a backward primitive, which also takes its forward one.
template <class Primitive, class Forward, class... Arguments>
auto describe_backward(const dnnl::engine& engine, const dnnl::primitive_attr& attributes,
                       const Forward& forward, const Arguments&... arguments) {
#if DNNL_VERSION_MAJOR >= 3
  return typename Primitive::primitive_desc(engine, arguments..., forward, attributes);
#else
  return typename Primitive::primitive_desc(typename Primitive::desc(arguments...), attributes,
                                            engine, forward);
#endif
}

/// For inference, a function of each element whose result has the layout of its argument.
inline auto describe_eltwise(const dnnl::engine& engine, const dnnl::primitive_attr& attributes,
                             dnnl::algorithm algorithm, const Layout& layout, float alpha,
                             float beta) {
  constexpr auto kind = dnnl::prop_kind::forward_inference;
#if DNNL_VERSION_MAJOR >= 3
  return describe_forward<dnnl::eltwise_forward>(engine, attributes, kind, algorithm, layout,
                                                 layout, alpha, beta);
#else
  return describe_forward<dnnl::eltwise_forward>(engine, attributes, kind, algorithm, layout, alpha,
                                                 beta);
#endif
}

inline void append_eltwise(dnnl::post_ops& ops, dnnl::algorithm algorithm, float alpha,
                           float beta) {
#if DNNL_VERSION_MAJOR >= 3
  ops.append_eltwise(algorithm, alpha, beta);
#else
  ops.append_eltwise(1, algorithm, alpha, beta);
#endif
}

}  // namespace bnnopt::onednn
