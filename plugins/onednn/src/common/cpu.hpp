#pragma once

#include <string>

namespace bnnopt::onednn {

/// The widest vectors that our own kernels may use. It follows oneDNN's choice, so
/// ONEDNN_MAX_CPU_ISA limits both.
enum class Vectors { baseline, avx2, avx512 };
[[nodiscard]] Vectors widest_vectors();

/// Whether the CPU multiplies bf16 natively, forward and backward.
[[nodiscard]] bool has_bf16();

/// oneDNN's version and the instruction set in use.
[[nodiscard]] std::string describe_cpu();

}  // namespace bnnopt::onednn
