#include "bnnopt/flow/json.hpp"

#include <nlohmann/json.hpp>

#include "bnnopt/flow/report.hpp"
#include "bnnopt/passes/bayesianize.hpp"
#include "flow/explore/goal.hpp"

namespace bnnopt {

namespace {

using Json = nlohmann::ordered_json;

// A path need not be UTF-8.
std::string text_of(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json json_of(const Metrics& metrics) {
  Json json{{"images", metrics.images}, {"accuracy", metrics.accuracy},
            {"ece", metrics.ece},       {"ape", metrics.ape},
            {"nll", metrics.nll},       {"brier", metrics.brier},
            {"flop", metrics.flop},     {"flop_cached", metrics.flop_cached}};
  if (metrics.latency_cycles) json["latency_cycles"] = *metrics.latency_cycles;
  for (const auto& [name, value] : {std::pair{"device_load", metrics.device_load},
                                    {"ood_auroc", metrics.ood_auroc},
                                    {"ood_fpr95", metrics.ood_fpr95},
                                    {"mutual_information", metrics.mutual_information},
                                    {"noise_mutual_information", metrics.noise_mutual_information},
                                    {"temperature", metrics.temperature}}) {
    if (value) json[name] = *value;
  }
  for (const auto& [name, value] : metrics.raw) json["raw"][name] = value;
  for (const auto& [name, interval] : metrics.intervals) {
    json["intervals"][name] = {interval.low, interval.high};
  }
  for (const ExitMetrics& exit : metrics.exits) {
    json["exit_threshold"] = metrics.exit_policy.threshold;
    json["exit_rule"] = name_of(metrics.exit_policy.rule);
    json["exits"].push_back({{"accuracy", exit.accuracy},
                             {"ece", exit.ece},
                             {"ensemble_accuracy", exit.ensemble_accuracy},
                             {"ensemble_ece", exit.ensemble_ece},
                             {"flop", exit.flop},
                             {"flop_cached", exit.flop_cached},
                             {"share", exit.share}});
  }
  if (metrics.reliability.empty()) return json;
  Json bins = Json::array();
  for (const ConfidenceBin& bin : metrics.reliability) {
    bins.push_back(
        {{"images", bin.images}, {"confidence", bin.confidence}, {"accuracy", bin.accuracy}});
  }
  json["diagrams"] = {{"reliability", bins},
                      {"clean_entropies", metrics.clean_entropies},
                      {"noise_entropies", metrics.noise_entropies}};
  return json;
}

Json json_of(const Design& design) {
  return {{"scale", design.scale},
          {"prune", design.prune},
          {"pruning", name_of(design.pruning)},
          {"dropout", or_null(design.dropout)},
          {"bayes_layers", or_null(design.bayes_layers)},
          {"exits", design.exits.value_or(1)},
          {"exit_threshold", design.exit_threshold.value_or(1)},
          {"exit_rule", name_of(design.exit_rule.value_or(ExitRule::ensemble))},
          {"exit_width", design.exit_width},
          {"mask_unit", name_of(design.mask_unit.value_or(BayesianizeOptions().mask_unit))},
          {"depth", design.depth}};
}

Json json_of(const DesignResult& result) {
  Json json{{"number", result.number},          {"state", name_of(result.state)},
            {"params", json_of(result.design)}, {"parent", or_null(result.parent)},
            {"seconds", result.seconds},        {"feasible", result.feasible()}};
  json["params"]["samples"] = result.samples;
  for (const auto& [name, value] : result.params) {
    // A single exit has no threshold, whatever was proposed.
    if (name == "exit_threshold") continue;
    // Whole numbers stay whole.
    if (Json& known = json["params"][name]; known != value) known = value;
  }
  if (result.state != TrialState::complete) {
    json["validation"] = nullptr;
    json["message"] = result.message;
    return json;
  }
  json["validation"] = json_of(result.validation);
  json["epochs"] = result.epochs;
  json["stopped_early"] = result.stopped_early;
  json["score"] = result.score;
  json["finalist"] = result.finalist;
  json["model"] = result.model.string();
  if (result.test) json["test"] = json_of(*result.test);
  if (!result.misses.empty()) json["misses"] = result.misses;
  return json;
}

Json json_of(const std::vector<DesignResult>& results) {
  Json json = Json::array();
  for (const DesignResult& result : results) json.push_back(json_of(result));
  return json;
}

}  // namespace

std::string metrics_json(const Metrics& metrics) { return text_of(json_of(metrics)); }

std::string search_json(const ExploreSummary& summary) {
  const Limits& limits = summary.limits;
  Json trials = json_of(summary.trials);
  for (Json& trial : trials) {
    if (trial["validation"].is_object()) trial["validation"].erase("diagrams");
  }
  Json winners = Json::array();
  for (const auto& [name, result] : named_winners(summary)) {
    winners.push_back({{"name", name}, {"number", result.number}, {"finalist", result.finalist}});
  }
  return text_of({{"best", summary.best ? json_of(*summary.best) : Json()},
                  {"nearest_miss", summary.nearest_miss ? json_of(*summary.nearest_miss) : Json()},
                  {"baseline", json_of(summary.baseline)},
                  {"baseline_scale", summary.baseline_scale},
                  {"limits",
                   {{"min_accuracy", or_null(limits.min_accuracy)},
                    {"max_cost", or_null(limits.max_cost)},
                    {"max_ece", or_null(limits.max_ece)},
                    {"min_ape", or_null(limits.min_ape)}}},
                  {"resumed_trials", summary.resumed_trials},
                  {"rejected", summary.rejected},
                  {"seconds", summary.seconds},
                  {"goal",
                   {{"strategy", name_of(summary.goal.strategy)},
                    {"cost", exploration::key_of(summary.goal.cost)}}},
                  {"settings", summary.settings},
                  {"winners", winners},
                  {"finalists", json_of(summary.finalists)},
                  {"front", json_of(summary.front)},
                  {"trials", trials}});
}

}  // namespace bnnopt
