#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>

#include "bnnopt/learn/fit.hpp"
#include "learn/timetable.hpp"

namespace bnnopt {

/// Follows the training error, and hurries a run that is hopeless at a milestone.
class ErrorWatch {
 public:
  explicit ErrorWatch(const MilestoneErrors& hopeless) : hopeless_(hopeless) {}

  /// `wrong` marks the batch's misclassified images.
  void after_step(std::span<const std::uint8_t> wrong, Timetable& timetable) {
    constexpr double remembered_batches = 20;
    const double share =
        static_cast<double>(std::ranges::count(wrong, 1)) / static_cast<double>(wrong.size());
    error_ += (share - error_) / std::min(++batches_, remembered_batches);
    for (std::size_t at = 0; at < milestones.size(); ++at) {
      if (milestones.at(at) <= seen_ || milestones.at(at) > timetable.done()) continue;
      errors_.at(at) = error_;
      if (error_ > hopeless_.at(at) && !timetable.hurried()) timetable.hurry();
    }
    seen_ = timetable.done();
  }
  [[nodiscard]] const MilestoneErrors& errors() const { return errors_; }

  /// What a checkpoint keeps.
  void numbers(const auto& visit) {
    visit("seen", seen_);
    visit("error", error_);
    visit("batches", batches_);
    for (std::size_t at = 0; at < errors_.size(); ++at)
      visit("error." + std::to_string(at), errors_.at(at));
  }

 private:
  MilestoneErrors hopeless_;
  MilestoneErrors errors_{};
  /// The share of the run.
  double seen_ = 0;
  double error_ = 0;
  double batches_ = 0;
};

}  // namespace bnnopt
