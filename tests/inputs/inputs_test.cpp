// Bringing a model from another tool and a user's own data together.

#include "bnnopt/flow/inputs.hpp"

#include <map>
#include <numeric>

#include "bnnopt/data/reader.hpp"
#include "bnnopt/data/split.hpp"
#include "bnnopt/flow/load.hpp"
#include "bnnopt/ir/model_file.hpp"
#include "bnnopt/passes/bayesianize.hpp"
#include "explore/fixture.hpp"
#include "support/compare.hpp"

namespace bnnopt {
namespace {

namespace fs = std::filesystem;
using Strings = std::vector<std::string>;
using test::stripes;

constexpr Shape shape{8, 8, 1};

// A .bnn file, less all that another tool's file would not say.
struct ForeignFormat : ModelFormat {
  [[nodiscard]] std::string extension() const override { return ".foreign"; }
  [[nodiscard]] ImportedModel read(const fs::path& path) const override {
    return {{.graph = load_model(path).graph, .trained = true, .imported = true},
            {{1, 8, 8}, true}};
  }
  [[nodiscard]] std::string write(const Model& model,
                                  const FormatOptions& /*options*/) const override {
    return std::to_string(model.graph.size());
  }
};

struct MemoryReader : DataReader {
  std::map<fs::path, Data> sets;

  [[nodiscard]] std::string format() const override { return "a name"; }
  [[nodiscard]] bool accepts(const fs::path& path) const override { return sets.contains(path); }
  [[nodiscard]] Data read(const fs::path& path, const ReadOptions& /*options*/) const override {
    return sets.at(path);
  }
};

struct Imports : Fixture {
  Imports() {
    registry.formats.add("foreign", std::make_shared<ForeignFormat>());
    registry.readers.add("memory", reader);
  }

  [[nodiscard]] std::string offer(const std::string& name, const Data& set) const {
    write_file(scratch / name, "");
    reader->sets[scratch / name] = set;
    return scratch / name;
  }

  // A trained network that expects `preprocessing`, and does not say so.
  [[nodiscard]] std::string foreign_model(const Preprocessing& preprocessing) {
    network.preprocessing = preprocessing;
    TrainOptions options = options_for("", 1).training;
    options.design.bayes_layers = 0;
    options.recipe.epochs = 20;
    save_model(train(registry, network, splits, options).model, scratch / "net.FOREIGN");
    return scratch / "net.FOREIGN";
  }

  std::shared_ptr<MemoryReader> reader = std::make_shared<MemoryReader>();
  std::string data = offer("data", {stripes(400, 1, shape), stripes(200, 2, shape)});
};

TEST_CASE("stated preprocessing comes before that of the file") {
  Model model = small_network();
  const auto white_becomes = [&](const InputOptions& input) {
    const auto [mean, deviation] = with_input(model, input).preprocessing;
    return (255 - mean.at(0)) / deviation.at(0);
  };
  CHECK(white_becomes({.range = {-1, 1}}) == Approx(1));
  CHECK(white_becomes({.mean = {0.5}, .deviation = {0.25}}) == Approx(2));
  CHECK(white_becomes({.mean = {55}, .deviation = {50}}) == Approx(4));
  model.preprocessing = {{0.5}, {0.1}};
  CHECK(white_becomes({.range = {0, 2}}) == Approx(15));
  CHECK_REFUSED(with_input(model, {.range = {1, 0}}), "input-range is 1 0");
  CHECK_REFUSED(with_input(model, {.mean = {0, 0, 0}}), "input-mean has 3 values");
  CHECK_REFUSED(with_input(model, {.deviation = {0}}), "input-deviation is 0");
}

TEST_CASE_METHOD(Imports,
                 "an imported model gets the input that suits it, and unseen validation images") {
  const std::string file = foreign_model({{127.5}, {127.5}});
  const Inputs inputs = load_inputs(registry, file, data);
  CHECK(inputs.model.preprocessing.mean.at(0) == Approx(127.5).margin(10));
  CHECK_THAT(inputs.notes.at(0), ContainsSubstring("Assuming --input-range"));
  CHECK(inputs.model.class_names == Strings{"upright", "level", "chequered", "plain"});

  splits = make_splits(inputs.data);
  CHECK(splits.train.size() == 400);
  CHECK(splits.validation.labelled.size() == 100);
  CHECK(splits.test.labelled.size() == 100);
  CHECK(checksum_of(splits.test.labelled) != checksum_of(splits.validation.labelled));
  CHECK(load_inputs(registry, file, data, {.purpose = Purpose::scoring}).data.test.size() == 200);
  const std::string other = offer("other", {.train = stripes(30, 3, shape), .undivided = true});
  const Inputs given = load_inputs(registry, file, data, {.validation = other});
  CHECK(make_splits(given.data).validation.labelled.size() == 30);
  CHECK(given.data.test.size() == 200);

  network = inputs.model;
  ExploreOptions options = options_for("study", 4);
  // Whether four trials reach the usual floor depends on the CPU's rounding.
  options.goal.limits.min_accuracy = 0.5;
  const ExploreSummary summary = run(options);
  CHECK(summary.baseline_epochs == 0);
  CHECK(summary.baseline.accuracy > 0.9);
  const Model best = load_model(summary.front.at(0).model);
  CHECK(best.imported);
  CHECK(best.preprocessing == network.preprocessing);
  CHECK(best.resize == Resize::stretch);

  // It was chosen on half of the test split, wherever those images are met again.
  const std::string reported = checksum_of(splits.test.labelled);
  const std::string alone = offer("alone", {.train = stripes(200, 2, shape), .undivided = true});
  for (const std::string& source : {data, alone}) {
    const Inputs scored = load_inputs(registry, best, source, {Purpose::scoring});
    CHECK(checksum_of(scored.data.test) == reported);
    CHECK_THAT(scored.notes.at(0), ContainsSubstring("only the other 100 are scored"));
  }
  CHECK(checksum_of(load_inputs(registry, best, data, {.validation = other}).data.test) ==
        reported);
  CHECK(load_inputs(registry, best, data, {Purpose::predicting}).data.test.size() == 200);
  CHECK(load_inputs(registry, best, other, {Purpose::scoring}).data.test.size() == 30);
}

TEST_CASE_METHOD(Imports, "a folded import trains with batch norms, and predicts as before") {
  GraphBuilder net(shape);
  const NodeId skip = net.relu(net.conv(0, 6, Window::same(3)));
  const NodeId sum = net.add(skip, net.batch_norm(net.conv(skip, 6, Window::same(3))));
  network = net.finish({net.dense(net.flatten(net.max_pool(net.relu(sum), 2)), 4)});
  const std::string file = foreign_model({{0}, {255}});
  const InputsOptions stated{.input = {.range = {0, 1}}};
  InputsOptions scoring = stated;
  scoring.purpose = Purpose::scoring;
  const Model before = load_inputs(registry, file, data, scoring).model;
  const Model after = load_inputs(registry, file, data, stated).model;

  const Dataset images = stripes(64, 5, shape);
  const auto logits = [&](const Model& model, bool training) {
    return test::interpreted_logits(model.graph, preprocessed(images, model.preprocessing),
                                    {.training = training});
  };
  CHECK(test::relative_error(logits(after, false), logits(before, false)) < 1e-5);
  // A batch's own statistics are close to those that the new norm was given.
  CHECK(test::relative_error(logits(after, true), logits(before, true)) < 0.05);
  CHECK(std::ranges::count_if(after.graph.nodes, [](const Node& node) {
          return node.as<BatchNorm>() != nullptr;
        }) == 2);
  for (const Node& node : after.graph.nodes) {
    if (node.as<Conv>() == nullptr) continue;
    const auto filter = node.weights()->row(0);
    CHECK(std::inner_product(filter.begin(), filter.end(), filter.begin(), 0.0) ==
          Approx(0.04 * 0.04 * static_cast<double>(filter.size())).epsilon(1e-3));
  }
}

TEST_CASE_METHOD(Imports, "a model near chance is not trained, and its preprocessing is blamed") {
  const std::string file = foreign_model({{127.5}, {127.5}});
  InputsOptions options{.input = {.range = {0, 1e-4}}};
  CHECK_REFUSED(load_inputs(registry, file, data, options), "Preprocessing is the likely cause");
  options.purpose = Purpose::scoring;
  CHECK_THAT(load_inputs(registry, file, data, options).notes.at(0),
             ContainsSubstring("likely cause"));
  const Model anew = load_inputs(registry, file, data, {.keeps_weights = false}).model;
  CHECK_FALSE(anew.trained);
  CHECK_FALSE(anew.imported);
}

TEST_CASE_METHOD(
    Imports, "weights that read raw pixels are rescaled for training, to the same predictions") {
  const std::string file = foreign_model({{0}, {1}});
  const auto metrics_for = [&](Purpose purpose) {
    const Inputs inputs = load_inputs(registry, file, data, {purpose, {.range = {0, 255}}});
    CHECK((inputs.model.preprocessing.deviation.at(0) > 1) == (purpose == Purpose::training));
    return evaluate(registry, inputs.model, splits.test);
  };
  CHECK(metrics_for(Purpose::training).nll ==
        Approx(metrics_for(Purpose::scoring).nll).epsilon(1e-5));
}

TEST_CASE_METHOD(Imports, "a set of train and val is tested on val") {
  const std::string two =
      offer("two", {.train = stripes(100, 1, shape), .validation = stripes(40, 2, shape)});
  splits = make_splits(load_inputs(registry, "mlp", two).data);
  CHECK(splits.test.labelled.size() == 40);
  CHECK(splits.validation.labelled.size() == 20);
}

TEST_CASE_METHOD(Imports, "images that were divided by 255 are 8-bit again") {
  const auto loaded = [&](std::vector<float> values) {
    const Dataset floats({{1, 2, 1}, {"only"}}, std::move(values), {0});
    std::vector<float> image(2);
    load_data(registry, offer("floats", {floats})).train.read(0, image);
    return image;
  };
  CHECK(loaded({1, 7 / 255.0F}) == std::vector<float>{255, 7});
  CHECK(loaded({1, 0.123F}) == std::vector{1.0F, 0.123F});
}

TEST_CASE("inactive dropout wakes up once, where it is") {
  Model model = bayesianize(small_network(), {.dropout_rate = 0, .bayes_layers = 2});
  model.inactive_dropout = {{"dropout1", 0.5}, {"dropout2", 0.25}};
  const test::ScratchFolder folder;
  save_model(model, folder / "m.bnn");
  CHECK(load_model(folder / "m.bnn") == model);

  const auto rates_of = [](const Model& bayesian) {
    CHECK(bayesian.inactive_dropout.empty());
    test::Numbers rates;
    for (const Node& node : bayesian.graph.nodes) {
      if (const auto* dropout = node.as<Dropout>()) rates.push_back(dropout->rate);
    }
    return rates;
  };
  CHECK(rates_of(before_training(model, {})) == test::Numbers{0.25, 0.5});
  CHECK(rates_of(before_training(model, {.dropout = 0.1, .bayes_layers = 1})) ==
        test::Numbers{0.1});
}

TEST_CASE("classes are matched by name") {
  const Dataset data = stripes(4);
  const auto labels_for = [&](const Strings& names) {
    return test::numbers(with_classes_of({.class_names = names}, data).labels());
  };
  CHECK(labels_for({"plain", "Level", "other", "upright", "chequered"}) ==
        test::Numbers{3, 1, 4, 0});
  CHECK(labels_for({"3", "2", "1", "0"}) == test::Numbers{0, 1, 2, 3});
  const Dataset positive = data.relabelled({"1"}, {0, 0, 0, 0});
  CHECK(with_classes_of({.class_names = {"-1", "1"}}, positive).labels().front() == 1);
  CHECK_REFUSED(labels_for({"upright", "level", "chequered", "grey"}), "the class 'plain'");
}

TEST_CASE_METHOD(Imports, "undivided data never scores a model on images that it has seen") {
  const Dataset all = stripes(200, 1, {14, 14, 1});
  const std::string folder = offer("folder", {.train = all, .undivided = true});
  const Inputs inputs = load_inputs(registry, "mlp", folder);
  splits = make_splits(inputs.data);
  CHECK(splits.train.size() == 128);
  CHECK(splits.validation.labelled.size() == 32);
  save_model(train(registry, inputs.model, splits, options_for("", 1).training).model,
             scratch / "m.bnn");

  const auto images_for = [&](const std::string& source, Purpose purpose) {
    return load_inputs(registry, scratch / "m.bnn", source, {purpose}).data.test;
  };
  CHECK(checksum_of(images_for(folder, Purpose::scoring)) == checksum_of(splits.test.labelled));
  CHECK(images_for(folder, Purpose::predicting).size() == 200);
  const std::string fresh =
      offer("fresh", {.train = stripes(50, 2, {14, 14, 1}), .undivided = true});
  CHECK(images_for(fresh, Purpose::scoring).size() == 50);
  CHECK_REFUSED(load_inputs(registry, "mlp", folder, {Purpose::scoring}), "mlp");
  CHECK_REFUSED(load_inputs(registry, scratch / "m.bnn", folder, {.input = {.range = {0, 1}}}),
                "holds its own");
}

TEST_CASE_METHOD(Imports, "where one class has most images, naming it always is not feasible") {
  const auto rare_stripes = [](int count, Seed seed) {
    const Dataset all = stripes(4 * count, seed, shape);
    std::vector<int> images;
    for (int image = 0; image < all.size(); ++image) {
      if (image % 4 == 3 || image % 200 == 0) images.push_back(image);
    }
    return all.subset(images);
  };
  splits = make_splits({.train = rare_stripes(1000, 1), .validation = rare_stripes(200, 2)});
  ExploreOptions options = options_for("study", 1);
  options.training.recipe.epochs = 30;
  options.finalists = 0;
  const ExploreSummary summary = run(options);
  CHECK(summary.baseline.majority == Approx(200.0 / 204));
  CHECK(summary.limits.min_accuracy > summary.baseline.majority);
}

TEST_CASE_METHOD(Imports, "an export replaces no other file") {
  const fs::path file = export_model(registry, network, "foreign", scratch / "new");
  CHECK(file == scratch / "new/model.foreign");
  CHECK(export_model(registry, network, "foreign", file) == file);
  write_file(file, "the original");
  CHECK_REFUSED(export_model(registry, network, "foreign", scratch / "new"), "exists");
  CHECK(read_file(file) == "the original");
}

TEST_CASE("a small set gets more epochs") {
  CHECK(epochs_of({}, 50'000) == 10);
  CHECK(epochs_of({}, 1280) == 50);
  CHECK(epochs_of({}, 20) == 100);
  CHECK(epochs_of({.epochs = 3}, 20) == 3);
}

}  // namespace
}  // namespace bnnopt
