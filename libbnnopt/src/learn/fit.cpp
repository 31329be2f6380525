#include "bnnopt/learn/fit.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>
#include <utility>

#include "bnnopt/base/error.hpp"
#include "bnnopt/base/threads.hpp"
#include "bnnopt/data/augment.hpp"
#include "bnnopt/ir/builder.hpp"
#include "bnnopt/ir/verify.hpp"
#include "bnnopt/learn/evaluator.hpp"
#include "bnnopt/learn/loss.hpp"
#include "bnnopt/passes/remove_channels.hpp"
#include "learn/gradual_pruner.hpp"
#include "learn/timetable.hpp"

namespace bnnopt {

namespace {

using Clock = std::chrono::steady_clock;

UpdateRule update_rule(const Recipe& recipe) {
  return {.method = recipe.optimizer,
          .momentum = recipe.momentum,
          .weight_decay =
              recipe.weight_decay.value_or(recipe.optimizer == UpdateMethod::sgd ? 5e-4 : 0.05)};
}

Augmentation augmentation_for(const Recipe& recipe, const Dataset& data) {
  // One pixel for MNIST and two for CIFAR. More pays only in much longer runs.
  const int shift = std::min(data.shape().height, data.shape().width) / 16;
  return {.shift = recipe.shift.value_or(shift),
          .flip = recipe.flip.value_or(data.description().mirror_invariant)};
}

// Any saliency shows whether a pruning rate is within reach, and this one needs no sorting.
Saliency squares_of(const Graph& graph) {
  Saliency squares(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (const Tensor* weights = graph[id].weights()) {
      squares[id].resize(weights->size());
      std::ranges::transform(weights->values(), squares[id].begin(),
                             [](float weight) { return weight * weight; });
    }
  }
  return squares;
}

// Every image once, in random order. The first few come again at the end, to fill the last batch.
std::vector<int> epoch_order(int images, std::int64_t length, Seed seed) {
  std::vector<int> order(images);
  std::iota(order.begin(), order.end(), 0);
  Random(seed).shuffle(order);
  order.resize(length);
  std::copy(order.begin(), order.end() - images, order.begin() + images);
  return order;
}

// The loss also marks in `wrong` the images that the last exit misclassifies.
Batch batch_of(const Images& images, const Dataset& data, const Tensor* soft_targets,
               std::span<const int> members, std::span<std::uint8_t> wrong) {
  return {.images = {images.shape, static_cast<int>(members.size()),
                     [&images, members](int index, std::span<float> values) {
                       images.read(members[index], values);
                     }},
          .loss = [=, labels = data.labels(), classes = data.classes()](
                      int index, std::span<const float> logits, std::span<float> gradient) {
            const int image = members[index];
            const auto last = logits.last(classes);
            wrong[index] = std::ranges::max_element(last) - last.begin() != labels[image];
            return classification_loss(
                logits, classes, labels[image], gradient,
                soft_targets != nullptr ? soft_targets->row(image) : std::span<const float>());
          }};
}

// Follows the training error, and hurries a run that is hopeless at a checkpoint.
class ErrorWatch {
 public:
  explicit ErrorWatch(const CheckpointErrors& hopeless) : hopeless_(hopeless) {}

  void after_step(std::span<const std::uint8_t> wrong, Timetable& timetable) {
    constexpr double remembered_batches = 20;
    const double share =
        static_cast<double>(std::ranges::count(wrong, 1)) / static_cast<double>(wrong.size());
    error_ += (share - error_) / std::min(++batches_, remembered_batches);
    for (; next_ < checkpoints.size() && timetable.done() >= checkpoints.at(next_); ++next_) {
      errors_.at(next_) = error_;
      if (error_ > hopeless_.at(next_) && !timetable.hurried()) timetable.hurry();
    }
  }
  [[nodiscard]] const CheckpointErrors& errors() const { return errors_; }

 private:
  CheckpointErrors hopeless_;
  CheckpointErrors errors_{};
  std::size_t next_ = 0;
  double error_ = 0;
  double batches_ = 0;
};

}  // namespace

void require_match(const Model& model, const Dataset& data) {
  if (data.empty()) throw Error("the data set has no images");
  require_shape(model.graph.input_shape(), data.shape());
  if (data.classes() != model.graph.classes()) {
    throw Error(fmt::format(
        "the model has {} classes, but the data has {}; use data like that which it was made for",
        model.graph.classes(), data.classes()));
  }
  const std::vector<std::string>& names = data.description().class_names;
  if (names != model.class_names && std::ranges::is_permutation(names, model.class_names)) {
    throw Error(fmt::format("the data has the model's classes in another order; number them as {}",
                            fmt::join(model.class_names, ", ")));
  }
  const std::vector<std::string>& features = data.description().feature_names;
  if (features != model.feature_names &&
      std::ranges::is_permutation(features, model.feature_names)) {
    throw Error(fmt::format("the data has the model's features in another order; put them as {}",
                            fmt::join(model.feature_names, ", ")));
  }
}

void validate(const Model& model, const Dataset& data, const FitOptions& options) {
  validate(options.recipe);
  verify(model);
  require_match(model, data);
  for (const Node& node : model.graph.nodes) {
    // One value less its own mean is 0, whatever the image.
    if (node.as<BatchNorm>() != nullptr && node.shape.pixels() == 1 &&
        std::min(options.recipe.batch_size, data.size()) == 1) {
      throw Error(
          fmt::format("batch-size is 1, which leaves the batch norm '{}' one value to normalize; "
                      "use at least 2",
                      node.name));
    }
  }
  if (const auto& targets = options.soft_targets;
      targets && !std::ranges::equal(targets->dims(), std::array{data.size(), data.classes()})) {
    throw Error(fmt::format("the soft targets are {}, but the data has {} images of {} classes",
                            fmt::join(targets->dims(), "x"), data.size(), data.classes()));
  }
  static_cast<void>(resolve_threads(options.execution.threads));
  static_cast<void>(choose_masks(model.graph, options.prune, squares_of(model.graph)));
}

FitSummary fit(const TrainerFactory& backend, Model model, const Dataset& data,
               const FitOptions& options, const ProgressCallback& progress) {
  const auto start = Clock::now();
  validate(model, data, options);
  if (!model.trained) {
    model = initialize(std::move(model), options.seed);
    if (model.preprocessing.mean.empty()) model.preprocessing = measure_channels(data);
    if (model.class_names.empty()) model.class_names = data.description().class_names;
    if (model.feature_names.empty()) model.feature_names = data.description().feature_names;
  }
  const Recipe& recipe = options.recipe;
  const int batch_size = std::min(recipe.batch_size, data.size());
  const std::int64_t batches = (data.size() + batch_size - 1) / batch_size;
  const double epochs = epochs_of(recipe, data.size());
  const double rate = peak_rate(recipe, model.imported);
  const Images clean = preprocessed(data, model.preprocessing);
  const auto trainer = backend(model.graph, {.batch_size = batch_size,
                                             .update = update_rule(recipe),
                                             .seed = derive_seed(options.seed, "dropout"),
                                             .execution = options.execution,
                                             .weight_types = options.weight_types});
  GradualPruner pruner(model.graph, options.prune);
  ErrorWatch watch(options.cutoffs.hopeless);
  Timetable timetable(std::max(std::llround(static_cast<double>(batches) * epochs), 1LL),
                      options.cutoffs.seconds);
  std::vector<std::uint8_t> wrong(batch_size);
  double loss = 0;
  std::int64_t step = 0;
  for (int epoch = 0; timetable.done() < 1; ++epoch) {
    const std::vector<int> order =
        epoch_order(data.size(), batches * batch_size, derive_seed(options.seed, "order", epoch));
    const Images images = augmented(clean, augmentation_for(recipe, data),
                                    derive_seed(options.seed, "augmentation", epoch));
    for (std::int64_t index = 0; index < batches && timetable.done() < 1; ++index, ++step) {
      Batch batch = batch_of(images, data, options.soft_targets.get(),
                             std::span(order).subspan(index * batch_size, batch_size), wrong);
      batch.first_image = static_cast<std::uint32_t>(step * batch_size);
      const double batch_loss = trainer->compute_gradients(batch);
      if (!std::isfinite(batch_loss)) {
        throw Error(
            fmt::format("training diverged in epoch {} at a learning-rate of {}; use a lower one",
                        epoch + 1, rate));
      }
      loss += (batch_loss - loss) / static_cast<double>(index + 1);
      trainer->update(rate * rate_factor(recipe.schedule, timetable.middle_of_next_step()));
      timetable.step();
      watch.after_step(wrong, timetable);
      pruner.after_step(*trainer, timetable.done());
      if (progress) {
        report(progress, {"training", timetable.done(),
                          fmt::format("epoch {}/{:g}, loss {:.4f}", epoch + 1, epochs, loss)});
      }
    }
  }

  model.graph = trainer->graph();
  model.temperature = 1;
  model.trained = true;
  verify(model);
  if (options.prune.method == Pruning::channels) model = remove_unread_channels(std::move(model));
  return {.model = std::move(model),
          .loss = loss,
          .images = step * batch_size,
          .seconds = std::chrono::duration<double>(Clock::now() - start).count(),
          .errors = watch.errors(),
          .stopped_early = timetable.hurried(),
          .platform = trainer->platform()};
}

}  // namespace bnnopt
