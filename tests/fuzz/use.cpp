#include "use.hpp"

#include <algorithm>
#include <array>

#include "bnnopt/analysis/cost.hpp"
#include "bnnopt/flow/load.hpp"
#include "bnnopt/ir/builder.hpp"
#include "bnnopt/ir/model_file.hpp"
#include "bnnopt/learn/reference.hpp"
#include "bnnopt/plugins/datasets.hpp"

namespace bnnopt::fuzz {

namespace {

bool is_quick(const Node& node) {
  const auto* pool = node.as<Pool>();
  return node.shape.size() <= 256 && (pool == nullptr || pool->window.taps() <= 64);
}

}  // namespace

Model small_model() {
  GraphBuilder net({3, 3, 1});
  const NodeId map = net.relu(net.batch_norm(net.conv(GraphBuilder::input(), 2, Window::same(2))));
  const NodeId sum = net.add(map, net.conv(map, 2, Window::same(1), {.groups = 2, .bias = false}));
  const NodeId both = net.concat({net.max_pool(sum, 2), net.global_average_pool(map)});
  const NodeId row = net.dropout(net.flatten(both), 0.25);
  Model model = net.finish({net.dense(row, 2), net.dense(net.activation(row, {Function::elu}), 2)});
  model.preprocessing = {{100}, {50}};
  model.class_names = {"cat", "dog"};
  model.trained = model.imported = true;
  model.exit_policy = {0.5, ExitRule::alone};
  model.resize = Resize::crop;
  model.inactive_dropout = {{"dropout1", 0.5}};
  model.undivided_data = model.halved_test = "0badcafe";
  model.feature_names = {"grey"};
  return model;
}

void use_model(const Model& model, const fs::path& folder) {
  require_usable([&] {
    save_model(model, folder / "copy.bnn");
    if (load_model(folder / "copy.bnn") != model) throw Error("its copy differs");
    const Graph& graph = model.graph;
    static_cast<void>(cost_of(graph));
    if (!std::ranges::all_of(graph.nodes, is_quick)) return;
    const Images noise = gaussian_noise(graph.input_shape(), 1, {}, model.preprocessing, 0);
    static_cast<void>(interpret(graph, noise, {}));
  });
}

ReadOptions read_options(Input& input) {
  const std::array<ReadOptions, 7> purposes{{{},
                                             {.needs_train = false},
                                             {.needs_train = false, .needs_labels = false},
                                             {.resize = Resize::crop, .label_column = "2"},
                                             {.resize = Resize::pad, .label_column = "b"},
                                             {.feature_names = {"a", "b"}},
                                             {.needs_labels = false, .feature_names = {"b", "a"}}}};
  const std::array<std::optional<Shape>, 6> shapes{std::nullopt,   Shape{1, 1, 2}, Shape{1, 1, 4},
                                                   Shape{2, 2, 1}, Shape{1, 3, 2}, Shape{2, 1, 3}};
  ReadOptions options = purposes.at(input.choice(purposes.size()));
  options.shape = shapes.at(input.choice(shapes.size()));
  return options;
}

void use_images(const Dataset& images) {
  std::vector<float> values(images.empty() ? 0 : images.shape().size());
  for (int image = 0; image < images.size(); ++image) images.read(image, values);
}

void use_data(const fs::path& path, const ReadOptions& options) {
  Registry registry;
  register_datasets(registry);
  const Data data = load_data(registry, path, options);
  require_usable([&] {
    for (const Dataset* part : {&data.train, &data.validation, &data.test}) {
      use_images(*part);
      if (!part->empty() && !data.train.empty() && part->shape() != data.train.shape())
        throw Error("its splits differ in shape");
    }
  });
}

}  // namespace bnnopt::fuzz
