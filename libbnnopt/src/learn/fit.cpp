#include "bnnopt/learn/fit.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/argmax.hpp"
#include "bnnopt/base/error.hpp"
#include "bnnopt/base/threads.hpp"
#include "bnnopt/data/augment.hpp"
#include "bnnopt/ir/builder.hpp"
#include "bnnopt/ir/verify.hpp"
#include "bnnopt/learn/evaluator.hpp"
#include "bnnopt/learn/loss.hpp"
#include "bnnopt/passes/remove_channels.hpp"
#include "learn/checkpoint.hpp"
#include "learn/error_watch.hpp"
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
            wrong[index] = argmax(logits.last(classes)) != labels[image];
            return classification_loss(
                logits, classes, labels[image], gradient,
                soft_targets != nullptr ? soft_targets->row(image) : std::span<const float>());
          }};
}

// Only an order that differs is sure to be a mistake.
void require_same_order(const char* what, const std::vector<std::string>& model,
                        const std::vector<std::string>& data, const char* remedy) {
  if (data == model || !std::ranges::is_permutation(data, model)) return;
  throw Error(fmt::format("the data has the model's {} in another order; {} them as {}", what,
                          remedy, fmt::join(model, ", ")));
}

// One run of `fit`. All that changes in it is in the trainer or among its `numbers`.
class Training {
 public:
  Training(const TrainerFactory& backend, const Model& model, const Dataset& data,
           const FitOptions& options)
      : data_(data),
        options_(options),
        batch_size_(std::min(options.recipe.batch_size, data.size())),
        batches_((data.size() + batch_size_ - 1) / batch_size_),
        epochs_(epochs_of(options.recipe, data.size())),
        steps_(std::max(std::llround(static_cast<double>(batches_) * epochs_), 1LL)),
        rate_(peak_rate(options.recipe, model.imported)),
        clean_(preprocessed(data, model.preprocessing)),
        trainer_(backend(model.graph, {.batch_size = batch_size_,
                                       .update = update_rule(options.recipe),
                                       .seed = derive_seed(options.seed, "dropout"),
                                       .execution = options.execution,
                                       .weight_types = options.weight_types})),
        pruner_(model.graph, options.prune),
        watch_(options.cutoffs.hopeless),
        timetable_(steps_, options.cutoffs.seconds),
        checkpoints_(model, data, options),
        wrong_(batch_size_) {}

  // The summary lacks its model.
  FitSummary run(const ProgressCallback& progress) {
    resume();
    while (timetable_.done() < 1) run_epoch(step_ / batches_, progress);
    return {.loss = loss_,
            .images = step_ * batch_size_,
            .seconds = seconds(),
            .resumed_seconds = resumed_seconds_,
            .errors = watch_.errors(),
            .stopped_early = timetable_.hurried(),
            .platform = trainer_->platform()};
  }
  [[nodiscard]] Graph graph() const { return trainer_->graph(); }

 private:
  void run_epoch(std::int64_t epoch, const ProgressCallback& progress) {
    const std::vector<int> order = epoch_order(data_.size(), batches_ * batch_size_,
                                               derive_seed(options_.seed, "order", epoch));
    const Images images = augmented(clean_, augmentation_for(options_.recipe, data_),
                                    derive_seed(options_.seed, "augmentation", epoch));
    while (step_ / batches_ == epoch && timetable_.done() < 1) {
      step(images, std::span(order).subspan(step_ % batches_ * batch_size_, batch_size_));
      const bool goes_on = !progress || progress({"training", timetable_.done(), detail(epoch)});
      // The caller has yet to score and save the model.
      const bool ends_long_run = timetable_.done() >= 1 && seconds() > options_.checkpoint.seconds;
      if (!goes_on || ends_long_run || checkpoints_.is_due())
        checkpoints_.save([&] { return checkpoint(); });
      if (!goes_on) throw Cancelled();
    }
  }

  void step(const Images& images, std::span<const int> members) {
    Batch batch = batch_of(images, data_, options_.soft_targets.get(), members, wrong_);
    batch.first_image = static_cast<std::uint32_t>(step_ * batch_size_);
    const double batch_loss = trainer_->compute_gradients(batch);
    if (!std::isfinite(batch_loss)) {
      throw Error(
          fmt::format("training diverged in epoch {} at a learning-rate of {}; use a lower one",
                      step_ / batches_ + 1, rate_));
    }
    loss_ += (batch_loss - loss_) / static_cast<double>(step_ % batches_ + 1);
    trainer_->update(rate_ *
                     rate_factor(options_.recipe.schedule, timetable_.middle_of_next_step()));
    timetable_.after_step(++step_);
    watch_.after_step(wrong_, timetable_);
    pruner_.after_step(*trainer_, timetable_.done());
  }

  [[nodiscard]] std::string detail(std::int64_t epoch) const {
    const std::string& failure = checkpoints_.failure();
    return fmt::format("epoch {}/{:g}, loss {:.4f}{}{}", epoch + 1, std::ceil(epochs_), loss_,
                       failure.empty() ? "" : ", no checkpoint: ", failure);
  }

  [[nodiscard]] double seconds() const {
    return resumed_seconds_ + std::chrono::duration<double>(Clock::now() - start_).count();
  }

  void numbers(const auto& visit) {
    visit("loss", loss_);
    pruner_.numbers(visit);
    watch_.numbers(visit);
    timetable_.numbers(visit);
  }

  Checkpoint checkpoint() {
    Checkpoint now{trainer_->state(), {{"seconds", seconds()}}};
    numbers([&](const std::string& name, double value) { now.numbers[name] = value; });
    return now;
  }

  void resume() {
    const std::optional<Checkpoint> saved = checkpoints_.load();
    if (!saved || saved->trainer.steps < 1 || saved->trainer.steps > steps_) return;
    bool is_whole = saved->numbers.contains("seconds");
    numbers([&](const std::string& name, double) { is_whole &= saved->numbers.contains(name); });
    if (!is_whole) return;
    try {
      trainer_->restore(saved->trainer);
    } catch (const Error&) {
      return;
    }
    numbers([&](const std::string& name, double& value) { value = saved->numbers.at(name); });
    step_ = saved->trainer.steps;
    resumed_seconds_ = saved->numbers.at("seconds");
  }

  Clock::time_point start_ = Clock::now();
  const Dataset& data_;
  const FitOptions& options_;
  int batch_size_;
  // In an epoch.
  std::int64_t batches_;
  double epochs_;
  std::int64_t steps_;
  double rate_;
  Images clean_;
  std::unique_ptr<Trainer> trainer_;
  GradualPruner pruner_;
  ErrorWatch watch_;
  Timetable timetable_;
  CheckpointFile checkpoints_;
  std::vector<std::uint8_t> wrong_;
  std::int64_t step_ = 0;
  double loss_ = 0;
  double resumed_seconds_ = 0;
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
  require_same_order("classes", model.class_names, data.description().class_names, "number");
  require_same_order("features", model.feature_names, data.description().feature_names, "put");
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
  validate(model, data, options);
  if (!model.trained) {
    model = initialize(std::move(model), options.seed);
    if (model.preprocessing.mean.empty()) model.preprocessing = measure_channels(data);
    if (model.class_names.empty()) model.class_names = data.description().class_names;
    if (model.feature_names.empty()) model.feature_names = data.description().feature_names;
  }
  Training training(backend, model, data, options);
  FitSummary summary = training.run(progress);

  model.graph = training.graph();
  model.temperature = 1;
  model.trained = true;
  verify(model);
  summary.model = options.prune.method == Pruning::channels
                      ? remove_unread_channels(std::move(model))
                      : std::move(model);
  return summary;
}

}  // namespace bnnopt
