#include "train/team_state.hpp"

#include <algorithm>
#include <array>
#include <type_traits>
#include <utility>

#include "bnnopt/base/error.hpp"
#include "common/threads.hpp"

namespace bnnopt::onednn {

namespace {

// In the order of `Parameter::State`.
constexpr std::array suffixes{"", ".mask", ".velocity", ".mean_square"};

// Visits each tensor of the graph with its name, and with its parameter if it is trained.
void for_each_tensor(auto& team, const auto& visit) {
  const ThreadLimit alone(1);
  for (auto& node : team.graph.nodes) {
    const auto visit_field = [&]<class Field>(const char* name, Field& field) {
      if constexpr (std::is_same_v<std::remove_const_t<Field>, Tensor>) {
        if (field.empty()) return;
        const auto found = team.parameters.find(&field);
        visit(node.name + "." + name, field,
              found == team.parameters.end() ? nullptr : &found->second);
      }
    };
    std::visit([&](auto& op) { op.fields(op, visit_field); }, node.op);
  }
}

}  // namespace

std::map<std::string, Tensor> save_tensors(const Team& team) {
  std::map<std::string, Tensor> tensors;
  for_each_tensor(
      team, [&](const std::string& name, const Tensor& tensor, const Parameter* trained) {
        if (trained == nullptr) {
          tensors[name] = tensor;
          return;
        }
        Parameter::State state = trained->state();
        for (std::size_t part = 0; part < state.size(); ++part)
          tensors[name + suffixes.at(part)] = Tensor(tensor.dims(), std::move(state.at(part)));
      });
  return tensors;
}

void restore_tensors(Team& team, const std::map<std::string, Tensor>& tensors) {
  const auto alike = [](const auto& one, const auto& other) {
    return one.first == other.first && one.second.dims() == other.second.dims();
  };
  if (!std::ranges::equal(tensors, save_tensors(team), alike))
    throw Error("the state is that of another network or trainer");
  for_each_tensor(team, [&](const std::string& name, Tensor& tensor, Parameter* trained) {
    if (trained == nullptr) {
      std::ranges::copy(tensors.at(name).values(), tensor.values().begin());
      return;
    }
    Parameter::State state;
    for (std::size_t part = 0; part < state.size(); ++part) {
      const auto values = tensors.at(name + suffixes.at(part)).values();
      state.at(part).assign(values.begin(), values.end());
    }
    trained->restore(state);
  });
}

}  // namespace bnnopt::onednn
