#include <algorithm>

#include "bnnopt/base/files.hpp"
#include "harness.hpp"
#include "support/catch.hpp"

namespace bnnopt::fuzz {

TEST_CASE("every seed is read, and what its mutator makes of it is read or refused") {
  for (const Harness& harness : harnesses()) {
    const Seeds seeds = harness.seeds();
    CHECK_FALSE(seeds.empty());
    Random random(1);
    for (int number = 0; std::string seed : seeds) {
      CAPTURE(harness.name, number++);
      CHECK(refusal_of(harness, seed) == "");  // NOLINT(readability-container-size-empty): shows it
      if (harness.mutate != nullptr) harness.mutate(seed, random);
      CHECK_NOTHROW(refusal_of(harness, seed));
    }
  }
}

// A finding is called "refused-..." or "read-...", for what its parser must do with it.
TEST_CASE("every finding stays fixed") {
  for (const fs::path& file : fs::recursive_directory_iterator(SAMPLES "/findings")) {
    if (fs::is_directory(file)) continue;
    CAPTURE(file);
    const auto harness =
        std::ranges::find(harnesses(), file.parent_path().filename().string(), &Harness::name);
    REQUIRE(harness != harnesses().end());
    const std::string refusal = refusal_of(*harness, read_file(file));
    CAPTURE(refusal);
    CHECK(file.filename().string().starts_with(refusal.empty() ? "read-" : "refused-"));
  }
}

}  // namespace bnnopt::fuzz
