#pragma once

#include <string_view>
#include <vector>

#include "bnnopt/flow/explore.hpp"
#include "bnnopt/search/optimize.hpp"

namespace bnnopt::exploration {

/// Whether two of `Designs::screen`'s identities are those of twins, or the same.
[[nodiscard]] bool same_network(std::string_view one, std::string_view other);

/// The designs of one network, as points of a search space.
class Designs {
 public:
  /// No design is wider than `baseline_scale`. `network` must outlive this. Throws `Error` if a
  /// range does not suit the network, or no design can meet the cost cap.
  Designs(const Model& network, const ExploreOptions& options, double baseline_scale = 1);

  [[nodiscard]] const Model& network() const { return *network_; }
  [[nodiscard]] const SearchSpace& space() const { return space_; }
  /// How to train and score the point `params`.
  [[nodiscard]] TrainOptions at(const NamedValues& params) const;
  /// How to train and score the unpruned network that the search starts from.
  [[nodiscard]] TrainOptions baseline() const;
  /// Of the cheapest and the dearest design.
  [[nodiscard]] Range costs(const Metrics& baseline) const;

  /// Mild designs within `limits`, which give even a search of a few trials something feasible.
  [[nodiscard]] std::vector<NamedValues> first_guesses(const Limits& limits) const;
  /// What training `params` will cost. Throws `Error` for an impossible design.
  [[nodiscard]] Screening screen(const NamedValues& params) const;

 private:
  /// The full width with the least dropout and the highest exit threshold. Further dimensions are
  /// at their middles.
  [[nodiscard]] NamedValues mild_params(double prune_position) const;

  const Model* network_;
  double baseline_scale_;
  bool whole_front_;
  bool counts_cycles_;
  TrainOptions fixed_;
  std::vector<OwnDimension> own_;
  SearchSpace space_;
  Range costs_;
  /// Of the widest design with the least dropout, before pruning.
  double widest_cost_ = 0;
};

}  // namespace bnnopt::exploration
