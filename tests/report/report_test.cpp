#include "bnnopt/flow/report.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "bnnopt/base/files.hpp"
#include "bnnopt/plugins/report.hpp"
#include "report/browser.hpp"
#include "support/refusal.hpp"
#include "support/scratch_folder.hpp"

namespace bnnopt {
namespace {

using Json = nlohmann::json;
using Strings = std::vector<std::string>;

// It means something to HTML, to a spreadsheet, to a shell and to the page's template.
const std::string odd_name =
    "=1+1 <!--<script><img src=x> it's \"é\", $(echo a) `echo b` \\ &amp; {{study}}\n;*";

Metrics metrics_with(double accuracy, double ece, double ape, int cost) {
  Metrics metrics{100, accuracy, ece, ape, 0.3, 0.1, 10 * cost, cost};
  metrics.intervals["accuracy"] = {accuracy - 0.125, accuracy + 0.0625};
  metrics.raw = {{"accuracy", accuracy}, {"ece", 0.25}, {"ape", 1}, {"nll", 1}, {"brier", 1}};
  metrics.reliability.resize(default_ece_bins);
  metrics.reliability[5] = {20, 0.55, 0.5};
  metrics.reliability[9] = {80, 0.99, 1};
  metrics.clean_entropies = metrics.noise_entropies = std::vector(entropy_bins, 5);
  return metrics;
}

// Trials 0 to 2 are feasible, 3 is not, 4 failed, and a finalist has taken the place of 0.
struct Fixture {
  Fixture() {
    register_report(registry);
    summary.settings = {{"network", odd_name}, {"data", "/" + odd_name}};
    summary.baseline = metrics_with(0.9, 0.01, 1, 40'000);
    summary.limits.min_accuracy = 0.8;
    add_trial(0.2, 0.5, metrics_with(0.85, 0.03, 1.0, 2000));
    add_trial(0.4, 0.1, metrics_with(0.875, 0.01, 0.5, 10'000));
    add_trial(0.6, 0.1, metrics_with(0.81, 0.04, 2.0, 900));
    add_trial(0.8, 0.5, metrics_with(0.5, 0.005, 2.2, 100)).misses = "accuracy is below 0.8";
    summary.trials.push_back({4, TrialState::failed, summary.trials[0].design, "</script> broke"});
    summary.trials[4].samples = 4;
    summary.trials[3].model.clear();

    DesignResult finalist = summary.trials[0];
    finalist.finalist = true;
    finalist.validation = metrics_with(0.89, 0.02, 1.0, 3000);
    finalist.model = folder / "finalist-0000.bnn";
    summary.finalists = {finalist};
    finalist.test = metrics_with(0.75, 0.5, 0.1, 3000);
    finalist.test->exits = {{0.5, 0.1, 0.5, 0.1, 100, 10, 0.25},
                            {0.7, 0.1, 0.8, 0.2, 300, 30, 0.75}};
    finalist.test->exit_policy = {0.9};
    summary.front = {finalist, summary.trials[2], summary.trials[1]};
    summary.best = finalist;
  }

  DesignResult& add_trial(double prune, double dropout, const Metrics& metrics) {
    const auto number = static_cast<int>(summary.trials.size());
    return summary.trials.emplace_back(DesignResult{
        .number = number,
        .design = {.scale = 1 - prune, .prune = prune, .dropout = dropout, .bayes_layers = 1},
        .validation = metrics,
        .score = metrics.accuracy,
        .model = folder / fmt::format("trial-000{}.bnn", number),
        .samples = 4});
  }

  [[nodiscard]] std::string reported(const std::string& name) const {
    write_report(registry, folder, summary);
    return read_file(folder / name);
  }

  // What probe.js sees of the page in a window `width` pixels wide.
  [[nodiscard]] Json browse(int width = 1280) const {
    return test::browse(reported("report.html"), read_file(PROBE_SCRIPT), width);
  }

  test::ScratchFolder scratch;
  std::filesystem::path folder = scratch / odd_name;
  Registry registry;
  ExploreSummary summary;
};

// As RFC 4180 has it.
std::vector<std::map<std::string, std::string>> rows_of(const std::string& csv) {
  std::vector<Strings> lines{{""}};
  bool quoted = false;
  for (char before = 0; const char letter : csv) {
    if (letter == '"') {
      quoted = !quoted;
      if (quoted && before == '"') lines.back().back() += letter;
    } else if (!quoted && letter == ',') {
      lines.back().emplace_back();
    } else if (!quoted && letter == '\n') {
      lines.push_back({""});
    } else if (quoted || letter != '\r') {
      lines.back().back() += letter;
    }
    before = letter;
  }
  std::vector<std::map<std::string, std::string>> rows(lines.size() - 2);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    REQUIRE(lines[row + 1].size() == lines[0].size());
    for (int at = 0; const std::string& name : lines[0]) rows[row][name] = lines[row + 1][at++];
  }
  return rows;
}

TEST_CASE_METHOD(Fixture, "winners are the front's best on validation images, not on test images") {
  Strings names;
  for (const Winner& winner : named_winners(summary)) {
    names.push_back(fmt::format("{} {}", winner.name, winner.result.number));
  }
  CHECK(names == Strings{"Balance-Top1 0", "Balance-Top2 2", "Balance-Top3 1", "Opt-Accuracy 0",
                         "Opt-Confidence 1", "Opt-Uncertainty 2", "Opt-Efficiency 2"});
  summary.front[1].validation.flop = 1'000'000;
  summary.goal.cost = CostMetric::flop;
  CHECK(named_winners(summary).back().result.number == 0);
  CHECK(named_winners({}).empty());
}

TEST_CASE_METHOD(Fixture, "the CSV has a row for each run, and no formula") {
  const auto rows = rows_of(reported("trials.csv"));
  REQUIRE(rows.size() == 6);
  CHECK(rows[1].at("prune") == "0.4");
  CHECK(rows[1].at("validation_accuracy") == "0.875");
  CHECK(rows[1].at("validation_accuracy_low") == "0.75");
  CHECK(rows[1].at("validation_ece_raw") == "0.25");
  CHECK(rows[1].at("winner") == "Balance-Top3 Opt-Confidence");
  CHECK(rows[1].at("model") == summary.trials[1].model);
  CHECK(rows[0].at("front") == "false");
  CHECK(rows[0].at("test_accuracy").empty());
  CHECK(rows[3].at("export").empty());
  CHECK(rows[4].at("state") == "failed");
  CHECK(rows[5].at("front") == "true");
  CHECK(rows[5].at("test_accuracy") == "0.75");
  CHECK(rows[0].at("network") == "'" + odd_name);
  for (const std::string formula : {"+1", "-1", "@A1", "\t=1", " =1"}) {
    summary.trials[4].message = formula;
    CHECK(rows_of(reported("trials.csv"))[4].at("message") == "'" + formula);
  }
}

TEST_CASE_METHOD(Fixture, "a shell hands the export command's words over as they are") {
  const std::string command = Json::parse(reported("trials.json")).at("trials").at(1).at("export");
  CHECK(test::output_of({"sh", "-c", "bnnopt() { printf '[%s]' \"$@\"; }; " + command}) ==
        fmt::format("[export][{}][--to][hls][--data][/{}][--samples][4][--out][trial-0001-hls]",
                    summary.trials[1].model.string(), odd_name));
}

TEST_CASE_METHOD(Fixture, "correlations are Pearson's, and leave out what never varies") {
  const Json correlation = Json::parse(reported("trials.json")).at("correlation");
  CHECK(correlation.at("names") ==
        Strings{"scale", "prune", "dropout", "accuracy", "ece", "ape", "flop_cached"});
  const auto prune = correlation.at("matrix").at(1).get<std::vector<double>>();
  CHECK(prune[0] == Approx(-1));
  CHECK(prune[2] == Approx(0).margin(1e-9));
  CHECK(prune[5] == Approx(0.51 / std::sqrt(0.2 * 1.9675)));
}

TEST_CASE_METHOD(Fixture, "a report that cannot be written whole is not begun") {
  CHECK_REFUSED(write_report({}, folder, summary), "no reporter");
  std::filesystem::create_directories(folder / "trials.json");
  CHECK_REFUSED(write_report(registry, folder, summary), "trials.json");
  CHECK_FALSE(std::filesystem::exists(folder / "report.html"));
}

TEST_CASE_METHOD(Fixture, "the page shows the study, and answers the pointer", "[.browser]") {
  const Json seen = browse();
  CHECK(seen.at("title") == Strings{odd_name + " on " + odd_name});
  CHECK(seen.at("sections") == Strings{"Winners", "Trade-offs", "Search", "Finalists", "Trials"});
  CHECK_THAT(seen.at("text").get<std::string>(), ContainsSubstring("</script> broke"));
  CHECK(seen.at("winners").at(4) == "1 Opt-Confidence");
  CHECK(seen.at("commands").at(0) == Json::parse(reported("trials.json")).at("best").at("export"));
  CHECK(seen.at("states") ==
        Strings{"replaced", "front", "front", "infeasible", "failed", "front"});
  CHECK(seen.at("plots") == 6);
  CHECK(seen.at("points") == 4);
  CHECK(seen.at("all_points") == 5);
  CHECK(seen.at("correlations") == 7 * 7);
  CHECK(seen.at("reliability_bars") == 3 * 2);
  CHECK(seen.at("histograms") == 3);
  CHECK(seen.at("exits") ==
        Strings{"Exit 1", "70.00%", "10.00%", "80.00%", "20.00%", "30.0", "75.00%"});
  CHECK_THAT(seen.at("tooltip").get<std::string>(),
             ContainsSubstring("prune 0.4, dropout 0.1, bayes layers 1\nAccuracy 87.50%"));
  CHECK(seen.at("tooltip_goes") == true);
  CHECK(seen.at("ascending") ==
        Strings{"Trial 3", "Trial 2", "Trial 0", "Finalist 0", "Trial 1", "Trial 4"});
  CHECK(seen.at("descending") ==
        Strings{"Trial 1", "Finalist 0", "Trial 0", "Trial 2", "Trial 3", "Trial 4"});
}

TEST_CASE_METHOD(Fixture, "the page says so if there is no winner", "[.browser]") {
  // Of a study that has no names, intervals or diagrams, on a narrow screen.
  DesignResult miss = summary.trials[3];
  miss.validation = {100, 0.5, 0.1, 1, 1, 1, 1000, 100};
  summary = {.baseline = summary.baseline};
  CHECK_THAT(browse(500).at("text").get<std::string>(), ContainsSubstring("No trial is complete"));
  summary.trials = {miss};
  summary.nearest_miss = miss;
  CHECK_THAT(browse(500).at("text").get<std::string>(),
             ContainsSubstring("No design is feasible. The nearest misses: accuracy is below"));
}

}  // namespace
}  // namespace bnnopt
