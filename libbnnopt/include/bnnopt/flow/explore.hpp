#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bnnopt/flow/strategy.hpp"
#include "bnnopt/flow/train.hpp"
#include "bnnopt/hardware/planner.hpp"
#include "bnnopt/search/space.hpp"
#include "bnnopt/search/trial.hpp"

namespace bnnopt {

/// Both ends belong to it. Equal ends fix the parameter.
struct Range {
  double low = 0;
  double high = 0;
};

/// A further parameter to search, such as the learning rate or the depth.
struct OwnDimension {
  Dimension dimension;
  /// Sets it for a trial and its finalist. The study decides `recipe.epochs`. Workers may call it
  /// at the same time. A study cannot tell if it changes between calls, so keep it the same.
  std::function<void(double value, Design& design, Recipe& recipe)> apply;
};

/// The designs to choose from.
struct DesignSpace {
  Range prune{0, 0.995};
  Range scale{0.1, 1};
  Range dropout{0.05, 0.5};
  /// By default from one to all of the network's dropout sites.
  std::optional<Range> bayes_layers;
  /// Monte Carlo samples. By default they are not searched, and stay `TrainOptions::samples`.
  std::optional<Range> samples;
  /// By default they are not searched, and stay those of `TrainOptions::design`. An infinite upper
  /// end stands for one exit per stage of the network, and gives way to exits that the design
  /// fixes.
  std::optional<Range> exits;
  /// The ends, and the `exit_thresholds` between them. By default it is not searched.
  std::optional<Range> exit_threshold;
  /// If above 0, the dropout rates lie this far apart, from the lower end on.
  double dropout_step = 0;
  std::vector<OwnDimension> own;
};

/// A design that was trained, or failed to be.
struct DesignResult {
  /// Of its trial.
  int number = 0;
  /// `complete` or `failed`. The fields from `validation` on are set only for the first.
  TrialState state = TrialState::complete;
  Design design;
  /// Why it failed.
  std::string message;
  double seconds = 0;
  /// Whether these figures and this model come from a finalist's longer run.
  bool finalist = false;
  Metrics validation;
  double score = 0;
  /// The limits that it misses, for people to read. Empty if it is feasible.
  std::string misses;
  /// Empty once other trials have beaten it, since its file is then deleted.
  std::filesystem::path model;
  /// Only for the designs that are reported, and only if the data has test images.
  std::optional<Metrics> test;
  /// The Monte Carlo samples that its figures hold for. Its model does not store them.
  int samples = 0;
  /// Its value in each dimension of the search, by name.
  NamedValues params;
  /// The trial whose weights it started from. Unset if that was the baseline, or random weights.
  std::optional<int> parent;
  /// Of this run alone.
  double epochs = 0;
  /// Whether its run was hurried to its end, since it had no hope of the accuracy floor.
  bool stopped_early = false;

  [[nodiscard]] bool feasible() const { return state == TrialState::complete && misses.empty(); }
};

/// The budget of a search that is given neither `trials` nor `minutes`. A space of at most
/// `most_default_trials` points gets a trial for each instead.
inline constexpr int default_trials = 40;
inline constexpr int most_default_trials = 1000;
inline constexpr int default_finalists = 4;
inline constexpr int default_cluster_workers = 8;

struct ExploreOptions {
  /// Holds the study: new, empty, or that of an earlier call, which is then resumed.
  std::filesystem::path folder;
  Goal goal;
  DesignSpace space;
  /// The accelerator that `CostMetric::latency` plans for each design, at that design's samples.
  /// It has 16 bits, at which it gives the figures of the float model that the search scores.
  PlanOptions plan;

  /// Budgets for the whole study, earlier calls included. The first that is spent ends it.
  std::optional<int> trials;
  /// Covers the baseline, the finalists and the test scores too. If neither `trials` nor any epochs
  /// are set, it decides how long runs are, and a network too slow for it is narrowed first.
  /// Otherwise runs are cut to fit. If the baseline could learn nothing, it is refused.
  std::optional<double> minutes;
  /// Trials, and finalists, that run side by side. Only with 1 does a search repeat exactly. By
  /// default as many as are fastest on this machine, or `default_cluster_workers`.
  std::optional<int> workers;
  /// Where they run. With "threads", in this process, which a crash in one of them ends. With
  /// "processes", each in a child process. Both share out `training.execution.threads`.
  ///
  /// Any other name is a cluster's, in the registry. Its machines must see `folder` and the library
  /// at the same paths, and each job gets that many threads, or one.
  ///
  /// A process or a job has the installed plugins and `Registry::modules`, not those that you link.
  std::string executor = "threads";
  /// For a cluster's scheduler, in its own terms, such as "partition=short".
  std::vector<std::string> job_options;

  /// `recipe.epochs` is for the baseline and for each finalist. The parameters of `design`
  /// that are searched are ignored, as are `soft_targets`, `cutoffs` and `checkpoint.file`. `seed`
  /// also seeds the optimizer.
  TrainOptions training;
  /// Whether each trial starts from a trained parent, or else from random weights. The parent is
  /// the baseline, or a good earlier trial of similar cost.
  bool warm_start = true;
  /// Whether trials and finalists also learn from the baseline's predictions.
  bool distil = true;
  /// Whether to hurry through a trial whose training error shows that it will miss the floor.
  bool stop_early = true;
  /// By default a fifth of `recipe.epochs` after a warm start, and else all.
  std::optional<double> trial_epochs;
  /// The most designs that are trained further at the end. By default `default_finalists` or, where
  /// `minutes` decides how long runs are, as many as suit it.
  std::optional<int> finalists;
  /// A name in the registry, or empty for its first.
  std::string optimizer;
  /// For reports: what the caller calls the "network" and the "data". They may change between
  /// calls.
  std::map<std::string, std::string> labels;

  /// Called on the caller's thread for each trial and finalist that ends, once it is on disk.
  std::function<void(const DesignResult&)> on_result;
};

enum class Preset {
  standard,
  /// HEART'25's own method: ranges of 0.05 to 0.95, uniform pruning, per-element masks, `flop` as
  /// the cost, no calibration, every trial alone, from random weights and to its end, and no
  /// finalists.
  paper,
  /// DAC'23's grid, on the whole network: one exit to one per stage, its four dropout rates at one
  /// site, and its thresholds. Of the designs within the limits that you set, the most accurate
  /// wins.
  dac23,
};
constexpr std::array<std::string_view, 3> names_of(Preset) {
  return {"standard", "paper", "dac23"};
}

/// The options that `preset` stands for. Change them afterwards as need be.
[[nodiscard]] ExploreOptions explore_options(Preset preset);

struct ExploreSummary {
  /// The one that ranks these designs.
  Goal goal;
  /// The study's options as text, with the latest call's labels, version, platform and threads.
  std::map<std::string, std::string> settings;
  /// The unpruned network that the search starts from, on the validation images.
  Metrics baseline;
  /// Below 1 only if `minutes` made the search narrow the network. No design is wider.
  double baseline_scale = 1;
  /// Those in force, defaults included.
  Limits limits;
  /// All finished trials of the study, by number, as they were before any finalist's run.
  std::vector<DesignResult> trials;
  /// Each finalist's complete run, whether or not it did better than its trial.
  std::vector<DesignResult> finalists;
  /// The feasible designs that no other beats in accuracy, aPE, ECE and cost at once, best first.
  /// It may hold both a trial and its finalist.
  std::vector<DesignResult> front;
  /// The first of `front`. `explore` copies its model to best.bnn in the study's folder.
  std::optional<DesignResult> best;
  /// If no design is feasible, the one that comes closest. Unset too if no trial is complete.
  std::optional<DesignResult> nearest_miss;
  /// Finished trials that earlier calls left.
  int resumed_trials = 0;
  /// Proposals that were turned down untrained: too costly, impossible, or trained before.
  int rejected = 0;
  /// Whether the search ended early because it found no further design to try.
  bool exhausted = false;
  /// As it was run: 0 for a trained network.
  double baseline_epochs = 0;
  /// Whether `minutes` made any run shorter than the options ask for.
  bool epochs_cut = false;
  /// Of the whole study, earlier calls included.
  double seconds = 0;
};

/// Searches for the best designs of `network`, as HEART'25 does. All choices rest on
/// `splits.validation`; `splits.test` is scored afterwards, for the designs that are reported.
///
/// Bad options throw before anything is trained or written. So does a folder that holds other
/// things, a study of other options or data, or one that is in use. `progress` sees one stage,
/// whose fraction covers all that this call has to do. Cancelling loses no finished trial, and
/// the runs that it cuts off go on from their checkpoints in the next call.
[[nodiscard]] ExploreSummary explore(const Registry& registry, const Model& network,
                                     const Splits& splits, const ExploreOptions& options,
                                     const ProgressCallback& progress = {});

/// What the study in `folder` holds so far, under its own goal or under another with the same
/// `cost`. It trains nothing, needs no data and changes nothing, so it also works during a search.
/// A design has `test` only if a search has reported it, and `design` lacks what an `OwnDimension`
/// changed.
///
/// Throws `Error` if there is no study, or it has not yet scored the baseline.
[[nodiscard]] ExploreSummary read_study(const std::filesystem::path& folder,
                                        const std::optional<Goal>& goal = {});

/// The file of the network that the study in `folder` started from, as it was scored.
[[nodiscard]] std::filesystem::path baseline_model(const std::filesystem::path& folder);

/// Gives `test` to the reported designs of `summary` that lack it, as their search would have. Of
/// `options` it takes the backend. Throws `Error` unless `test` has the study's test images.
void add_test_scores(const Registry& registry, ExploreSummary& summary, const EvaluationSet& test,
                     EvaluateOptions options = {}, const ProgressCallback& progress = {});

}  // namespace bnnopt
