#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bnnopt/search/optimizer.hpp"
#include "bnnopt/search/trial.hpp"

namespace bnnopt {

/// Text by name, for people to read and for studies to compare.
using Settings = std::map<std::string, std::string>;

/// A search's memory: an append-only journal, study.jsonl, in a folder of its own. Each change is
/// on disk when its call returns, and a crash at any moment loses at most the change under way.
class Study {
 public:
  /// Opens the study in `folder` for writing, or makes one if the folder is missing or empty.
  /// `settings` are all that must stay the same for its trials to be comparable. `environment`
  /// (version, threads) may change, and is recorded with this object's first change.
  ///
  /// Throws `Error`, and changes nothing, if the folder holds other things, the settings differ,
  /// another `Study` has it open, or the journal is damaged or of a newer format.
  Study(const std::filesystem::path& folder, const Settings& settings, Settings environment = {});
  ~Study();

  /// What `folder` holds at this moment, even while a search writes to it. Nothing is changed.
  /// Throws `Error` if there is no study, or its journal is damaged or of a newer format.
  [[nodiscard]] static std::unique_ptr<const Study> read(const std::filesystem::path& folder);

  [[nodiscard]] const Settings& settings() const;
  /// That of the latest writer.
  [[nodiscard]] const Settings& environment() const;

  /// Unset until `define` is called, since bounds may need measuring first.
  [[nodiscard]] const std::optional<OptimizerSetup>& setup() const;
  /// Call it once. Throws `Error` if the space or the objective is not valid.
  void define(const OptimizerSetup& setup);

  /// Complete, failed and rejected trials, in the order in which they ended.
  [[nodiscard]] const std::vector<Trial>& ended() const;
  [[nodiscard]] const std::vector<Trial>& pending() const;
  /// The number that the next trial takes.
  [[nodiscard]] int started() const;
  /// Records that a trial has started or ended.
  void record(const Trial& trial);

  /// Notes hold the caller's measurements that are not trials. The latest of a name counts.
  [[nodiscard]] std::optional<NamedValues> note(std::string_view name) const;
  void add_note(const std::string& name, const NamedValues& values);

  /// Time for which the study has been open: until its last change, and since it was reopened.
  [[nodiscard]] double seconds() const;

 private:
  struct State;
  explicit Study(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace bnnopt
