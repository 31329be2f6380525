#pragma once

#include <type_traits>

#include "common/cpu.hpp"

namespace bnnopt::onednn {

template <class Function>
Function* choose_widest(Function* baseline, std::type_identity_t<Function*> avx2,
                        std::type_identity_t<Function*> avx512) {
  const Vectors vectors = widest_vectors();
  if (vectors == Vectors::avx512 && avx512 != nullptr) return avx512;
  return vectors != Vectors::baseline && avx2 != nullptr ? avx2 : baseline;
}

}  // namespace bnnopt::onednn

/// The copy of `function` for `widest_vectors()`.
#define BNNOPT_WIDEST(function)                                                              \
  ::bnnopt::onednn::choose_widest(&HWY_STATIC_DISPATCH(function), HWY_CHOOSE_AVX2(function), \
                                  HWY_CHOOSE_AVX3(function))
