// What libFuzzer calls. It leaves arguments that start with "--" to us:
//   --list          prints the harnesses' names
//   --harness=NAME  chooses one
//   --seeds=FOLDER  first writes its seeds there

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <cstdlib>

#include "harness.hpp"

namespace {

using namespace bnnopt;

const fuzz::Harness* chosen = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const std::vector<std::string_view> arguments(*argv, *argv + *argc);
  for (const fuzz::Harness& harness : fuzz::harnesses()) {
    if (std::ranges::count(arguments, "--list") > 0) fmt::print("{}\n", harness.name);
    if (std::ranges::count(arguments, fmt::format("--harness={}", harness.name)) > 0)
      chosen = &harness;
  }
  if (std::ranges::count(arguments, "--list") > 0) std::exit(0);
  if (chosen == nullptr) {
    fmt::print(stderr, "give --harness=NAME, with one of the names that --list prints\n");
    std::exit(2);
  }
  for (const std::string_view argument : arguments) {
    if (!argument.starts_with("--seeds=")) continue;
    const fuzz::fs::path folder = argument.substr(argument.find('=') + 1);
    for (int number = 0; const std::string& seed : chosen->seeds())
      fuzz::put(folder / fmt::format("seed-{}", number++), seed);
  }
  // At its limit of CPU time, libFuzzer ends the input under way and prints its figures.
  std::signal(SIGXCPU, [](int /*signal*/) { std::raise(SIGUSR1); });
  return 0;
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz::refusal_of(*chosen, {reinterpret_cast<const char*>(data), size});
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                    unsigned seed) {
  Random random(seed);
  if (chosen->mutate == nullptr || random.below(4) == 0)
    return LLVMFuzzerMutate(data, size, max_size);
  std::string input(data, data + size);
  chosen->mutate(input, random);
  if (input.empty() || input.size() > max_size) return LLVMFuzzerMutate(data, size, max_size);
  std::ranges::copy(input, data);
  return input.size();
}
}
// NOLINTEND(readability-identifier-naming)
