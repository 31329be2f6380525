#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "bnnopt/ir/model.hpp"

namespace bnnopt {

struct NetworkOptions {
  /// By default MNIST's for lenet5 and mlp, and CIFAR's for the others.
  std::optional<Shape> input;
  int classes = 10;
};

/// Two 5x5 convolutions of 20 filters, each with a max-pool, and a hidden layer of 100: the LeNet
/// of HEART'25 and DAC'23, not that of 1998.
[[nodiscard]] Model lenet5(const NetworkOptions& options = {});
/// The CIFAR form: a 3x3 stem, eight basic blocks, and projection shortcuts.
[[nodiscard]] Model resnet18(const NetworkOptions& options = {});
/// With batch norm and a single dense layer.
[[nodiscard]] Model vgg11(const NetworkOptions& options = {});
[[nodiscard]] Model vgg19(const NetworkOptions& options = {});
/// Hidden layers of 256 and 128.
[[nodiscard]] Model mlp(const NetworkOptions& options = {});

[[nodiscard]] std::span<const std::string_view> network_names();
/// The network called `name`, untrained and without dropout. Throws `Error` if there is none.
[[nodiscard]] Model make_network(std::string_view name, const NetworkOptions& options = {});

}  // namespace bnnopt
