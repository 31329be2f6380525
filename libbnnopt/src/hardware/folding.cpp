#include "hardware/folding.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "bnnopt/hardware/taps.hpp"
#include "hardware/divide_up.hpp"

namespace bnnopt {

namespace {

// Larger complete partitions make synthesis fail, or run for days.
constexpr int max_lanes = 1024;

}  // namespace

// A team is the lanes of one group and one bank. They share that bank's weights of each filter.
std::vector<Mapping> foldings_of(const fixed::Linear& linear, int pack, int banks) {
  const int teams = pack * banks;
  const int words = static_cast<int>(linear.filters.size()) / pack;
  std::vector<int> counts(linear.filters.size() * banks);
  std::vector<int> loads(teams);
  for (std::size_t filter = 0; filter < linear.filters.size(); ++filter) {
    for (const fixed::Weight& weight : linear.filters[filter]) {
      ++counts[filter * banks + weight.channel % banks];
      ++loads[filter % pack * banks + weight.channel % banks];
    }
  }
  // Even a layer of zeros has a lane, so that no array is empty.
  if (std::ranges::max(loads) == 0) loads[0] = 1;

  std::vector<Mapping> foldings;
  for (int steps = std::ranges::max(loads); steps >= 1; steps = steps * 7 / 8) {
    Mapping mapping{.pack = pack, .banks = banks, .word_steps = std::vector<int>(words, 1)};
    for (int team = 0; team < teams; ++team) {
      const int lanes = divide_up(loads[team], steps);
      if (lanes == 0) continue;
      mapping.lanes.insert(mapping.lanes.end(), lanes, {team / banks, team % banks});
      for (int word = 0; word < words; ++word) {
        int& needed = mapping.word_steps[word];
        needed = std::max(needed, divide_up(counts[word * teams + team], lanes));
      }
    }
    if (mapping.lanes.size() > max_lanes) break;
    if (foldings.empty() || foldings.back().word_steps != mapping.word_steps)
      foldings.push_back(std::move(mapping));
  }
  return foldings;
}

std::vector<fixed::Weight> schedule_of(const fixed::Linear& linear, const Mapping& mapping) {
  const std::size_t lanes = mapping.lanes.size();
  std::vector<std::vector<int>> teams(mapping.pack * mapping.banks);
  for (int lane = 0; const auto& [group, bank] : mapping.lanes)
    teams[group * mapping.banks + bank].push_back(lane++);

  std::vector<fixed::Weight> schedule(mapping.steps() * lanes);
  std::size_t first_step = 0;
  for (std::size_t word = 0; word < mapping.word_steps.size(); ++word) {
    for (int group = 0; group < mapping.pack; ++group) {
      std::vector<std::size_t> placed(mapping.banks);
      for (const fixed::Weight& weight : linear.filters[word * mapping.pack + group]) {
        const int bank = weight.channel % mapping.banks;
        const std::vector<int>& team = teams[group * mapping.banks + bank];
        const std::size_t turn = placed[bank]++;
        schedule[(first_step + turn / team.size()) * lanes + team[turn % team.size()]] = weight;
      }
    }
    first_step += mapping.word_steps[word];
  }
  return schedule;
}

int Mapping::steps() const { return std::reduce(word_steps.begin(), word_steps.end()); }

int Mapping::adder_levels() const {
  std::vector<int> sizes(pack);
  for (const Lane& lane : lanes) ++sizes[lane.group];
  return bits_for(std::ranges::max(sizes));
}

}  // namespace bnnopt
