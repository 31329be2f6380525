// Which images train a model, which choose among designs, and which are reported.

#include "flow/splits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "bnnopt/base/error.hpp"
#include "bnnopt/data/split.hpp"
#include "bnnopt/flow/evaluate.hpp"

namespace bnnopt {

namespace {

EvaluationSet set_of(Dataset labelled, Preprocessing noise_like, std::string_view purpose) {
  return {.labelled = std::move(labelled),
          .noise_like = std::move(noise_like),
          .noise_seed = derive_seed(0, purpose)};
}

// `Holdout::train` is the half for reporting.
Holdout halves_of(const Dataset& test) {
  return hold_out(test, std::min(test.size() / 2, test.size() - test.classes()), 0);
}

bool was_halved_for(const Model& model, const Dataset& test) {
  return !model.halved_test.empty() && model.halved_test == checksum_of(test);
}

}  // namespace

void divide_for_training(Inputs& inputs) {
  auto& [model, data, notes] = inputs;
  if (data.undivided) {
    model.undivided_data = checksum_of(data.train);
    data = divided(data);
    notes.push_back(fmt::format(
        "The data has no test split, so {} of its images are set aside as one.{}", data.test.size(),
        model.imported ? " If the model has seen them, its figures are too good." : ""));
    return;
  }
  const bool needs_half =
      model.imported && data.validation.empty() && data.test.size() > data.test.classes();
  if (!needs_half && !was_halved_for(model, data.test)) return;
  model.halved_test = checksum_of(data.test);
  auto [reported, validation] = halves_of(data.test);
  notes.push_back(
      fmt::format("An imported model has seen the training images, so {} test images are for "
                  "validation, and the other {} are reported.",
                  validation.size(), reported.size()));
  data.test = std::move(reported);
  if (data.validation.empty()) data.validation = std::move(validation);
}

void divide_for_scoring(Inputs& inputs) {
  auto& [model, data, notes] = inputs;
  if (data.undivided && model.undivided_data == checksum_of(data.train)) {
    data = divided(data);
    notes.emplace_back(
        "The model was trained on this data, so only the images set aside then are scored.");
    return;
  }
  const bool may_be_seen =
      !model.halved_test.empty() || (data.undivided && !model.undivided_data.empty());
  if (data.undivided) data = {.train = data.train, .test = data.train};
  if (was_halved_for(model, data.test)) {
    auto [reported, validation] = halves_of(data.test);
    notes.push_back(fmt::format(
        "The model was validated on {} of these test images, so only the other {} are scored.",
        validation.size(), reported.size()));
    data.test = std::move(reported);
  } else if (may_be_seen) {
    notes.emplace_back(
        "All images are scored, since they are not exactly a set that the model was trained or "
        "validated on.");
  }
}

Splits make_splits(const Data& data, int validation_images) {
  if (data.train.empty()) throw Error("the data has no training images; name a data set that has");
  const Data whole = divided(data);
  if (!whole.validation.empty() && validation_images != 0) {
    throw Error(fmt::format(
        "validation-images is {}, but there are {} validation images already; leave it out",
        validation_images, whole.validation.size()));
  }
  auto [train, validation] = whole.validation.empty() ? hold_out(whole.train, validation_images, 0)
                                                      : Holdout{whole.train, whole.validation};
  const Preprocessing statistics = measure_channels(whole.train);
  return {.train = std::move(train),
          .validation = set_of(std::move(validation), statistics, "validation"),
          .test = set_of(whole.test, statistics, "test")};
}

EvaluationSet test_set(const Data& data) {
  const Data whole = divided(data);
  if (whole.test.empty()) throw Error("the data has no test images; name a data set that has");
  return set_of(whole.test, measure_channels(whole.train.empty() ? whole.test : whole.train),
                "test");
}

}  // namespace bnnopt
