// A study's journal: as it is, or from a record on each line.

#include <fmt/format.h>

#include <array>
#include <sstream>

#include "base/checksum.hpp"
#include "bnnopt/base/files.hpp"
#include "bnnopt/flow/json.hpp"
#include "bnnopt/flow/report.hpp"
#include "mutators.hpp"

namespace bnnopt::fuzz {

namespace {

std::string with_checksums(const std::string& records) {
  std::string journal;
  std::istringstream lines(records);
  for (std::string record; std::getline(lines, record);) {
    journal +=
        fmt::format("{{\"crc32\":\"{}\",\"record\":{}}}\n", Checksum().add(record).text(), record);
  }
  return journal;
}

Seeds seeds() {
  const std::string records = read_file(SAMPLES "/seeds/records.jsonl");
  return {"00" + with_checksums(records) + "{\"crc32\":\"torn", "10" + records, "11" + records};
}

void read(Input input, const fs::path& folder) {
  const bool is_whole = input.choice(2) == 0;
  const std::array<std::optional<Goal>, 3> goals{std::nullopt, Goal{},
                                                 Goal{.strategy = Strategy::s2}};
  const std::optional<Goal> goal = goals.at(input.choice(goals.size()));
  put(folder / "study.jsonl", is_whole ? input.rest() : with_checksums(input.rest()));
  // A design is reported only while its model is there.
  for (const char* run : {"trial-0000", "trial-0001", "finalist-0000", "finalist-0001"})
    put(folder / "models" / fmt::format("{}.bnn", run), "");
  const ExploreSummary summary = read_study(folder, goal);
  require_usable([&] {
    static_cast<void>(search_json(summary));
    static_cast<void>(named_winners(summary));
  });
}

}  // namespace

Harness journal_harness() { return {"journal", seeds, read, mutate_text}; }

}  // namespace bnnopt::fuzz
