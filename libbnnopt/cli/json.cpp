#include "json.hpp"

#include <nlohmann/json.hpp>

namespace bnnopt::cli {

namespace {

using Json = nlohmann::ordered_json;

// A path need not be UTF-8.
std::string text_of(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json json_of(const Metrics& metrics, const EvaluateOptions& options) {
  Json json = Json::parse(metrics_json(metrics));
  json["samples"] = options.samples;
  json["ece_definition"] = "top-label";
  json["ece_bins"] = options.ece_bins;
  return json;
}

}  // namespace

std::string inspect_json(const Graph& graph, const Cost& cost, int samples) {
  Json layers = Json::array();
  for (NodeId id = 0; id < graph.size(); ++id) {
    const auto [height, width, channels] = graph[id].shape;
    const LayerCost& layer = cost.layers[id];
    layers.push_back({{"name", graph[id].name},
                      {"kind", graph[id].kind()},
                      {"shape", {height, width, channels}},
                      {"weights", layer.weights},
                      {"nonzero_weights", layer.nonzero_weights},
                      {"macs", layer.macs},
                      {"stochastic", layer.stochastic}});
  }
  Json exits = Json::array();
  for (const auto [flop, flop_cached] : cost.exits)
    exits.push_back({{"flop", flop}, {"flop_cached", flop_cached}});
  const SamplingCost sampling = sampling_cost_of(graph, samples);
  return text_of({{"flop", cost.flop},
                  {"flop_cached", cost.flop_cached},
                  {"flop_dense", cost.flop_dense},
                  {"weights", cost.weights},
                  {"nonzero_weights", cost.nonzero_weights},
                  {"samples", samples},
                  {"exits", exits},
                  {"sampling",
                   {{"flop_main", sampling.main},
                    {"flop_exits", sampling.exits},
                    {"flop_single_exit", sampling.single_exit},
                    {"flop_multi_exit", sampling.multi_exit},
                    {"reduction", sampling.reduction()},
                    {"flop_single_exit_cached", sampling.single_exit_cached}}},
                  {"layers", layers}});
}

std::string train_json(const TrainSummary& summary, const TrainOptions& options,
                       const std::filesystem::path& model) {
  return text_of({{"model", model.string()},
                  {"validation", json_of(summary.validation, evaluate_options(options))},
                  {"loss", summary.loss},
                  {"temperature", summary.model.temperature},
                  {"seconds", summary.seconds},
                  {"images_per_second", static_cast<double>(summary.images) / summary.seconds},
                  {"platform", summary.platform}});
}

std::string evaluate_json(const Metrics& metrics, const EvaluateOptions& options,
                          const std::vector<std::string>& notes) {
  Json json = json_of(metrics, options);
  json["notes"] = notes;
  return text_of(json);
}

std::string predict_json(const PredictSummary& summary, const std::vector<double>& exit_shares,
                         const PredictOptions& options, const std::filesystem::path& out,
                         const std::vector<std::filesystem::path>& files,
                         const std::vector<Verdict>& verdicts) {
  Json predictions = Json::array();
  for (const auto& [label, name, confidence, entropy] : verdicts) {
    predictions.push_back({{"file", files[predictions.size()].string()},
                           {"label", label},
                           {"class", name},
                           {"confidence", confidence},
                           {"entropy", entropy}});
  }
  return text_of({{"out", out.string()},
                  {"predictions", predictions},
                  {"images", summary.probabilities.dim(0)},
                  {"classes", summary.probabilities.dim(1)},
                  {"samples", options.samples},
                  {"batch_size", options.batch_size},
                  {"exit_shares", exit_shares},
                  {"seconds", summary.seconds},
                  {"images_per_second", summary.images_per_second()}});
}

std::string fetch_json(const std::filesystem::path& folder) {
  return text_of({{"folder", folder.string()}});
}

std::string model_export_json(const std::filesystem::path& file) {
  return text_of({{"out", file.string()}});
}

std::string report_json(const std::vector<std::filesystem::path>& files) {
  return text_of({{"files", std::vector<std::string>(files.begin(), files.end())}});
}

std::string export_json(const ExportSummary& summary, const std::filesystem::path& out) {
  Json json{{"out", out.string()}};
  json.update(Json::parse(accelerator_json(summary)));
  return text_of(json);
}

std::string verify_json(const VerifySummary& summary, const std::optional<Comparison>& comparison) {
  Json json{{"images", summary.images},
            {"mismatches", summary.mismatches},
            {"accuracy", summary.accuracy},
            {"exit_shares", summary.exit_shares}};
  if (summary.latency_cycles) json["latency_cycles"] = *summary.latency_cycles;
  if (summary.interval_cycles) json["interval_cycles"] = *summary.interval_cycles;
  if (const auto& netlist = summary.mapped) {
    json["mapped"] = {{"tool", netlist->tool},
                      {"cells", netlist->cells},
                      {"lut_levels", netlist->lut_levels},
                      {"unregistered_multipliers", netlist->unregistered_multipliers}};
    for (const ResourceKind& kind : resource_kinds)
      json["mapped"][std::string(kind.key)] = netlist->resources.*kind.amount;
  }
  json["saturation"] = Json::array();
  for (const auto& [layer, saturated, values] : summary.saturation)
    json["saturation"].push_back({{"layer", layer}, {"saturated", saturated}, {"values", values}});
  if (comparison) json["comparison"] = Json::parse(comparison_json(*comparison));
  return text_of(json);
}

}  // namespace bnnopt::cli
