#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "bnnopt/ir/ops/activation.hpp"
#include "bnnopt/ir/ops/add.hpp"
#include "bnnopt/ir/ops/batch_norm.hpp"
#include "bnnopt/ir/ops/concat.hpp"
#include "bnnopt/ir/ops/conv.hpp"
#include "bnnopt/ir/ops/dense.hpp"
#include "bnnopt/ir/ops/dropout.hpp"
#include "bnnopt/ir/ops/flatten.hpp"
#include "bnnopt/ir/ops/input.hpp"
#include "bnnopt/ir/ops/pool.hpp"

namespace bnnopt {

/// Backends visit this with no catch-all, so that a forgotten op does not compile.
using Op =
    std::variant<Input, Conv, Dense, BatchNorm, Activation, Pool, Add, Concat, Flatten, Dropout>;

/// A position in `Graph::nodes`. It also stands for that node's value.
using NodeId = int;

struct Node {
  /// Any text, unique in its graph.
  std::string name;
  Op op;
  std::vector<NodeId> inputs;
  /// Of one image's value. Neither the batch nor the Monte Carlo samples appear in it.
  Shape shape;

  /// The op if it is a `T`, or null.
  template <class T>
  [[nodiscard]] T* as() {
    return std::get_if<T>(&op);
  }
  template <class T>
  [[nodiscard]] const T* as() const {
    return std::get_if<T>(&op);
  }
  [[nodiscard]] std::string_view kind() const;
  /// Those of a convolution or a dense layer, or null. The first axis is the output channel.
  [[nodiscard]] Tensor* weights();
  [[nodiscard]] const Tensor* weights() const;
  /// Null where `weights()` is. The tensor may be empty.
  [[nodiscard]] Tensor* bias();
  [[nodiscard]] const Tensor* bias() const;

  bool operator==(const Node&) const = default;
};

/// A network with its weights. Make one with `GraphBuilder`; after editing one, call `tidy`.
struct Graph {
  /// The `Input` comes first, and each node after its inputs.
  std::vector<Node> nodes;
  /// The logits of each exit, earliest first: vectors of one length.
  std::vector<NodeId> outputs;

  Node& operator[](NodeId id) { return nodes[id]; }
  const Node& operator[](NodeId id) const { return nodes[id]; }
  [[nodiscard]] int size() const { return static_cast<int>(nodes.size()); }
  [[nodiscard]] int exits() const { return static_cast<int>(outputs.size()); }
  [[nodiscard]] Shape input_shape() const { return nodes.front().shape; }
  [[nodiscard]] int classes() const { return nodes[outputs.front()].shape.channels; }

  /// Appends a node and infers its shape. A name that is taken gets a number.
  /// Throws an `Error` that names the node if the op does not fit its inputs.
  NodeId add(const std::string& name, Op op, std::vector<NodeId> inputs);
  /// Makes all readers of `from` but `to` itself, and an exit at `from`, read `to`.
  void redirect(NodeId from, NodeId to);
  /// What the op of `node` makes of the shapes of its inputs. Throws as `add` does.
  [[nodiscard]] Shape infer_shape(const Node& node) const;

  bool operator==(const Graph&) const = default;
};

}  // namespace bnnopt
