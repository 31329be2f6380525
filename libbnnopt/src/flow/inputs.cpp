#include "bnnopt/flow/inputs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>
#include <utility>

#include "bnnopt/data/resize.hpp"
#include "bnnopt/flow/load.hpp"
#include "bnnopt/ir/builder.hpp"
#include "flow/adopt.hpp"
#include "flow/splits.hpp"

namespace bnnopt {

namespace {

using Strings = std::vector<std::string>;

bool are_numbers(const Strings& names) {
  return std::ranges::all_of(names, [](const std::string& name) {
    return name.find_first_not_of("0123456789", name.starts_with('-') ? 1 : 0) == std::string::npos;
  });
}

ReadOptions reading_for(const Model& model, const InputsOptions& options,
                        const ProgressCallback& progress) {
  const bool needs_labels = options.purpose != Purpose::predicting;
  return {.needs_train = options.purpose == Purpose::scoring ? options.needs_train : needs_labels,
          .needs_labels = needs_labels,
          .shape = model.graph.input_shape(),
          .resize = model.resize.value_or(Resize::stretch),
          .label_column = options.label_column,
          .feature_names = model.feature_names,
          .progress = progress};
}

Dataset in_shape_of(const Model& model, const Dataset& data) {
  const Shape shape = model.graph.input_shape();
  return model.resize && needs_resizing(data, shape) ? resized(data, shape, *model.resize) : data;
}

Dataset fitted(const Model& model, const Dataset& data) {
  return data.empty() ? data : with_classes_of(model, in_shape_of(model, data));
}

const Dataset& all_or_test(const Data& data, const std::string& source) {
  if (data.undivided) return data.train;
  if (data.test.empty())
    throw Error(fmt::format("'{}' has no test images; name a data set that has", source));
  return data.test;
}

// `data` is as it was read.
Inputs settle(const Registry& registry, Inputs inputs, const std::string& source,
              const InputsOptions& options, const ProgressCallback& progress) {
  auto& [model, data, notes] = inputs;
  // Many sets have only "train" and "val".
  if (data.test.empty()) std::swap(data.test, data.validation);
  const Dataset::Description found = (data.train.empty() ? data.test : data.train).description();
  if (!model.feature_names.empty() && found.feature_names.empty()) {
    notes.push_back(
        fmt::format("The data does not name its features, so its first counts as the model's '{}'.",
                    model.feature_names.front()));
  }
  if (options.purpose == Purpose::predicting) {
    data = {.test = in_shape_of(model, all_or_test(data, source))};
    return inputs;
  }
  const Strings& names = found.class_names;
  if (!model.class_names.empty() && are_numbers(model.class_names) != are_numbers(names)) {
    notes.push_back(
        fmt::format("Classes are matched by position: the data's first, '{}', is the model's '{}'.",
                    names.front(), model.class_names.front()));
  }
  for (Dataset* part : {&data.train, &data.test, &data.validation}) *part = fitted(model, *part);
  if (options.purpose == Purpose::scoring) {
    divide_for_scoring(inputs);
    return inputs;
  }
  if (model.feature_names.empty()) model.feature_names = found.feature_names;
  if (!options.validation.empty()) {
    const Data other =
        load_data(registry, options.validation, reading_for(model, options, progress));
    if (!other.undivided) {
      throw Error(
          fmt::format("validation is '{}', which has splits; give data that has none, such as a "
                      "folder of classes",
                      options.validation));
    }
    // Its names may be fewer than those of the training images.
    Model named = model;
    if (named.class_names.empty()) named.class_names = data.train.description().class_names;
    data.validation = fitted(named, other.train);
  }
  divide_for_training(inputs);
  return inputs;
}

Model untrained(Model model) {
  return initialize({.graph = std::move(model.graph),
                     .resize = model.resize,
                     .inactive_dropout = model.inactive_dropout},
                    0);
}

}  // namespace

Inputs load_inputs(const Registry& registry, const std::string& network, const std::string& data,
                   const InputsOptions& options, const ProgressCallback& progress) {
  const bool trains = options.purpose == Purpose::training;
  if ((is_built_in(network) || !options.keeps_weights) &&
      (options.input.states_values() || !options.input.class_names.empty()))
    throw Error(
        "an untrained network takes its input and its classes from the data; leave those options "
        "out");
  if (trains && is_built_in(network)) {
    const ReadOptions reading{.resize = options.input.resize.value_or(Resize::stretch),
                              .label_column = options.label_column,
                              .progress = progress};
    Inputs inputs{.data = load_data(registry, data, reading)};
    inputs.model = with_input(load_network(network, inputs.data), options.input);
    return settle(registry, std::move(inputs), data, options, progress);
  }

  auto [model, declared] = trains ? open_network(registry, network, options.input)
                                  : open_model(registry, network, options.input);
  // To predict under a stated input, it needs no labels that it knows.
  const bool is_settled = !declared || !options.keeps_weights ||
                          (options.purpose == Purpose::predicting && options.input.states_values());
  if (is_settled) {
    if (declared && !model.resize) model.resize = Resize::stretch;
    return load_inputs(registry,
                       options.keeps_weights ? std::move(model) : untrained(std::move(model)), data,
                       options, progress);
  }

  ReadOptions reading = reading_for(model, options, progress);
  reading.needs_train = reading.needs_labels = true;
  Inputs inputs{std::move(model), load_data(registry, data, reading)};
  adopt(registry, inputs, options);
  return settle(registry, std::move(inputs), data, options, progress);
}

Inputs load_inputs(const Registry& registry, Model model, const std::string& data,
                   const InputsOptions& options, const ProgressCallback& progress) {
  Data read = load_data(registry, data, reading_for(model, options, progress));
  return settle(registry, {std::move(model), std::move(read)}, data, options, progress);
}

Dataset load_unfamiliar(const Registry& registry, const std::string& data, const Model& model) {
  return load_inputs(registry, model, data, {.purpose = Purpose::predicting}).data.test;
}

Dataset with_classes_of(const Model& model, const Dataset& data) {
  const Strings& known = model.class_names;
  const Strings& names = data.description().class_names;
  if (known.empty() || known == names || are_numbers(known) != are_numbers(names)) return data;
  std::vector<int> positions;
  for (const std::string& name : names) {
    auto found = std::ranges::find(known, name);
    if (found == known.end())
      found = std::ranges::find_if(
          known, [&](const std::string& own) { return boost::iequals(own, name); });
    if (found == known.end()) {
      throw Error(fmt::format(
          "the data has the class '{}', but the model's {} classes are {}; rename or remove it",
          name, known.size(), fmt::join(known, ", ")));
    }
    positions.push_back(static_cast<int>(found - known.begin()));
  }
  std::vector<int> labels(data.size());
  std::ranges::transform(data.labels(), labels.begin(),
                         [&](int label) { return positions[label]; });
  return data.relabelled(known, std::move(labels));
}

}  // namespace bnnopt
