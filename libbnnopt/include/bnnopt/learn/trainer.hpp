#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bnnopt/base/fixed_type.hpp"
#include "bnnopt/data/images.hpp"
#include "bnnopt/ir/graph.hpp"
#include "bnnopt/learn/execution.hpp"
#include "bnnopt/passes/prune.hpp"

namespace bnnopt {

enum class UpdateMethod { adamw, sgd };
constexpr std::array<std::string_view, 2> names_of(UpdateMethod) { return {"adamw", "sgd"}; }

/// How gradients change the weights.
struct UpdateRule {
  UpdateMethod method = UpdateMethod::adamw;
  /// SGD's momentum, or AdamW's β1.
  double momentum = 0.9;
  /// Decay of the mean squared gradient: AdamW's β2. Saliency uses that mean under SGD too.
  double second_momentum = 0.999;
  /// SGD adds it to the gradient and AdamW does not. Biases and batch norm are exempt.
  double weight_decay = 0;
};

/// For each node, the format of its weights if they are not to be floats. May be empty.
using WeightTypes = std::vector<std::optional<FixedType>>;

struct TrainerOptions {
  int batch_size = 128;
  UpdateRule update;
  /// For the dropout masks.
  Seed seed = 0;
  Execution execution;
  /// The network runs on, and `Trainer::graph` gives, weights that are rounded to these, with
  /// equal room on both sides of 0. Updates add up in unrounded copies (a straight-through
  /// estimate).
  WeightTypes weight_types;
};

/// Returns the loss of the batch's image `image`, given its logits as [exits, classes], and writes
/// the loss's gradient in the same layout. It is called from several threads at once.
using Loss =
    std::function<double(int image, std::span<const float> logits, std::span<float> gradient)>;

struct Batch {
  /// Exactly `TrainerOptions::batch_size` of them.
  Images images;
  Loss loss;
  /// The number of the first image in the masks' keys, whose sample is 0.
  std::uint32_t first_image = 0;
};

/// All that training has changed in a trainer.
struct TrainerState {
  /// Each is a `compute_gradients` and its `update`.
  std::int64_t steps = 0;
  /// Weights, masks and the optimizer's means, in a form that suits any CPU and thread count.
  std::map<std::string, Tensor> tensors;
};

/// Trains one network, batch by batch. Weights and optimizer state stay inside the backend. Equal
/// calls with an equal thread count give equal bits.
class Trainer {
 public:
  virtual ~Trainer() = default;

  /// Runs forward and backward, moves batch norm's stored statistics towards the batch's, and
  /// returns the mean loss. Exceptions from the batch's functions reach the caller.
  virtual double compute_gradients(const Batch& batch) = 0;
  /// Applies the last gradients.
  virtual void update(double learning_rate) = 0;

  /// Sets pruned weights to zero and keeps them there. Those that were zero in the graph that the
  /// trainer was made from start out pruned.
  virtual void set_masks(const Masks& masks) = 0;
  /// Each weight's square times the running mean of its squared gradient.
  [[nodiscard]] virtual Saliency saliency() const = 0;
  /// The square of each weight's running mean gradient, up to one factor. Pruned weights have it
  /// too.
  [[nodiscard]] virtual Saliency demand() const = 0;

  /// For a checkpoint, between two steps.
  [[nodiscard]] virtual TrainerState state() const = 0;
  /// Goes on as the trainer that gave `state` would, which was made from the same graph and
  /// options. Throws `Error`, and changes nothing, if the state is not of this kind of trainer and
  /// graph.
  virtual void restore(const TrainerState& state) = 0;

  /// The network as trained so far.
  [[nodiscard]] virtual Graph graph() const = 0;
  /// The same with the mean loss's last gradient in place of each trainable tensor.
  [[nodiscard]] virtual Graph gradients() const = 0;
  /// For each convolution and dense layer, a line per direction that names its kernel.
  [[nodiscard]] virtual std::vector<std::string> kernels() const = 0;
  /// All besides the thread count that can change a result's bits: library, CPU and precision.
  [[nodiscard]] virtual std::string platform() const = 0;
};

/// The trainer keeps no reference to the graph.
using TrainerFactory = std::function<std::unique_ptr<Trainer>(const Graph&, const TrainerOptions&)>;

}  // namespace bnnopt
