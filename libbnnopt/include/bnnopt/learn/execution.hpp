#pragma once

#include <array>
#include <string_view>

namespace bnnopt {

enum class Precision {
  /// bf16 for training on a CPU that has it, and otherwise f32.
  automatic,
  f32,
  /// Feature maps and the inputs of convolutions in bf16; sums and stored weights in f32.
  bf16,
};
constexpr std::array<std::string_view, 3> names_of(Precision) { return {"auto", "f32", "bf16"}; }

/// How a backend may use the machine.
struct Execution {
  /// 0 for all cores that the process may use.
  int threads = 0;
  Precision precision = Precision::automatic;
};

}  // namespace bnnopt
