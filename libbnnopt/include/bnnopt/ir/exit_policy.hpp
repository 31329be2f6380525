#pragma once

#include <array>
#include <string_view>

namespace bnnopt {

/// What an exit predicts.
enum class ExitRule {
  /// The mean over its own samples and those of all earlier exits.
  ensemble,
  /// The mean over its own samples.
  alone,
};
constexpr std::array<std::string_view, 2> names_of(ExitRule) { return {"ensemble", "alone"}; }

/// Confidence-based exiting (DAC'23): an image's answer is the prediction of the first exit that
/// gives some class more than `threshold`, or else that of the last.
struct ExitPolicy {
  /// From 0 to 1. At 1 no image leaves early.
  double threshold = 1;
  ExitRule rule = ExitRule::ensemble;

  [[nodiscard]] bool leaves_early() const { return threshold < 1; }
  /// The exits whose samples make up the prediction of `exit`. The last of them is itself.
  [[nodiscard]] int members(int exit) const { return rule == ExitRule::ensemble ? exit + 1 : 1; }

  bool operator==(const ExitPolicy&) const = default;
};

/// Throws `Error` unless a network with this many exits can follow `policy`.
void validate(const ExitPolicy& policy, int exits);

}  // namespace bnnopt
