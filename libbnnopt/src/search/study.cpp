#include "bnnopt/search/study.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <limits>
#include <utility>

#include "base/checked_json.hpp"
#include "bnnopt/base/error.hpp"
#include "bnnopt/base/files.hpp"
#include "search/journal.hpp"
#include "search/trial_json.hpp"

namespace bnnopt {

namespace fs = std::filesystem;
using Json = CheckedJson;

BNNOPT_JSON_OPTIONAL_FIELDS(Dimension, name, low, high, spacing, digits, choices)
BNNOPT_JSON_FIELDS(SearchSpace, dimensions)
BNNOPT_JSON_FIELDS(Term, metric, weight, worst, best, logarithmic)
BNNOPT_JSON_FIELDS(Constraint, metric, relation, limit, unit, logarithmic)
BNNOPT_JSON_OPTIONAL_FIELDS(Objective, terms, constraints, whole_front)
BNNOPT_JSON_FIELDS(OptimizerSetup, space, objective, seed)

namespace {

using Clock = std::chrono::steady_clock;

constexpr int format_version = 1;
constexpr const char* journal_name = "study.jsonl";

// The journal's path, in a folder that exists and that holds nothing of anyone else's.
fs::path claim(const fs::path& folder) {
  if (folder.empty()) throw Error("the study has no folder; name one");
  fs::path journal = folder / journal_name;
  require_writable(journal);
  std::error_code error;
  fs::create_directories(folder, error);
  if (!error && !fs::exists(journal, error) && !fs::is_empty(folder, error) && !error) {
    throw Error(fmt::format("'{}' holds files but no study; choose a new or empty folder",
                            folder.string()));
  }
  if (error) {
    throw Error(fmt::format("cannot use '{}': {}; choose another folder", folder.string(),
                            error.message()));
  }
  return journal;
}

// A setting that the study lacks is no difference, so that a later release may add settings.
void require_same(const fs::path& folder, const Settings& stored, const Settings& given) {
  std::vector<std::string> differences;
  for (const auto& [name, value] : stored) {
    const auto found = given.find(name);
    const std::string now = found == given.end() ? "unset" : found->second;
    if (now != value) differences.push_back(fmt::format("{} was {} and is {}", name, value, now));
  }
  if (differences.empty()) return;
  throw Error(
      fmt::format("'{}' holds a different study: {}; go back to that, or choose another folder",
                  folder.string(), fmt::join(differences, "; ")));
}

}  // namespace

struct Study::State {
  Journal journal;
  /// Unset for a reader, whose time does not count.
  std::optional<Clock::time_point> opened;
  double earlier_seconds = 0;

  Settings settings;
  Settings environment;
  bool environment_recorded = false;
  std::optional<OptimizerSetup> setup;
  std::vector<Trial> ended;
  std::vector<Trial> pending;
  int started = 0;
  std::map<std::string, NamedValues, std::less<>> notes;

  [[nodiscard]] double seconds() const {
    if (!opened) return earlier_seconds;
    return earlier_seconds + std::chrono::duration<double>(Clock::now() - *opened).count();
  }

  // New changes and replayed ones take this one path, so a resumed study is the one that stopped.
  // A record counts only once it has proved readable and `keep` has returned.
  void apply(const Json& record, const auto& keep) {
    const auto set = [&](auto& target, auto value) {
      keep();
      target = std::move(value);
    };
    const auto kind = record.at("kind").get<std::string>();
    if (kind == "study") set(settings, record.at("settings").get<Settings>());
    if (kind == "environment") set(environment, record.at("environment").get<Settings>());
    if (kind == "setup") {
      auto given = record.at("setup").get<OptimizerSetup>();
      validate(given.space);
      validate(given.objective);
      set(setup, std::move(given));
    }
    if (kind == "note") {
      auto values = record.at("values").get<NamedValues>();
      keep();
      notes[record.at("name")] = std::move(values);
    }
    if (kind != "trial") return;
    auto trial = record.at("trial").get<Trial>();
    const int least = trial.state == TrialState::rejected ? -1 : 0;
    if (trial.number < least || trial.number == std::numeric_limits<int>::max())
      throw Error(fmt::format("a trial cannot have the number {}", trial.number));
    set(started, std::max(started, trial.number + 1));
    std::erase_if(pending, [&](const Trial& other) { return other.number == trial.number; });
    (trial.state == TrialState::pending ? pending : ended).push_back(std::move(trial));
  }

  void write(Json record) {
    record["elapsed"] = seconds();
    const std::string text = one_line(record);
    // JSON has no NaN, so a record with one throws here, before it can spoil the journal.
    apply(Json::parse(text), [&] { journal.append(text); });
  }

  void change(Json record) {
    if (!environment_recorded) write({{"kind", "environment"}, {"environment", environment}});
    environment_recorded = true;
    write(std::move(record));
  }

  void replay() {
    for (std::size_t index = 0; index < journal.records().size(); ++index) {
      int version = format_version;
      try {
        const Json record = Json::parse(journal.records()[index]);
        if (index == 0) record.at("format_version").get_to(version);
        if (version == format_version) {
          apply(record, [] {});
          record.at("elapsed").get_to(earlier_seconds);
          continue;
        }
      } catch (const std::exception&) {
        journal.throw_damaged(index);
      }
      throw Error(fmt::format(
          "'{}' has format version {}, and this bnnopt reads version {}; upgrade bnnopt",
          journal.path().string(), version, format_version));
    }
  }
};

Study::Study(std::unique_ptr<State> state) : state_(std::move(state)) { state_->replay(); }

Study::Study(const fs::path& folder, const Settings& settings, Settings environment)
    : Study(std::make_unique<State>(State{{claim(folder), Journal::Access::write}, Clock::now()})) {
  state_->environment = std::move(environment);
  // A study that holds no result yet has nothing to protect.
  const bool is_blank =
      !state_->setup && state_->notes.empty() && state_->ended.empty() && state_->pending.empty();
  if (state_->journal.records().empty() || (is_blank && state_->settings != settings)) {
    state_->write({{"kind", "study"}, {"format_version", format_version}, {"settings", settings}});
  } else {
    require_same(folder, state_->settings, settings);
  }
}

Study::~Study() = default;

std::unique_ptr<const Study> Study::read(const fs::path& folder) {
  if (std::error_code error; !fs::exists(folder / journal_name, error)) {
    throw Error(fmt::format("'{}' holds no study; name the folder of a search", folder.string()));
  }
  return std::unique_ptr<const Study>(
      new Study(std::make_unique<State>(State{{folder / journal_name, Journal::Access::read}})));
}

const Settings& Study::settings() const { return state_->settings; }

const Settings& Study::environment() const { return state_->environment; }

const std::optional<OptimizerSetup>& Study::setup() const { return state_->setup; }

void Study::define(const OptimizerSetup& setup) {
  if (state_->setup) throw InternalError("a study's setup cannot change");
  validate(setup.space);
  validate(setup.objective);
  state_->change({{"kind", "setup"}, {"setup", setup}});
}

const std::vector<Trial>& Study::ended() const { return state_->ended; }

const std::vector<Trial>& Study::pending() const { return state_->pending; }

int Study::started() const { return state_->started; }

void Study::record(const Trial& trial) { state_->change({{"kind", "trial"}, {"trial", trial}}); }

std::optional<NamedValues> Study::note(std::string_view name) const {
  const auto found = state_->notes.find(name);
  return found == state_->notes.end() ? std::nullopt : std::optional(found->second);
}

void Study::add_note(const std::string& name, const NamedValues& values) {
  state_->change({{"kind", "note"}, {"name", name}, {"values", values}});
}

double Study::seconds() const { return state_->seconds(); }

}  // namespace bnnopt
