#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bnnopt/search/trial.hpp"

namespace bnnopt {

/// The scale on which equal steps of a parameter matter equally.
enum class Spacing {
  linear,
  log,
  /// The logarithm of 1 - x, for a share that is taken away: 0.9 is as far from 0.99 as from 0.
  log_remainder,
  /// Whole numbers, each as likely as the next.
  integer,
};
constexpr std::array<std::string_view, 4> names_of(Spacing) {
  return {"linear", "log", "log-remainder", "integer"};
}

/// One parameter. Both ends belong to it, and they may be equal.
struct Dimension {
  std::string name;
  double low = 0;
  double high = 1;
  Spacing spacing = Spacing::linear;
  /// Values are rounded to this many significant digits (of 1 - x for `log_remainder`), so that
  /// people can type them. 0 leaves them as they are.
  int digits = 0;
  /// If not empty, its only values, rising from `low` to `high`. Each is as likely as the next.
  std::vector<double> choices;

  /// The dimension of those `choices`, which must not be empty.
  [[nodiscard]] static Dimension among(std::string name, std::vector<double> choices);

  /// The number of its values, if that is finite. They divide the positions into equal parts.
  [[nodiscard]] std::optional<double> count() const;
  /// The value at `position` in [0, 1].
  [[nodiscard]] double value_at(double position) const;
  [[nodiscard]] double position_of(double value) const;

  bool operator==(const Dimension&) const = default;
};

/// A box of parameters, which optimizers see as the unit cube.
struct SearchSpace {
  std::vector<Dimension> dimensions;

  [[nodiscard]] int size() const { return static_cast<int>(dimensions.size()); }
  /// The number of its points, if that is finite.
  [[nodiscard]] std::optional<double> count() const;
  [[nodiscard]] NamedValues params_at(std::span<const double> position) const;
  [[nodiscard]] std::vector<double> position_of(const NamedValues& params) const;

  bool operator==(const SearchSpace&) const = default;
};

/// Throws an `Error` that names the first dimension whose ends do not suit its spacing.
void validate(const SearchSpace& space);

}  // namespace bnnopt
