#include "bnnopt/search/space.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>
#include <utility>

#include "bnnopt/base/error.hpp"

namespace bnnopt {

namespace {

constexpr int max_dimensions = 64;

// Maps values to the scale on which they are evenly spaced.
double stretched(Spacing spacing, double value) {
  if (spacing == Spacing::log) return std::log(value);
  return spacing == Spacing::log_remainder ? -std::log1p(-value) : value;
}

double unstretched(Spacing spacing, double value) {
  if (spacing == Spacing::log) return std::exp(value);
  return spacing == Spacing::log_remainder ? -std::expm1(-value) : value;
}

// Dividing two whole numbers gives the double that the decimal would be read as.
double rounded(const Dimension& dimension, double value) {
  const double size = std::abs(dimension.spacing == Spacing::log_remainder ? 1 - value : value);
  if (dimension.digits == 0 || size == 0) return value;
  const double decimals = dimension.digits - 1 - std::floor(std::log10(size));
  const double power = std::pow(10, std::abs(decimals));
  return decimals < 0 ? std::round(value / power) * power : std::round(value * power) / power;
}

}  // namespace

Dimension Dimension::among(std::string name, std::vector<double> choices) {
  if (choices.empty()) throw Error(fmt::format("the dimension {} has no values; give some", name));
  std::ranges::sort(choices);
  choices.erase(std::ranges::unique(choices).begin(), choices.end());
  return {.name = std::move(name),
          .low = choices.front(),
          .high = choices.back(),
          .choices = std::move(choices)};
}

std::optional<double> Dimension::count() const {
  if (!choices.empty()) return choices.size();
  if (spacing == Spacing::integer || low == high) return high - low + 1;
  return {};
}

double Dimension::value_at(double position) const {
  if (position <= 0) return low;
  if (position >= 1) return high;
  if (const auto values = count()) {
    const double index = std::min(std::floor(position * *values), *values - 1);
    return choices.empty() ? low + index : choices[static_cast<std::size_t>(index)];
  }
  const double between = std::lerp(stretched(spacing, low), stretched(spacing, high), position);
  return std::clamp(rounded(*this, unstretched(spacing, between)), low, high);
}

double Dimension::position_of(double value) const {
  if (const auto values = count()) {
    const auto before = std::ranges::lower_bound(choices, value) - choices.begin();
    return ((choices.empty() ? value - low : static_cast<double>(before)) + 0.5) / *values;
  }
  const double start = stretched(spacing, low);
  return (stretched(spacing, value) - start) / (stretched(spacing, high) - start);
}

std::optional<double> SearchSpace::count() const {
  double points = 1;
  for (const Dimension& dimension : dimensions) {
    const auto values = dimension.count();
    if (!values) return {};
    points *= *values;
  }
  return points;
}

NamedValues SearchSpace::params_at(std::span<const double> position) const {
  NamedValues params;
  for (int index = 0; index < size(); ++index) {
    params[dimensions[index].name] = dimensions[index].value_at(position[index]);
  }
  return params;
}

std::vector<double> SearchSpace::position_of(const NamedValues& params) const {
  std::vector<double> position(dimensions.size());
  std::ranges::transform(dimensions, position.begin(), [&](const Dimension& dimension) {
    return dimension.position_of(params.at(dimension.name));
  });
  return position;
}

void validate(const SearchSpace& space) {
  if (space.size() < 1 || space.size() > max_dimensions) {
    throw Error(fmt::format("the search space has {} dimensions; use 1 to {}", space.size(),
                            max_dimensions));
  }
  std::set<std::string> names;
  for (const Dimension& dimension : space.dimensions) {
    const auto require = [&](bool holds, std::string_view remedy) {
      if (holds) return;
      throw Error(fmt::format("the range of {} is {} to {}; {}", dimension.name, dimension.low,
                              dimension.high, remedy));
    };
    const auto& [name, low, high, spacing, digits, choices] = dimension;
    require(names.insert(name).second, "another dimension has that name, so rename one");
    require(std::isfinite(low) && std::isfinite(high), "use finite ends");
    require(low <= high, "put the lower end first");
    require(spacing != Spacing::log || low > 0, "start above 0");
    require(spacing != Spacing::log_remainder || high < 1, "end below 1");
    require(spacing != Spacing::integer || (low == std::floor(low) && high == std::floor(high)),
            "use whole numbers");
    require(digits >= 0 && digits <= 15, "round it to at most 15 digits");
    require(choices.empty() ||
                (choices.front() == low && choices.back() == high &&
                 std::ranges::adjacent_find(choices, std::greater_equal{}) == choices.end()),
            "let its choices rise from one end to the other");
  }
}

}  // namespace bnnopt
