#include <fmt/format.h>

#include <array>
#include <functional>
#include <utility>

#include "bnnopt/analysis/exit_points.hpp"
#include "bnnopt/flow/design.hpp"
#include "bnnopt/networks/networks.hpp"
#include "conformance/suite.hpp"

namespace bnnopt::test {

namespace {

using Layer = std::function<NodeId(GraphBuilder&, NodeId)>;
using Layers = std::vector<Layer>;

int width(const GraphBuilder& net, NodeId value) { return net.shape(value).channels; }

Layer conv(Window window = Window::same(3), bool bias = true) {
  return [=](GraphBuilder& net, NodeId x) {
    return net.conv(x, width(net, x), window, {.bias = bias});
  };
}

Layer depthwise(Window window, int multiplier) {
  return [=](GraphBuilder& net, NodeId x) {
    return net.conv(x, multiplier * width(net, x), window, {.groups = width(net, x)});
  };
}

Layer pool(Reduction reduction, Window window, bool counts_padding = false) {
  return
      [=](GraphBuilder& net, NodeId x) { return net.pool(x, {reduction, window, counts_padding}); };
}

// The values grow first, so that some pass relu6's upper bound.
Layer activation(Function function) {
  return [=](GraphBuilder& net, NodeId x) {
    x = net.add(x, x);
    return net.activation(net.add(x, x), {function, 0.2});
  };
}

Layer dropout(MaskUnit unit) {
  return [=](GraphBuilder& net, NodeId x) { return net.dropout(x, 0.25, unit); };
}

NodeId chain(GraphBuilder& net, NodeId value, const Layers& layers) {
  for (const Layer& layer : layers) value = layer(net, value);
  return value;
}

Layer residual(const Layers& branch, const Layers& shortcut = {}) {
  return [=](GraphBuilder& net, NodeId x) {
    const NodeId left = chain(net, x, branch);
    return net.add(left, chain(net, x, shortcut));
  };
}

NodeId grouped(GraphBuilder& net, NodeId x) {
  const NodeId wide = net.conv(x, 3 * width(net, x), Window::valid(1));
  return net.conv(wide, 6, Window::same(3), {.groups = 3});
}

NodeId joined(GraphBuilder& net, NodeId x) {
  return net.concat({x, net.conv(x, 2, Window::same(3)), x});
}

NodeId dense(GraphBuilder& net, NodeId x) { return net.dense(x, width(net, x) % 34 + 2); }

std::vector<std::pair<std::string, Layers>> layer_chains() {
  const Layer relu = &GraphBuilder::relu;
  const Layer norm = &GraphBuilder::batch_norm;
  const Layer flatten = &GraphBuilder::flatten;
  const Layer halve = pool(Reduction::max, Window::valid(2, 2));
  const Layer unbiased = conv(Window::same(3), false);
  const Window lopsided{{.size = 2, .stride = 2, .pad_after = 1}, {.size = 3, .pad_before = 2}};
  const Window dilated{{.size = 3, .dilation = 2, .pad_before = 2, .pad_after = 1},
                       {.size = 2, .stride = 2, .dilation = 3}};
  return {
      {"conv 3x3", {conv()}},
      {"conv 5x5 without padding or bias", {conv(Window::valid(5), false)}},
      {"conv 1x1 of stride 2", {conv(Window::valid(1, 2))}},
      {"conv 3x3 of stride 2", {conv(Window::same(3, 2))}},
      {"lopsided conv", {conv(lopsided)}},
      {"dilated conv", {conv(dilated)}},
      {"conv that reads only padding at its edge", {conv({{.pad_before = 1}, {.pad_after = 2}})}},
      {"grouped conv", {grouped}},
      {"depthwise conv", {depthwise(Window::same(3), 1)}},
      {"depthwise conv that doubles", {depthwise(lopsided, 2)}},
      {"batch norm on its own", {pool(Reduction::average, Window::valid(2)), norm}},
      {"relu", {activation(Function::relu)}},
      {"relu6", {activation(Function::relu6)}},
      {"leaky relu", {activation(Function::leaky_relu)}},
      {"sigmoid", {activation(Function::sigmoid)}},
      {"tanh", {activation(Function::tanh)}},
      {"elu", {activation(Function::elu)}},
      {"selu", {activation(Function::selu)}},
      {"hard sigmoid", {activation(Function::hard_sigmoid)}},
      {"hard swish", {activation(Function::hard_swish)}},
      {"silu", {activation(Function::silu)}},
      {"gelu", {activation(Function::gelu)}},
      {"gelu tanh", {activation(Function::gelu_tanh)}},
      {"max-pool", {halve}},
      {"overlapping padded max-pool", {pool(Reduction::max, Window::same(3, 2))}},
      {"average without padding", {pool(Reduction::average, lopsided)}},
      {"average with padding", {pool(Reduction::average, lopsided, true)}},
      {"global average", {&GraphBuilder::global_average_pool}},
      {"concat", {joined}},
      {"dense layers", {flatten, dense, relu, dropout(MaskUnit::filter), dense, norm, relu}},
      {"dropout of filters", {dropout(MaskUnit::filter), conv()}},
      {"dropout of elements", {dropout(MaskUnit::element), conv()}},
      {"dropout before flatten", {relu, dropout(MaskUnit::filter), flatten}},
      {"skip around dropout", {residual({dropout(MaskUnit::element), conv()}), relu}},
      {"conv, relu, max-pool", {conv(Window::same(5)), relu, halve}},
      {"conv, relu, large max-pool", {conv(), relu, pool(Reduction::max, Window::valid(7, 7))}},
      {"conv, relu, overlapping max-pool", {conv(), relu, pool(Reduction::max, Window::same(3))}},
      {"conv, norm, relu", {unbiased, norm, relu}},
      {"conv, norm, relu, max-pool", {conv(), norm, relu, halve}},
      {"conv, norm, add, relu", {residual({unbiased, norm}), relu}},
      {"conv, norm, add, relu, max-pool", {residual({unbiased, norm}), relu, halve}},
      {"projection shortcut",
       {residual({conv(Window::same(3, 2)), norm}, {conv(Window::valid(1, 2)), norm}), relu}},
      {"a chain whose middle is read twice", {conv(), residual({norm, residual({relu})})}},
  };
}

}  // namespace

std::vector<Case> op_cases() {
  std::vector<Case> cases;
  for (const auto& [name, layers] : layer_chains()) {
    for (const int channels : {1, 3, 7, 17, 19, 33}) {
      // Behind a first layer, the op's gradient towards its input matters too.
      const bool reads_image = channels == 3 || channels == 19;
      GraphBuilder net({9, 7, reads_image ? channels : 2});
      NodeId value = GraphBuilder::input();
      if (!reads_image) value = net.conv(value, channels, Window::same(3));
      cases.push_back({fmt::format("{} on {} channels", name, channels),
                       classifier_on(net, chain(net, value, layers), channels).graph});
    }
  }
  return cases;
}

std::vector<Case> conv_cases() {
  Random random(1);
  const auto axis = [&](int size, int stride) {
    return WindowAxis{size, stride, size > 1 ? 1 + random.below(4) / 3 : 1, random.below(size),
                      random.below(size)};
  };
  std::vector<Case> cases;
  for (int index = 0; index < 120; ++index) {
    const int stride = 1 + random.below(3);
    const int size = std::array{1, 1, 2, 3, 3, 5}[random.below(6)];
    const Window window{axis(size, stride), axis(size, stride)};
    const Shape input{12, 9 + 3 * random.below(6), 1 + random.below(index % 2 == 0 ? 8 : 36)};
    const int filters = 1 + random.below(36);
    GraphBuilder net({input.height, input.width, 1});
    const NodeId first = net.conv(GraphBuilder::input(), input.channels, Window::valid(1));
    cases.push_back({fmt::format("case {0}: {1} filters of {2}x{2} and stride {3} on {4}", index,
                                 filters, size, stride, to_string(input)),
                     classifier_on(net, net.conv(first, filters, window)).graph});
  }
  // With AVX2, oneDNN overruns its scratchpad on a strided 1x1 convolution of under 8 channels.
  for (const int channels : {1, 3, 7}) {
    GraphBuilder net({32, 32, channels});
    const NodeId shortcut = net.conv(GraphBuilder::input(), 6, Window::valid(1, 2));
    cases.push_back(
        {fmt::format("shortcut on {} channels", channels), classifier_on(net, shortcut).graph});
  }
  return cases;
}

std::vector<Case> random_cases() {
  std::vector<Case> cases;
  cases.reserve(random_model_seeds);
  for (Seed seed = 0; seed < random_model_seeds; ++seed) {
    cases.push_back({fmt::format("random_model({})", seed), random_model(seed).graph});
  }
  return cases;
}

std::vector<Case> built_in_cases() {
  std::vector<Case> cases;
  for (const std::string_view name : network_names()) {
    const Model network = make_network(name);
    for (const double scale : {0.05, 0.3, name == "lenet5" ? 1.0 : 0.45}) {
      cases.push_back({fmt::format("{} at scale {}", name, scale),
                       before_training(network, {.scale = scale, .bayes_layers = 2}).graph});
    }
    if (name == "vgg19" || name == "mlp") continue;
    const Design with_exits{.scale = name == "lenet5" ? 1.0 : 0.25,
                            .exits = count_stages(network.graph)};
    cases.push_back(
        {fmt::format("{} with exits", name), before_training(network, with_exits).graph});
  }
  return cases;
}

Graph mixed_graph(double dropout_rate) {
  GraphBuilder net({9, 8, 3});
  NodeId value = net.max_pool(net.relu(net.conv(GraphBuilder::input(), 7, Window::same(3))), 2);
  const NodeId early = net.dense(net.dropout(net.flatten(value), dropout_rate), 5);
  const NodeId branch = net.dropout(value, dropout_rate, MaskUnit::element);
  value = net.add(net.batch_norm(net.conv(branch, 7, Window::same(3), {.bias = false})), value);
  value = net.global_average_pool(net.dropout(net.relu(value), dropout_rate));
  return with_random_tensors(net.finish({early, net.dense(value, 5)}), 1).graph;
}

}  // namespace bnnopt::test
