#pragma once

#include <cstddef>

#include "common/lanes.hpp"

namespace bnnopt::onednn {

/// How values and their gradients are stored. Arithmetic is f32 either way.
///
/// Kernels work in whole vectors and in ascending order. They read and write a little past the end
/// of each array, which `Arena` allows, so an output must not be one of the inputs.
enum class Element { f32, bf16 };

constexpr std::size_t size_of(Element element) { return element == Element::f32 ? 4 : 2; }

}  // namespace bnnopt::onednn
