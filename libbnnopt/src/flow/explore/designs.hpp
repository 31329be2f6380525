#pragma once

#include <vector>

#include "bnnopt/flow/explore.hpp"
#include "bnnopt/search/optimize.hpp"

namespace bnnopt::exploration {

/// `fixed` with the design parameters and the samples that every search may vary.
[[nodiscard]] TrainOptions with_params(TrainOptions fixed, const NamedValues& params);

/// The designs of one network, as points of a search space.
class Designs {
 public:
  /// Throws `Error` if a range does not suit the network, or no design can meet the cost cap.
  Designs(const Model& network, const ExploreOptions& options);

  [[nodiscard]] const SearchSpace& space() const { return space_; }
  /// How to train and score the point `params`.
  [[nodiscard]] TrainOptions at(const NamedValues& params) const;
  [[nodiscard]] Design uncompressed() const;
  /// Of the cheapest and the dearest design.
  [[nodiscard]] Range costs() const { return costs_; }

  /// Mild designs within `limits`, which give even a search of a few trials something feasible.
  [[nodiscard]] std::vector<NamedValues> first_guesses(const Limits& limits) const;
  /// What training `params` from `parent` will cost. Throws `Error` for an impossible design.
  [[nodiscard]] Screening screen(const Model& parent, const NamedValues& params) const;

 private:
  /// The full width with the least dropout. Further dimensions are at their middles.
  [[nodiscard]] NamedValues mild_params(double prune_position) const;

  TrainOptions fixed_;
  std::vector<OwnDimension> own_;
  SearchSpace space_;
  Range costs_;
  /// Of the widest design with the least dropout, before pruning.
  double widest_cost_ = 0;
};

}  // namespace bnnopt::exploration
