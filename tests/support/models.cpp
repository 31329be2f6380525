#include "support/models.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <utility>

namespace bnnopt::test {

namespace {

constexpr int classes = 5;

class RandomNetwork {
 public:
  RandomNetwork(Seed seed, const RandomModelOptions& options)
      : random_(derive_seed(seed, "network")),
        options_(options),
        net_(Shape{one_of({7, 9, 12}), one_of({6, 9, 11}), one_of({1, 2, 3})}) {}

  Model build(Seed seed) {
    const int exits = 1 + random_.below(options_.max_exits);
    std::vector<NodeId> logits;
    NodeId value = conv(GraphBuilder::input());
    for (int exit = 0; exit < exits; ++exit) {
      for (int steps = 1 + random_.below(6 / exits + 1); steps > 0; --steps) {
        value = maybe_dropout(step(value));
      }
      logits.push_back(head(value));
    }
    return with_random_tensors(net_.finish(logits, seed), seed);
  }

 private:
  int one_of(std::initializer_list<int> choices) {
    return choices.begin()[random_.below(static_cast<int>(choices.size()))];
  }
  bool one_in(int count) { return random_.below(count) == 0; }
  int channels(NodeId value) { return net_.shape(value).channels; }

  WindowAxis axis(int length, bool dilates) {
    WindowAxis axis{.size = one_of({1, 2, 3, 3})};
    if (length > 4 && one_in(3)) axis.stride = 2;
    if (dilates && length > 4 && one_in(4)) axis.dilation = 2;
    axis.pad_before = random_.below(axis.size);
    axis.pad_after = random_.below(axis.size);
    if (length < 4) axis.pad_after = axis.size - 1 - axis.pad_before;
    return axis;
  }

  Window window(NodeId value, bool dilates) {
    return {axis(net_.shape(value).height, dilates), axis(net_.shape(value).width, dilates)};
  }

  NodeId activation(NodeId value) {
    if (one_in(2)) return net_.relu(value);
    constexpr int others = names_of(Function{}).size() - 1;
    const auto function = static_cast<Function>(1 + random_.below(others));
    // A flatter hard sigmoid leaves a later batch norm little but bf16's rounding to magnify.
    return net_.activation(value, {function, function == Function::hard_sigmoid ? 0.5 : 0.2});
  }

  NodeId tail(NodeId value) {
    if (one_in(2)) value = net_.batch_norm(value);
    return one_in(5) ? value : activation(value);
  }

  NodeId maybe_dropout(NodeId value) {
    if (!options_.dropout || !one_in(4)) return value;
    return net_.dropout(value, 0.25, one_in(2) ? MaskUnit::filter : MaskUnit::element);
  }

  NodeId conv(NodeId value) {
    const int filters = one_of({4, 6, 7, 9, 12, 17});
    const Window sliding = window(value, true);
    return tail(net_.conv(value, filters, sliding, {.bias = !one_in(3)}));
  }

  NodeId grouped_conv(NodeId value) {
    const int groups = one_of({2, 3});
    if (channels(value) % groups != 0) value = net_.conv(value, 6, Window::valid(1));
    const int filters = groups * one_of({2, 3, 5});
    return tail(net_.conv(value, filters, window(value, true), {.groups = groups}));
  }

  NodeId depthwise_conv(NodeId value) {
    const int filters = channels(value) * one_of({1, 1, 2});
    return tail(net_.conv(value, filters, window(value, true), {.groups = channels(value)}));
  }

  NodeId residual(NodeId value) {
    const bool projects = one_in(3);
    const int filters = projects ? 10 : channels(value);
    const int stride = projects ? 2 : 1;
    NodeId branch = maybe_dropout(tail(net_.conv(value, 7, Window::same(3, stride))));
    branch = net_.batch_norm(net_.conv(branch, filters, Window::same(3), {.bias = false}));
    if (projects) value = net_.conv(value, filters, Window::same(1, stride));
    return activation(one_in(2) ? net_.add(branch, value) : net_.add(value, branch));
  }

  NodeId concat(NodeId value) {
    const NodeId branch = maybe_dropout(tail(net_.conv(value, 5, Window::same(2))));
    return tail(one_in(3) ? net_.concat({value, branch, value}) : net_.concat({branch, value}));
  }

  NodeId step(NodeId value) {
    switch (random_.below(9)) {
      case 0:
        return grouped_conv(value);
      case 1:
        return depthwise_conv(value);
      case 2:
        return residual(value);
      case 3:
        return concat(value);
      case 4:
        return net_.pool(value, {Reduction::max, window(value, false)});
      case 5:
        return net_.pool(value, {Reduction::average, window(value, false), one_in(2)});
      case 6:
        return tail(net_.add(value, value));
      default:
        return conv(value);
    }
  }

  NodeId head(NodeId value) {
    value = one_in(2) ? net_.global_average_pool(value) : net_.flatten(value);
    if (one_in(2)) value = tail(net_.dense(value, one_of({13, 20})));
    return net_.dense(maybe_dropout(value), classes);
  }

  Random random_;
  RandomModelOptions options_;
  GraphBuilder net_;
};

void fill_uniform(Tensor& tensor, double low, double high, Random& random) {
  for (float& value : tensor.values()) {
    value = static_cast<float>(low + (high - low) * random.uniform());
  }
}

}  // namespace

Model with_random_tensors(Model model, Seed seed) {
  Random random(derive_seed(seed, "tensors"));
  for (Node& node : model.graph.nodes) {
    if (Tensor* weights = node.weights()) {
      const double fan_in = std::max(1.0, 1.0 * weights->count_nonzero() / weights->dim(0));
      for (float& weight : weights->values()) {
        if (weight == 0) continue;
        weight = static_cast<float>((2 * random.uniform() - 1) * std::sqrt(5 / fan_in));
      }
      fill_uniform(*node.bias(), -0.3, 0.5, random);
    } else if (auto* norm = node.as<BatchNorm>()) {
      fill_uniform(norm->scale, 0.5, 1.5, random);
      for (int channel = 1; channel < node.shape.channels; channel += 3) norm->scale[channel] *= -1;
      fill_uniform(norm->shift, -0.3, 0.6, random);
      fill_uniform(norm->mean, -0.5, 0.5, random);
      fill_uniform(norm->variance, 0.5, 2, random);
    }
  }
  model.trained = true;
  return model;
}

Model classifier_on(GraphBuilder& net, NodeId value, Seed seed) {
  if (net.shape(value).pixels() > 1) value = net.flatten(value);
  return with_random_tensors(net.finish({net.dense(value, classes)}), seed);
}

Model random_model(Seed seed, const RandomModelOptions& options) {
  return RandomNetwork(seed, options).build(seed);
}

}  // namespace bnnopt::test
