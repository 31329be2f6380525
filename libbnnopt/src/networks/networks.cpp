#include "bnnopt/networks/networks.hpp"

#include <array>

#include "bnnopt/base/names.hpp"
#include "bnnopt/ir/builder.hpp"

namespace bnnopt {

namespace {

constexpr Shape mnist_shape{28, 28, 1};
constexpr Shape cifar_shape{32, 32, 3};

constexpr std::array<std::string_view, 5> names{"lenet5", "resnet18", "vgg11", "vgg19", "mlp"};
constexpr std::array makers{lenet5, resnet18, vgg11, vgg19, mlp};

NodeId conv_norm(GraphBuilder& net, NodeId value, int filters, int size, int stride = 1) {
  return net.batch_norm(net.conv(value, filters, Window::same(size, stride), {.bias = false}));
}

NodeId basic_block(GraphBuilder& net, NodeId input, int filters, int stride) {
  const NodeId inner = net.relu(conv_norm(net, input, filters, 3, stride));
  const NodeId residual = conv_norm(net, inner, filters, 3);
  const NodeId shortcut = stride == 1 ? input : conv_norm(net, input, filters, 1, stride);
  return net.relu(net.add(residual, shortcut));
}

Model vgg(const NetworkOptions& options, const std::array<int, 5>& convs_per_stage) {
  constexpr std::array widths{64, 128, 256, 512, 512};
  GraphBuilder net(options.input.value_or(cifar_shape));
  NodeId value = GraphBuilder::input();
  for (std::size_t stage = 0; stage < widths.size(); ++stage) {
    for (int conv = 0; conv < convs_per_stage[stage]; ++conv)
      value = net.relu(conv_norm(net, value, widths[stage], 3));
    // Images under 32 pixels, such as MNIST's, run out of pixels before the fifth pool.
    if (net.shape(value).height > 1 && net.shape(value).width > 1) value = net.max_pool(value, 2);
  }
  return net.finish({net.dense(net.flatten(value), options.classes)});
}

}  // namespace

Model lenet5(const NetworkOptions& options) {
  GraphBuilder net(options.input.value_or(mnist_shape));
  NodeId value = GraphBuilder::input();
  for (const int pool : {2, 7})
    value = net.max_pool(net.relu(net.conv(value, 20, Window::same(5))), pool);
  value = net.relu(net.dense(net.flatten(value), 100));
  return net.finish({net.dense(value, options.classes)});
}

Model resnet18(const NetworkOptions& options) {
  GraphBuilder net(options.input.value_or(cifar_shape));
  NodeId value = net.relu(conv_norm(net, GraphBuilder::input(), 64, 3));
  for (const int width : {64, 128, 256, 512}) {
    value = basic_block(net, value, width, width == 64 ? 1 : 2);
    value = basic_block(net, value, width, 1);
  }
  return net.finish({net.dense(net.global_average_pool(value), options.classes)});
}

Model vgg11(const NetworkOptions& options) { return vgg(options, {1, 1, 2, 2, 2}); }

Model vgg19(const NetworkOptions& options) { return vgg(options, {2, 2, 4, 4, 4}); }

Model mlp(const NetworkOptions& options) {
  GraphBuilder net(options.input.value_or(mnist_shape));
  NodeId value = net.flatten(GraphBuilder::input());
  for (const int width : {256, 128}) value = net.relu(net.dense(value, width));
  return net.finish({net.dense(value, options.classes)});
}

std::span<const std::string_view> network_names() { return names; }

Model make_network(std::string_view name, const NetworkOptions& options) {
  return makers.at(find_name("network", name, names))(options);
}

}  // namespace bnnopt
