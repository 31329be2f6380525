#include "common/cpu.hpp"

#include <fmt/format.h>

#include "common/dnnl.hpp"

namespace bnnopt::onednn {

namespace {

// The bits of an instruction set include those of each that it extends.
bool has(dnnl::cpu_isa isa) {
  const auto wanted = static_cast<unsigned>(isa);
  return (static_cast<unsigned>(dnnl::get_effective_cpu_isa()) & wanted) == wanted;
}

}  // namespace

Vectors widest_vectors() {
  if (has(dnnl::cpu_isa::avx512_core)) return Vectors::avx512;
  return has(dnnl::cpu_isa::avx2) ? Vectors::avx2 : Vectors::baseline;
}

bool has_bf16() { return has(dnnl::cpu_isa::avx512_core_bf16); }

std::string describe_cpu() {
  const dnnl::version_t& version = *dnnl::version();
  const char* isa = has(dnnl::cpu_isa::avx512_core_amx)   ? "AMX"
                    : has_bf16()                          ? "AVX-512 with bf16"
                    : widest_vectors() == Vectors::avx512 ? "AVX-512"
                    : widest_vectors() == Vectors::avx2   ? "AVX2"
                                                          : "baseline";
  return fmt::format("oneDNN {}.{}.{}, {}", version.major, version.minor, version.patch, isa);
}

}  // namespace bnnopt::onednn
