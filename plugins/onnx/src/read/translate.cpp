#include "read/translate.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "bnnopt/base/error.hpp"
#include "read/operators.hpp"

namespace bnnopt::onnx_io {

namespace {

// How the declared tensor may hold an image. ONNX does not say.
struct Reading {
  Shape shape;
  bool channels_first = false;
};

// The likeliest first. Whichever lets all nodes be translated gives the file's results.
std::vector<Reading> readings_of(const std::vector<int>& dims) {
  if (dims.size() == 1) return {{{1, 1, dims[0]}}};
  if (dims.size() == 2)
    return {{{dims[0], dims[1], 1}}, {{1, dims[1], dims[0]}, true}, {{1, dims[0], dims[1]}}};
  const Reading first{{dims[1], dims[2], dims[0]}, true};
  const Reading last{{dims[0], dims[1], dims[2]}};
  constexpr int most_colours = 4;
  if (dims[2] <= most_colours && dims[2] < dims[0]) return {last, first};
  return {first, last};
}

const Port& only_input(const Document& document) {
  std::vector<std::string> names;
  names.reserve(document.inputs.size());
  for (const Port& port : document.inputs) names.push_back(port.name);
  if (names.size() != 1) {
    throw Error(
        fmt::format("its inputs are '{}'; export a model with one input, and with its weights",
                    fmt::join(names, "', '")));
  }
  const Port& port = document.inputs.front();
  try {
    if (port.elements == Elements::other)
      throw Error("it holds neither floats nor bytes; export the model in float32");
    if (port.dims.size() < 2 || port.dims.size() > 4)
      throw Error(
          fmt::format("it has {} axes; declare a batch and one to three more", port.dims.size()));
    const Dims image(port.dims.begin() + 1, port.dims.end());
    if (std::ranges::count(image, Port::free) > 0)
      throw Error("its size is not fixed; export the model with only the batch axis dynamic");
    element_count(image, max_computed_size);
  } catch (const Error& error) {
    throw Error(fmt::format("input '{}': {}", port.name, error.what()));
  }
  return port;
}

// The nodes that the outputs need, and for each tensor the last of them that reads it.
struct Schedule {
  std::vector<const Operator*> operators;
  std::map<std::string, const Operator*> last_readers;
};

Schedule schedule_of(const Document& document, const std::vector<std::string>& outputs) {
  Schedule schedule;
  for (const std::string& name : outputs) schedule.last_readers[name] = nullptr;
  for (const Operator& op : document.operators | std::views::reverse) {
    const auto is_read = [&](const std::string& name) {
      return schedule.last_readers.contains(name);
    };
    if (std::ranges::none_of(op.outputs, is_read)) continue;
    schedule.operators.push_back(&op);
    for (const std::string& name : op.inputs) {
      if (!name.empty()) schedule.last_readers.emplace(name, &op);
    }
  }
  std::ranges::reverse(schedule.operators);
  return schedule;
}

void require_known(const Schedule& schedule, const Translators& translators) {
  for (const Operator* op : schedule.operators) {
    if (translators.contains(op->type)) continue;
    throw Error(fmt::format(
        "{}: that operator is not supported; export a float model of those in docs/onnx.md",
        op->label()));
  }
}

// Nodes of a few bytes can each make a large constant, or a layer from the same weights.
std::int64_t room_for(const Document& document) {
  std::int64_t stored = 0;
  for (const auto& [name, array] : document.constants) stored += array->size();
  for (const Operator& op : document.operators) {
    for (const auto& [name, attribute] : op.attributes) {
      if (const auto* array = std::get_if<Array>(&attribute)) stored += array->size();
    }
  }
  return 3 * stored + 4 * max_computed_size;
}

// One pass over the nodes, under one reading of the input.
class Attempt {
 public:
  Attempt(const Document& document, const Schedule& schedule, const Translators& translators)
      : document_(document),
        schedule_(schedule),
        translators_(translators),
        room_(room_for(document)) {
    for (const auto& [name, array] : document.constants) define(name, {array});
  }

  Translation run(const Port& port, const Reading& reading,
                  const std::vector<std::string>& outputs) {
    define_input(port, reading);
    for (const Operator* op : schedule_.operators) {
      try {
        translate_node(*op);
      } catch (const Error& error) {
        throw Error(fmt::format("{}: {}", op->label(), error.what()));
      }
      ++progress_;
    }
    Translation result{.input = {std::vector<int>(port.dims.begin() + 1, port.dims.end()),
                                 reading.channels_first}};
    for (const std::string& name : outputs) result.outputs.push_back(value_called(name));
    result.draft = std::move(draft_);
    return result;
  }

  [[nodiscard]] int progress() const { return progress_; }
  [[nodiscard]] std::optional<Shape> wanted_map() const { return draft_.wanted_map; }

 private:
  void take_room(std::int64_t elements) {
    room_ -= elements;
    if (room_ < 0) {
      throw Error(
          "with it the computed tensors outgrow the file's own by more than the limit in "
          "docs/onnx.md; export the model with constant folding");
    }
  }

  void define(const std::string& name, Value value) {
    take_room(value.array->size());
    values_[name] = std::move(value);
  }

  void forget(const std::string& name) {
    if (const auto entry = values_.extract(name)) room_ += entry.mapped().array->size();
  }

  void define_input(const Port& port, const Reading& reading) {
    draft_.batch = port.dims[0] == Port::free ? Draft::free_batch : port.dims[0];
    Array view =
        (reading.channels_first ? Layout{1, 2, 0} : Layout{0, 1, 2}).view(reading.shape, 3);
    view.dims = port.dims;
    view.dims[0] = 1;
    view.integer = port.elements == Elements::bytes;
    define(port.name, {share(std::move(view)), draft_.add(Input{reading.shape}, {}),
                       draft_.batch == 1 ? Value::none : 0});
  }

  [[nodiscard]] const Value& value_called(const std::string& name) const {
    const auto entry = values_.find(name);
    if (entry == values_.end())
      throw Error(fmt::format("no earlier node makes '{}'; export the model again", name));
    return entry->second;
  }

  void translate_node(const Operator& op) {
    std::vector<const Value*> inputs;
    inputs.reserve(op.inputs.size());
    for (const std::string& name : op.inputs)
      inputs.push_back(name.empty() ? nullptr : &value_called(name));
    Call call(op, std::move(inputs), document_.opset, draft_);
    const NodeId first_new = draft_.graph.size();
    Value result = translators_.at(op.type)(call);
    call.require_all_used();
    for (const std::string& name : op.outputs | std::views::drop(1)) {
      if (schedule_.last_readers.contains(name))
        throw Error(fmt::format(
            "its further output '{}' is not supported; export the model without it", name));
    }
    // A view is as large as its layer's value.
    for (const std::string& name : op.inputs) {
      if (!name.empty() && schedule_.last_readers.at(name) == &op) forget(name);
    }
    for (NodeId id = first_new; id < draft_.graph.size(); ++id) {
      if (const Tensor* weights = draft_.graph[id].weights()) take_room(weights->size());
    }
    define(op.outputs.front(), std::move(result));
  }

  const Document& document_;
  const Schedule& schedule_;
  const Translators& translators_;
  // In elements, for the values that are still needed and the layers' weights.
  std::int64_t room_;
  Draft draft_;
  std::map<std::string, Value> values_;
  int progress_ = 0;
};

}  // namespace

Translators all_translators() {
  Translators all;
  for (const auto group :
       {activation_translators, arithmetic_translators, constant_translators, layer_translators,
        part_translators, reduction_translators, view_translators, window_translators})
    all.merge(group());
  return all;
}

Translation translate(const Document& document, const std::vector<std::string>& outputs) {
  const Translators translators = all_translators();
  const Schedule schedule = schedule_of(document, outputs);
  require_known(schedule, translators);
  if (document.opset < 1) throw Error("it names no standard opset; export the model again");
  const Port& port = only_input(document);
  std::vector<Reading> readings =
      readings_of(std::vector<int>(port.dims.begin() + 1, port.dims.end()));
  const std::size_t declared = readings.size();
  // The reading that gets furthest is the one whose fault the user can mend.
  int furthest = -1;
  std::string fault;
  for (std::size_t index = 0; index < readings.size(); ++index) {
    Attempt attempt(document, schedule, translators);
    try {
      return attempt.run(port, readings[index], outputs);
    } catch (const Error& error) {
      if (attempt.progress() > furthest) fault = error.what();
      furthest = std::max(furthest, attempt.progress());
    }
    // Such as 784 values that the graph reshapes to an image.
    const std::optional<Shape> map = attempt.wanted_map();
    if (map && map->size() == readings[index].shape.size() && readings.size() == declared)
      readings.insert(readings.end(), {{*map, true}, {*map, false}});
  }
  throw Error(fault);
}

}  // namespace bnnopt::onnx_io
