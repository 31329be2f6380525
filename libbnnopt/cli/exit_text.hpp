#pragma once

#include <span>
#include <string>

#include "bnnopt/analysis/cost.hpp"
#include "bnnopt/flow/evaluate.hpp"

// What there is to say of a network with several exits. For one with a single exit, each is empty.
namespace bnnopt::cli {

/// Each exit's cost, and DAC'23's Eq. 1 to 3.
[[nodiscard]] std::string exit_costs_text(const Graph& graph, const Cost& cost, int samples);
/// The exit policy, and each exit's accuracy, ECE, cost and share.
[[nodiscard]] std::string exit_metrics_text(const Metrics& metrics);
/// A line with each exit's share of the images.
[[nodiscard]] std::string exit_shares_text(std::span<const double> shares);

}  // namespace bnnopt::cli
