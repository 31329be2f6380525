#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bnnopt/search/trial.hpp"

namespace bnnopt {

/// One metric's part in the score.
struct Term {
  std::string metric;
  /// A term of weight 0 still counts for the Pareto front.
  double weight = 1;
  /// The values that are normalised to 0 and 1. To minimise a metric, make `best` the smaller.
  double worst = 0;
  double best = 1;
  bool logarithmic = false;

  /// Higher is better. It is not clipped, so designs beyond the bounds keep their order.
  [[nodiscard]] double normalized(const NamedValues& metrics) const;

  bool operator==(const Term&) const = default;
};

enum class Relation { at_least, at_most };
constexpr std::array<std::string_view, 2> names_of(Relation) { return {"at-least", "at-most"}; }

struct Constraint {
  std::string metric;
  Relation relation = Relation::at_most;
  double limit = 0;
  /// A miss of this size counts as 1, so that misses of different metrics can be added.
  double unit = 1;
  /// Whether misses, and `unit`, are measured in the metric's logarithm.
  bool logarithmic = false;

  /// By how many units the limit is met. Negative if it is missed.
  [[nodiscard]] double margin(const NamedValues& metrics) const;

  bool operator==(const Constraint&) const = default;
};

/// A weighted sum to maximise (HEART'25, Eq. 8), under constraints. Where Eq. 9 folds them into the
/// score, they stay apart here, so that an optimizer can model each.
struct Objective {
  std::vector<Term> terms;
  std::vector<Constraint> constraints;
  /// Whether to grow the whole Pareto front instead: the volume that feasible points dominate above
  /// each term's `worst`. The weights then only put the front in order. It takes at most 6 terms.
  bool whole_front = false;

  /// Each term, normalised.
  [[nodiscard]] std::vector<double> gains(const NamedValues& metrics) const;
  /// With the weights scaled to a sum of 1.
  [[nodiscard]] double score(const NamedValues& metrics) const;
  /// The sum of all misses: 0 if the metrics are feasible.
  [[nodiscard]] double violation(const NamedValues& metrics) const;
  /// Feasible beats infeasible; then a smaller violation wins, a higher score, and each term in
  /// turn.
  [[nodiscard]] bool prefers(const NamedValues& one, const NamedValues& other) const;
  /// The position of the one that it prefers to all other `candidates`, which must not be empty.
  [[nodiscard]] int best_of(std::span<const NamedValues> candidates) const;
  /// The positions of the feasible `candidates` that no other feasible one equals or beats in all
  /// terms, highest score first. Of equal candidates the first stays.
  [[nodiscard]] std::vector<int> pareto_front(std::span<const NamedValues> candidates) const;

  bool operator==(const Objective&) const = default;
};

/// Throws an `Error` that names the first weight, bound or limit that makes no sense.
void validate(const Objective& objective);

}  // namespace bnnopt
