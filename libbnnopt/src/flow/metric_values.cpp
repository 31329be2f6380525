// How `Metrics` are stored in a study. The names are part of the journal's format.

#include <fmt/format.h>

#include "base/checked_cast.hpp"
#include "bnnopt/flow/evaluate.hpp"

namespace bnnopt {

namespace {

void for_each_field(auto& metrics, auto&& visit) {
  visit("images", metrics.images);
  visit("accuracy", metrics.accuracy);
  visit("majority", metrics.majority);
  visit("ece", metrics.ece);
  visit("ape", metrics.ape);
  visit("nll", metrics.nll);
  visit("brier", metrics.brier);
  visit("flop", metrics.flop);
  visit("flop_cached", metrics.flop_cached);
  visit("latency_cycles", metrics.latency_cycles);
  visit("device_load", metrics.device_load);
  visit("ood_auroc", metrics.ood_auroc);
  visit("ood_fpr95", metrics.ood_fpr95);
  visit("mutual_information", metrics.mutual_information);
  visit("noise_mutual_information", metrics.noise_mutual_information);
  visit("temperature", metrics.temperature);
}

// Visits the entries that the maps and the lists have.
void for_each_detail(auto& metrics, auto&& visit) {
  for (auto& [name, interval] : metrics.intervals) {
    visit(name + ".low", interval.low);
    visit(name + ".high", interval.high);
  }
  for (auto& [name, value] : metrics.raw) visit(name + ".raw", value);
  for (int index = 0; auto& bin : metrics.reliability) {
    visit(fmt::format("bin.{}.images", index), bin.images);
    visit(fmt::format("bin.{}.confidence", index), bin.confidence);
    visit(fmt::format("bin.{}.accuracy", index++), bin.accuracy);
  }
  for (int index = 0; auto& count : metrics.clean_entropies) {
    visit(fmt::format("clean.{}", index++), count);
  }
  for (int index = 0; auto& count : metrics.noise_entropies) {
    visit(fmt::format("noise.{}", index++), count);
  }
  for (int index = 0; auto& exit : metrics.exits) {
    const std::string prefix = fmt::format("exit.{}.", index++);
    visit(prefix + "accuracy", exit.accuracy);
    visit(prefix + "ece", exit.ece);
    visit(prefix + "ensemble_accuracy", exit.ensemble_accuracy);
    visit(prefix + "ensemble_ece", exit.ensemble_ece);
    visit(prefix + "flop", exit.flop);
    visit(prefix + "flop_cached", exit.flop_cached);
    visit(prefix + "share", exit.share);
  }
}

}  // namespace

NamedValues values_of(const Metrics& metrics) {
  NamedValues values;
  const auto store = [&](const std::string& name, std::optional<double> value) {
    if (value) values[name] = *value;
  };
  for_each_field(metrics, store);
  for_each_detail(metrics, store);
  if (!metrics.exits.empty()) {
    values["exit_threshold"] = metrics.exit_policy.threshold;
    values["exit_alone"] = metrics.exit_policy.rule == ExitRule::alone ? 1 : 0;
  }
  return values;
}

Metrics metrics_of(const NamedValues& values) {
  Metrics metrics;
  const auto load = [&]<class Field>(const std::string& name, Field& field) {
    if (const auto found = values.find(name); found != values.end()) {
      field = checked_cast<Field>(found->second);
    }
  };
  for_each_field(metrics, [&](const std::string& name, auto& field) {
    load(name, field);
    if (values.contains(name + ".low")) metrics.intervals.try_emplace(name);
    if (values.contains(name + ".raw")) metrics.raw.try_emplace(name);
  });
  if (values.contains("bin.0.images")) {
    metrics.reliability.resize(default_ece_bins);
    metrics.clean_entropies.resize(entropy_bins);
    metrics.noise_entropies.resize(entropy_bins);
  }
  while (values.contains(fmt::format("exit.{}.share", metrics.exits.size())))
    metrics.exits.emplace_back();
  if (!metrics.exits.empty()) {
    metrics.exit_policy = {values.at("exit_threshold"),
                           values.at("exit_alone") == 0 ? ExitRule::ensemble : ExitRule::alone};
  }
  for_each_detail(metrics, load);
  return metrics;
}

}  // namespace bnnopt
