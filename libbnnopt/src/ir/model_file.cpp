#include "bnnopt/ir/model_file.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/checked_json.hpp"
#include "bnnopt/base/error.hpp"
#include "bnnopt/base/files.hpp"
#include "bnnopt/base/names.hpp"
#include "bnnopt/ir/verify.hpp"
#include "ir/safetensors.hpp"

namespace bnnopt {

BNNOPT_JSON_FIELDS(Shape, height, width, channels)
BNNOPT_JSON_FIELDS(WindowAxis, size, stride, dilation, pad_before, pad_after)
BNNOPT_JSON_FIELDS(Window, y, x)
BNNOPT_JSON_FIELDS(Preprocessing, mean, deviation)

namespace {

using Json = CheckedJson;

constexpr const char* format_version = "1";

// An op's fields go into its description, and its tensors beside that as "<layer>.<field>".
Json describe(const Node& node, SafeTensors& file) {
  Json layer{{"name", node.name}, {"op", node.kind()}, {"inputs", node.inputs}};
  const auto write = [&]<class Field>(const char* name, const Field& field) {
    if constexpr (std::is_same_v<Field, Tensor>) {
      if (!field.empty()) file.tensors[node.name + "." + name] = field;
    } else if constexpr (NamedEnum<Field>) {
      layer[name] = name_of(field);
    } else {
      layer[name] = field;
    }
  };
  std::visit([&](const auto& op) { op.fields(op, write); }, node.op);
  return layer;
}

template <std::size_t Index = 0>
Op default_op(const std::string& kind) {
  if constexpr (Index == std::variant_size_v<Op>) {
    throw Error(fmt::format("it has a layer of the unknown kind '{}'", kind));
  } else {
    return kind == std::variant_alternative_t<Index, Op>::kind ? Op(std::in_place_index<Index>)
                                                               : default_op<Index + 1>(kind);
  }
}

void add_described(const Json& layer, SafeTensors& file, Graph& graph) {
  const auto node_name = layer.at("name").get<std::string>();
  const auto read = [&]<class Field>(const char* name, Field& field) {
    if constexpr (std::is_same_v<Field, Tensor>) {
      field = std::move(file.tensors[node_name + "." + name]);
    } else if constexpr (NamedEnum<Field>) {
      field = from_name<Field>(name, layer.at(name).get<std::string>());
    } else {
      layer.at(name).get_to(field);
    }
  };
  Op op = default_op(layer.at("op").get<std::string>());
  std::visit([&](auto& any) { any.fields(any, read); }, op);
  graph.add(node_name, std::move(op), layer.at("inputs").get<std::vector<NodeId>>());
}

// What a file holds only where it is not the default.
void for_each_note(auto& model, auto&& visit) {
  visit("imported", model.imported);
  visit("inactive_dropout", model.inactive_dropout);
  visit("undivided_data", model.undivided_data);
  visit("halved_test", model.halved_test);
  visit("feature_names", model.feature_names);
}

Model decode(SafeTensors file) {
  if (!is_sealed(file, "model")) throw Error("its checksum does not match its contents");
  try {
    const Json description = Json::parse(file.metadata["model"]);
    Model model;
    for (const Json& layer : description.at("layers")) add_described(layer, file, model.graph);
    description.at("outputs").get_to(model.graph.outputs);
    description.at("preprocessing").get_to(model.preprocessing);
    description.at("class_names").get_to(model.class_names);
    description.at("temperature").get_to(model.temperature);
    description.at("trained").get_to(model.trained);
    if (const auto policy = description.find("exit_policy"); policy != description.end()) {
      model.exit_policy = {policy->at("threshold").get<double>(),
                           from_name<ExitRule>("rule", policy->at("rule").get<std::string>())};
    }
    if (const auto resize = description.find("resize"); resize != description.end())
      model.resize = from_name<Resize>("resize", resize->get<std::string>());
    for_each_note(model,
                  [&](const char* name, auto& field) { field = description.value(name, field); });
    verify(model);
    return model;
  } catch (const Json::exception&) {
    throw Error("its description of the network is damaged");
  }
}

}  // namespace

void save_model(const Model& model, const std::filesystem::path& path) {
  verify(model);
  SafeTensors file;
  Json description{{"outputs", model.graph.outputs},
                   {"preprocessing", model.preprocessing},
                   {"class_names", model.class_names},
                   {"temperature", model.temperature},
                   {"trained", model.trained}};
  if (const ExitPolicy& policy = model.exit_policy; policy != ExitPolicy{})
    description["exit_policy"] = {{"threshold", policy.threshold}, {"rule", name_of(policy.rule)}};
  if (model.resize) description["resize"] = name_of(*model.resize);
  for_each_note(model, [&]<class Field>(const char* name, const Field& field) {
    if (field != Field{}) description[name] = field;
  });
  for (const Node& node : model.graph.nodes) description["layers"].push_back(describe(node, file));
  try {
    file.metadata = {{"format_version", format_version}, {"model", description.dump()}};
  } catch (const Json::type_error&) {
    throw Error(fmt::format(
        "cannot write '{}': the name of a layer, class or feature is not UTF-8; rename it",
        path.string()));
  }
  seal(file, "model");
  write_file(path, encode_safetensors(file));
}

Model load_model(const std::filesystem::path& path) {
  const std::string bytes = read_file(path);
  std::string version;
  try {
    SafeTensors file = decode_safetensors(bytes);
    version = file.metadata["format_version"];
    if (version.empty()) throw Error("it holds tensors but no bnnopt network");
    if (version == format_version) return decode(std::move(file));
  } catch (const Error& error) {
    throw Error(fmt::format(
        "'{}' is not a whole .bnn model: {}; copy it again, or write it anew with 'bnnopt train'",
        path.string(), error.what()));
  }
  throw Error(
      fmt::format("'{}' has format version {}, and this bnnopt reads version {}; upgrade bnnopt",
                  path.string(), version, format_version));
}

}  // namespace bnnopt
