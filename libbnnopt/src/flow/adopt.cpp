#include "flow/adopt.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <utility>

#include "base/argmax.hpp"
#include "bnnopt/data/resize.hpp"
#include "bnnopt/ir/topology.hpp"
#include "bnnopt/learn/fit.hpp"
#include "bnnopt/learn/metrics.hpp"
#include "bnnopt/learn/predictor.hpp"
#include "flow/renormalize.hpp"

namespace bnnopt {

namespace {

constexpr int tried_images = 512;
constexpr double least_skill = 0.25;

struct Attempt {
  InputOptions input;
  // The sample, resized as `input` says.
  Dataset images;
  double loss = 0;
  double accuracy = 0;
  double skill = 0;
};

Dataset sample_of(const Dataset& data) {
  std::vector<int> images(data.size());
  std::iota(images.begin(), images.end(), 0);
  Random(derive_seed(0, "sample")).shuffle(images);
  return data.subset(images).first(tried_images);
}

std::vector<double> rounded(const std::vector<float>& values, double unit) {
  std::vector<double> result(values.size());
  // So that the user can type them.
  std::ranges::transform(values, result.begin(), [&](float value) {
    return std::stod(fmt::format("{:.4g}", value / unit));
  });
  return result;
}

// `whole` has the data's own statistics, which padding would change.
std::vector<InputOptions> usual_inputs(const Dataset& whole, int channels) {
  // A table may hold small whole numbers too.
  const bool has_pixels = whole.is_8_bit() && whole.shape().pixels() > 1;
  std::vector<InputOptions> inputs{{.range = {0, 255}}};
  if (has_pixels) inputs.insert(inputs.end(), {{.range = {0, 1}}, {.range = {-1, 1}}});
  if (has_pixels && channels == 3)
    inputs.push_back({{0, 1}, {0.485, 0.456, 0.406}, {0.229, 0.224, 0.225}});
  if (whole.shape().channels == channels || whole.shape().channels == 1) {
    const auto [mean, deviation] = measure_channels(whole);
    const double unit = has_pixels ? 255 : 1;
    inputs.push_back({{0, 255 / unit}, rounded(mean, unit), rounded(deviation, unit)});
  }
  return inputs;
}

// Too large an input keeps a network's choices and only makes it sure, so certainty costs a little.
double smoothed_loss(const Tensor& probabilities, std::span<const int> labels) {
  constexpr double smoothing = 0.001;
  double all = 0;
  for (const float probability : probabilities.values())
    all -= std::log(std::max(probability, 1e-30F));
  return negative_log_likelihood(probabilities, labels) +
         smoothing * all / static_cast<double>(probabilities.size());
}

// 0 for guessing or for always naming one class, however common, and 1 for being always right.
double skill_of(const Tensor& probabilities, std::span<const int> labels) {
  std::map<int, std::pair<double, double>> right_and_all;
  for (int image = 0; const int label : labels) {
    right_and_all[label].first += argmax(probabilities.row(image++)) == label ? 1 : 0;
    ++right_and_all[label].second;
  }
  double recalls = 0;
  for (const auto& [label, counts] : right_and_all) recalls += counts.first / counts.second;
  const auto classes = static_cast<double>(right_and_all.size());
  return classes > 1 ? (recalls - 1) / (classes - 1) : recalls;
}

std::string text_of(const InputOptions& input) {
  std::string text = fmt::format("--input-range {}", fmt::join(input.range, " "));
  if (!input.mean.empty()) {
    text += fmt::format(" --input-mean {} --input-deviation {}", fmt::join(input.mean, ","),
                        fmt::join(input.deviation, ","));
  }
  return input.resize ? fmt::format("{} --resize {}", text, name_of(*input.resize)) : text;
}

Attempt best_attempt(const Registry& registry, const Model& model, const Dataset& whole,
                     const Dataset& sample, const InputsOptions& options) {
  const Shape shape = model.graph.input_shape();
  const bool differs = needs_resizing(sample, shape);
  std::vector<std::optional<Resize>> ways{std::nullopt};
  if (differs && !model.resize) ways = {Resize::stretch, Resize::pad};
  const std::vector<InputOptions> inputs = options.input.states_values()
                                               ? std::vector<InputOptions>(1)
                                               : usual_inputs(whole, shape.channels);

  Predictor predictor(registry.evaluators.get(), model, {1, {options.execution.threads}});
  std::vector<Attempt> attempts;
  for (const std::optional<Resize> way : ways) {
    const Dataset images =
        differs ? resized(sample, shape, way.value_or(model.resize.value_or(Resize::stretch)))
                : sample;
    require_match(model, images);
    for (InputOptions input : inputs) {
      input.resize = way;
      const Tensor probabilities =
          predictor.probabilities(preprocessed(images, with_input(model, input).preprocessing));
      attempts.push_back({input, images, smoothed_loss(probabilities, images.labels()),
                          accuracy(probabilities, images.labels()),
                          skill_of(probabilities, images.labels())});
    }
  }
  return *std::ranges::min_element(attempts, {}, &Attempt::loss);
}

// Adam moves each weight by about as much, which wrecks the tiny ones that read values up to 255.
// The predictions stay the same.
void shrink_input(Model& model, const Dataset& sample) {
  Graph& graph = model.graph;
  const auto readers = readers_of(graph);
  std::vector<NodeId> first = readers.front();
  if (first.size() == 1 && graph[first.front()].as<Flatten>() != nullptr)
    first = readers[first.front()];
  if (!std::ranges::all_of(first, [&](NodeId id) { return graph[id].weights() != nullptr; }))
    return;

  auto& [mean, deviation] = model.preprocessing;
  const int channels = graph.input_shape().channels;
  mean.resize(channels, 0);
  deviation.resize(channels, 1);
  const float spread = measure_channels(sample).deviation.front() / deviation.front();
  if (spread < 8 || graph.input_shape().pixels() == 1) return;
  // A power of two changes no bit of a result.
  const float factor = std::exp2(std::round(std::log2(spread)));
  for (float& value : deviation) value *= factor;
  for (const NodeId id : first) {
    for (float& weight : graph[id].weights()->values()) weight *= factor;
  }
}

}  // namespace

bool needs_resizing(const Dataset& data, const Shape& shape) {
  return data.shape() != shape && std::min(data.shape().pixels(), shape.pixels()) > 1 &&
         can_resize(data.shape(), shape);
}

void adopt(const Registry& registry, Inputs& inputs, const InputsOptions& options) {
  auto& [model, data, notes] = inputs;
  const Dataset& whole = data.train.empty() ? data.test : data.train;
  const Dataset sample = with_classes_of(model, sample_of(whole));
  const Attempt best = best_attempt(registry, model, whole, sample, options);
  model = with_input(std::move(model), best.input);
  if (!model.resize) model.resize = Resize::stretch;
  if (model.class_names.empty()) model.class_names = sample.description().class_names;

  const bool is_stated = options.input.states_values();
  const std::string score =
      fmt::format("{:.1f}% on {} of the images", 100 * best.accuracy, sample.size());
  if (best.skill < least_skill) {
    const std::string doubt = fmt::format(
        "the model scores {} {}, which is near chance. Preprocessing is the likely cause: state it "
        "with --input-range, --input-mean, --input-deviation and --resize, and the order of the "
        "classes with --classes",
        score, is_stated ? "as its input is stated" : "under the best of the usual inputs");
    if (options.purpose == Purpose::training)
      throw Error(doubt + "; or train it anew with --no-keep-weights");
    notes.push_back("Note that " + doubt + ".");
  } else if (!is_stated) {
    notes.push_back(fmt::format("Assuming {}, the usual input that suits the model best: {}.",
                                text_of(best.input), score));
  }
  if (options.purpose != Purpose::training) return;
  shrink_input(model, sample);
  model.graph = renormalize(std::move(model.graph), preprocessed(best.images, model.preprocessing));
}

}  // namespace bnnopt
