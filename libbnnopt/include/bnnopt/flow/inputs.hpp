#pragma once

#include <string>
#include <vector>

#include "bnnopt/base/progress.hpp"
#include "bnnopt/data/dataset.hpp"
#include "bnnopt/flow/model_files.hpp"

namespace bnnopt {

/// What the data is wanted for.
enum class Purpose {
  /// All splits. Undivided data gives up a fifth for testing. A model that another tool trained has
  /// seen the training images, so it validates on half of the test images, unless there are
  /// validation images.
  training,
  /// The same splits, to choose something such as widths for a model whose weights stay as they
  /// are.
  tuning,
  /// `Data::test`: the test split, or all of undivided data. If training this model divided those
  /// very images, it is only the part that was kept for reporting.
  scoring,
  /// Only `Data::test`: the test split, or all of undivided data. Its labels may mean nothing.
  predicting,
};

struct InputsOptions {
  Purpose purpose = Purpose::training;
  InputOptions input;
  /// See `ReadOptions`.
  std::string label_column;
  /// If not empty, the path of data that is all for validation.
  std::string validation;
  /// If false, a trained network starts again from random weights.
  bool keeps_weights = true;
  /// For the few images on which an imported model is tried.
  Execution execution;
  /// If false, `scoring` may leave the training images unread. Only the noise for aPE needs them.
  bool needs_train = true;
};

/// A network and data that suit each other.
struct Inputs {
  Model model;
  Data data;
  /// What had to be assumed, for the user to read.
  std::vector<std::string> notes;
};

/// Loads a model file or, for training, a built-in network, and `data` in its shape and with its
/// order of classes and of features.
///
/// For another tool's file whose `input` is not stated, it takes the usual preprocessing under
/// which the model does best on some training images. If that is near chance, training is refused.
[[nodiscard]] Inputs load_inputs(const Registry& registry, const std::string& network,
                                 const std::string& data, const InputsOptions& options = {},
                                 const ProgressCallback& progress = {});

/// The same for a model at hand, whose preprocessing is settled.
[[nodiscard]] Inputs load_inputs(const Registry& registry, Model model, const std::string& data,
                                 const InputsOptions& options = {},
                                 const ProgressCallback& progress = {});

/// The test images of data of another kind, in the shape of `model`.
[[nodiscard]] Dataset load_unfamiliar(const Registry& registry, const std::string& data,
                                      const Model& model);

/// `data` with the classes of `model`, matched by name in any letter case. Where either has only
/// numbers for names, positions count. Throws `Error` for a class that the model lacks.
[[nodiscard]] Dataset with_classes_of(const Model& model, const Dataset& data);

}  // namespace bnnopt
