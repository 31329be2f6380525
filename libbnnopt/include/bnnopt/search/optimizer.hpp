#pragma once

#include <string>

#include "bnnopt/base/random.hpp"
#include "bnnopt/search/objective.hpp"
#include "bnnopt/search/space.hpp"
#include "bnnopt/search/trial.hpp"

namespace bnnopt {

/// What a study optimises. It is fixed when the study is made.
struct OptimizerSetup {
  SearchSpace space;
  Objective objective;
  Seed seed = 0;

  bool operator==(const OptimizerSetup&) const = default;
};

struct Proposal {
  NamedValues params;
  /// A word for how the point was chosen, which the study records. "model" stands for a choice that
  /// rests on the results so far; `explore` follows each such point up when it seeks a whole front.
  std::string origin;
};

/// Proposes points. It keeps nothing on disk: a study resumes by telling a new optimizer all that
/// has happened, so a proposal must depend only on the setup and on what has been told.
class Optimizer {
 public:
  virtual ~Optimizer() = default;

  /// The point to try next. One that has been told comes again only if no other can be found.
  [[nodiscard]] virtual Proposal ask() = 0;
  /// Tells of a trial that has started, or of its end, which may come without the start. A failed
  /// trial, or a rejected one without metrics, marks a region to avoid.
  virtual void tell(const Trial& trial) = 0;
};

}  // namespace bnnopt
