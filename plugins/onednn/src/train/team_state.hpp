#pragma once

#include <map>
#include <string>

#include "train/team.hpp"

namespace bnnopt::onednn {

/// `TrainerState::tensors`: the state of each parameter, and batch norm's statistics.
[[nodiscard]] std::map<std::string, Tensor> save_tensors(const Team& team);

/// Throws `Error`, and changes nothing, unless they are those of such a team.
void restore_tensors(Team& team, const std::map<std::string, Tensor>& tensors);

}  // namespace bnnopt::onednn
