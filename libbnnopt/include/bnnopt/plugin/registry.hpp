#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bnnopt/base/error.hpp"
#include "bnnopt/base/names.hpp"
#include "bnnopt/learn/evaluator.hpp"
#include "bnnopt/learn/trainer.hpp"

namespace bnnopt {

class DataReader;
class Emitter;
class Executor;
class ModelFormat;
class Optimizer;
class Reporter;
struct JobOptions;
struct OptimizerSetup;

/// What the plugins offer of one kind, by name.
template <class Entry>
class Catalog {
 public:
  using Entries = std::vector<std::pair<std::string, Entry>>;

  /// `kind` is what messages call an entry.
  explicit Catalog(std::string kind) : kind_(std::move(kind)) {}

  /// Throws `Error` if the name is taken.
  void add(std::string name, Entry entry) {
    for (const auto& [taken, unused] : entries_) {
      if (taken == name) throw Error("two plugins offer the " + kind_ + " '" + name + "'");
    }
    entries_.emplace_back(std::move(name), std::move(entry));
  }

  /// The entry called `name` or, for an empty name, the first that was added.
  /// Throws an `Error` that lists the names if there is none.
  [[nodiscard]] const Entry& get(std::string_view name = {}) const { return find(name).second; }
  /// The name under which that entry was added.
  [[nodiscard]] const std::string& name(std::string_view name = {}) const {
    return find(name).first;
  }

  [[nodiscard]] const Entries& entries() const { return entries_; }

 private:
  [[nodiscard]] const std::pair<std::string, Entry>& find(std::string_view name) const {
    if (entries_.empty()) {
      throw Error("no " + kind_ + " is registered; link or load a plugin that offers one");
    }
    if (name.empty()) return entries_.front();
    std::vector<std::string_view> names;
    names.reserve(entries_.size());
    for (const auto& entry : entries_) names.emplace_back(entry.first);
    return entries_[find_name(kind_, name, names)];
  }

  std::string kind_;
  Entries entries_;
};

using OptimizerFactory = std::function<std::unique_ptr<Optimizer>(const OptimizerSetup&)>;
/// For a cluster, whose jobs each have cores of their own.
using ExecutorFactory = std::function<std::unique_ptr<Executor>(const JobOptions&)>;

/// All that the core can ask of backends. A plugin is one function, `register_x(Registry&)`, that
/// adds to it: call that when linking the plugin, or let the loader do so.
struct Registry {
  Catalog<TrainerFactory> trainers{"trainer"};
  Catalog<EvaluatorFactory> evaluators{"evaluator"};
  Catalog<OptimizerFactory> optimizers{"optimizer"};
  Catalog<ExecutorFactory> executors{"executor"};
  Catalog<std::shared_ptr<const DataReader>> readers{"data reader"};
  Catalog<std::shared_ptr<const ModelFormat>> formats{"model format"};
  Catalog<std::shared_ptr<const Emitter>> emitters{"emitter"};
  Catalog<std::shared_ptr<const Reporter>> reporters{"reporter"};
  /// The modules that the loader has added, for a worker process to load too.
  std::vector<std::filesystem::path> modules;
};

}  // namespace bnnopt
