#pragma once

#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "bnnopt/flow/explore.hpp"
#include "flow/explore/designs.hpp"
#include "flow/explore/lengths.hpp"
#include "flow/explore/records.hpp"
#include "flow/explore/runs.hpp"

namespace bnnopt::exploration {

/// Plans a study's trials and finalists, once its baseline is trained.
class Trials {
 public:
  Trials(const Registry& registry, const Splits& splits, const ExploreOptions& options,
         const Designs& designs, const Lengths& lengths, const Records& records);

  /// Call it before a run. The first call asks the baseline about the training images.
  void prepare(const ProgressCallback& progress);

  /// A point to try before the optimizer is asked, if any.
  [[nodiscard]] std::optional<NamedValues> follow_up() const;
  /// What is known of a point beforehand, with its parent and the errors at which to give it up.
  [[nodiscard]] Screening screen(const NamedValues& params) const;
  /// The numbers of the trials whose models are still of use, to report or as parents.
  [[nodiscard]] std::set<int> models_to_keep() const;

  /// `sharers` is as in `Run`. Workers may call these at the same time: they do not read the study.
  [[nodiscard]] Run run_of(const Trial& trial, int sharers) const;
  [[nodiscard]] Run finalist_run_of(const Trial& trial, const Length& length) const;

 private:
  [[nodiscard]] std::vector<DesignResult> contending() const;
  [[nodiscard]] std::optional<int> parent_of(const NamedValues& params, double flop) const;
  [[nodiscard]] Model model_of(const std::string& run) const;
  [[nodiscard]] std::optional<int> twin_of(const Screening& screening) const;
  [[nodiscard]] TrainOptions training_of(const NamedValues& params, const Length& length,
                                         bool is_warm) const;

  const Registry& registry_;
  const Splits& splits_;
  const ExploreOptions& options_;
  const Designs& designs_;
  const Lengths& lengths_;
  const Records& records_;
  std::shared_ptr<const Tensor> soft_targets_;
};

}  // namespace bnnopt::exploration
