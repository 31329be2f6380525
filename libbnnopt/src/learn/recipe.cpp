#include "bnnopt/learn/recipe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "bnnopt/base/error.hpp"

namespace bnnopt {

void validate(const Recipe& recipe) {
  const auto require = [](bool holds, std::string_view name, auto value, std::string_view range) {
    if (!holds) throw Error(fmt::format("{} is {}; use {}", name, value, range));
  };
  if (const auto epochs = recipe.epochs) {
    require(*epochs > 0 && *epochs <= 100'000, "epochs", *epochs, "more than 0 and at most 100000");
  }
  require(recipe.batch_size >= 1, "batch-size", recipe.batch_size, "at least 1");
  require(recipe.momentum >= 0 && recipe.momentum < 1, "momentum", recipe.momentum,
          "at least 0 and less than 1");
  if (const auto rate = recipe.learning_rate) {
    require(*rate > 0 && std::isfinite(*rate), "learning-rate", *rate, "a positive number");
  }
  if (const auto decay = recipe.weight_decay) {
    require(*decay >= 0 && std::isfinite(*decay), "weight-decay", *decay, "0 or a positive number");
  }
  if (const auto shift = recipe.shift) require(*shift >= 0, "shift", *shift, "0 or more pixels");
}

double epochs_of(const Recipe& recipe, int images) {
  constexpr double least_steps = 500;
  const double steps = std::ceil(static_cast<double>(images) / recipe.batch_size);
  return recipe.epochs.value_or(
      std::clamp(std::ceil(least_steps / steps), default_epochs, 10 * default_epochs));
}

double peak_rate(const Recipe& recipe, bool imported) {
  const double usual = recipe.optimizer == UpdateMethod::sgd ? 0.1 : 0.01;
  return recipe.learning_rate.value_or(imported ? usual / 10 : usual);
}

double rate_factor(Schedule schedule, double fraction) {
  constexpr double warm_up = 0.2;
  const auto falling = [](double x) { return (1 + std::cos(std::numbers::pi * x)) / 2; };
  switch (schedule) {
    case Schedule::one_cycle:
      return fraction < warm_up ? fraction / warm_up
                                : falling((fraction - warm_up) / (1 - warm_up));
    case Schedule::cosine:
      return falling(fraction);
    case Schedule::step:
      return fraction < 0.5 ? 1 : fraction < 0.75 ? 0.1 : 0.01;
    case Schedule::constant:
      return 1;
  }
  throw InternalError("unknown schedule");
}

}  // namespace bnnopt
