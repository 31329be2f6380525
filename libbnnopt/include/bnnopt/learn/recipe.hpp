#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "bnnopt/learn/trainer.hpp"

namespace bnnopt {

/// How the learning rate changes over a run.
enum class Schedule {
  /// Rises linearly for a fifth of the run, then falls along a cosine to zero.
  one_cycle,
  cosine,
  /// Falls tenfold after half of the run, and again after three quarters.
  step,
  constant,
};
constexpr std::array<std::string_view, 4> names_of(Schedule) {
  return {"one-cycle", "cosine", "step", "constant"};
}

inline constexpr double default_epochs = 10;

/// How to train. What is left unset follows from the update method and the data.
struct Recipe {
  /// May be a fraction. By default, see `epochs_of`.
  std::optional<double> epochs;
  /// A smaller data set is one batch.
  int batch_size = 128;
  UpdateMethod optimizer = UpdateMethod::adamw;
  Schedule schedule = Schedule::one_cycle;
  /// At its peak.
  std::optional<double> learning_rate;
  std::optional<double> weight_decay;
  double momentum = 0.9;
  /// See `Augmentation`. By default images are mirrored if the data says that they may be.
  std::optional<int> shift;
  std::optional<bool> flip;
};

/// Throws an `Error` that names the first field out of range.
void validate(const Recipe& recipe);

/// The recipe's own, or else `default_epochs`. A small set gets more, up to ten times as many, to
/// make 500 steps.
[[nodiscard]] double epochs_of(const Recipe& recipe, int images);
/// The recipe's own, or else that of its optimizer. A tenth of that suits the weights of a model
/// that is `imported`, which tend to be much smaller than ours.
[[nodiscard]] double peak_rate(const Recipe& recipe, bool imported);
/// The share of the peak learning rate when `fraction` of the run is done.
[[nodiscard]] double rate_factor(Schedule schedule, double fraction);

}  // namespace bnnopt
