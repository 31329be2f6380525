#include "bnnopt/flow/report.hpp"

#include <algorithm>

#include "bnnopt/base/files.hpp"
#include "flow/explore/goal.hpp"

namespace bnnopt {

std::vector<Winner> named_winners(const ExploreSummary& summary) {
  std::vector<Winner> winners;
  if (summary.front.empty()) return winners;
  for (const DesignResult& result : summary.front) {
    if (winners.size() == 3) break;
    winners.push_back({"Balance-Top" + std::to_string(winners.size() + 1), result});
  }
  // The front is in order of score, which therefore breaks ties.
  const auto add_extreme = [&](const char* name, const std::string& metric, double sign) {
    winners.push_back({name, *std::ranges::max_element(summary.front, {}, [&](const auto& result) {
                         return sign * values_of(result.validation).at(metric);
                       })});
  };
  add_extreme("Opt-Accuracy", "accuracy", 1);
  add_extreme("Opt-Confidence", "ece", -1);
  add_extreme("Opt-Uncertainty", "ape", 1);
  add_extreme("Opt-Efficiency", exploration::key_of(summary.goal.cost), -1);
  return winners;
}

std::vector<std::filesystem::path> write_report(const Registry& registry,
                                                const std::filesystem::path& folder,
                                                const ExploreSummary& summary) {
  static_cast<void>(registry.reporters.get());
  std::vector<std::filesystem::path> paths;
  std::vector<std::string> texts;
  for (const auto& [name, reporter] : registry.reporters.entries()) {
    require_writable(paths.emplace_back(folder / reporter->file_name()));
    texts.push_back(reporter->render(summary));
  }
  for (std::size_t index = 0; index < paths.size(); ++index) write_file(paths[index], texts[index]);
  return paths;
}

}  // namespace bnnopt
