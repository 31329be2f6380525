#include "hardware/mapper.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "hardware/channels.hpp"
#include "hardware/costs.hpp"
#include "hardware/folding.hpp"
#include "hardware/sweep.hpp"

namespace bnnopt {

namespace {

constexpr int max_pack = 64;
constexpr int max_port_pack = 4;

std::vector<int> divisors(int number, int limit) {
  std::vector<int> found;
  for (int divisor = 1; divisor <= limit; ++divisor) {
    if (number % divisor == 0) found.push_back(divisor);
  }
  return found;
}

// The share of a layer's output that can only be made once all of its input is there.
double tail_share(const fixed::Network& network, const fixed::Layer& layer) {
  const std::vector<Reach> reaches = sweep(network, layer, 1);
  const auto waiting = std::ranges::find(reaches, reaches.back().end, &Reach::end);
  return static_cast<double>(reaches.end() - waiting) / static_cast<double>(reaches.size());
}

}  // namespace

Mapping Choice::mapping() const {
  Mapping result = *folding;
  result.buffer_words = buffer_words;
  result.buffer_in_block_ram = buffer_in_block_ram;
  result.taps_in_block_ram = taps_in_block_ram;
  return result;
}

Mapper::Mapper(const fixed::Network& network, LutMultipliers lut_multipliers)
    : network_(network),
      lut_multipliers_(lut_multipliers),
      bundle_of_(bundles_of(network)),
      bundles_(network.size()),
      options_(network.size()),
      foldings_(network.size()) {
  std::vector<int> common(network.size());
  for (int id = 0; id < network.size(); ++id) {
    const fixed::Layer& layer = network.layers[id];
    if (layer.stochastic && layer.as<fixed::Linear>() != nullptr) ++stochastic_linears_;
    common[bundle_of_[id]] = std::gcd(common[bundle_of_[id]], layer.shape.channels);
    bundles_[bundle_of_[id]].layers.push_back(id);
    if (id > 0 && bundle_of_[layer.inputs[0]] != bundle_of_[id])
      bundles_[bundle_of_[layer.inputs[0]]].layers.push_back(id);
  }
  // The softmax takes one logit per cycle.
  for (const int exit : network.outputs) common[bundle_of_[exit]] = 1;
  for (int bundle = 0; bundle < network.size(); ++bundle)
    bundles_[bundle].packs = divisors(std::max(common[bundle], 1), max_pack);
  // The port is the same whatever the budget.
  bundles_[bundle_of_[0]].packs = {divisors(common[bundle_of_[0]], max_port_pack).back()};
}

std::vector<Mapper::Option> Mapper::make_options(int id, int input_pack, int pack) {
  const fixed::Layer& layer = network_.layers[id];
  const bool is_tiled = can_tile(layer, pack);
  const bool has_buffer = layer.window() != nullptr && !is_tiled;
  const int buffer_words = has_buffer ? buffer_words_for(network_, layer, input_pack) : 0;
  const double tail = has_buffer ? tail_share(network_, layer) : 0;
  const Resources fifo = fifo_cost({.type = layer.type, .pack = pack});
  std::vector<Option> options;
  const auto offer = [&](const Mapping& folding) {
    const Choice choice{&folding, buffer_words};
    Mapping mapping = choice.mapping();
    const StageCost cost = layer_cost(network_, layer, mapping, input_pack);
    const auto change_with = [&](bool& in_block_ram) {
      in_block_ram = true;
      const Resources changed = layer_cost(network_, layer, mapping, input_pack).resources;
      in_block_ram = false;
      return changed - cost.resources;
    };
    const auto working = static_cast<double>(
        mapping.lanes.empty() ? cost.busy_cycles : layer.shape.pixels() * mapping.steps());
    options.push_back({choice, static_cast<double>(cost.busy_cycles), tail * working,
                       cost.resources + fifo, change_with(mapping.buffer_in_block_ram),
                       change_with(mapping.taps_in_block_ram)});
  };
  const auto* linear = layer.as<fixed::Linear>();
  for (const int banks : divisors(input_pack, linear == nullptr ? 1 : input_pack)) {
    const auto [entry, is_new] = foldings_[id].try_emplace({pack, banks});
    if (is_new && linear == nullptr) entry->second = {{.pack = pack, .is_tiled = is_tiled}};
    if (is_new && linear != nullptr) entry->second = foldings_of(*linear, pack, banks);
    std::ranges::for_each(entry->second, offer);
  }
  return options;
}

std::pair<double, Choice> Mapper::best(int id, const std::vector<int>& packs, const Goal& goal) {
  // Far above the cost of any layer, so that only a layer that cannot meet the interval misses it.
  constexpr double overrun_price = 1e12;
  const fixed::Layer& layer = network_.layers[id];
  const int pack = packs[bundle_of_[id]];
  const int input_pack = id == 0 ? pack : packs[bundle_of_[layer.inputs[0]]];
  const auto [entry, is_new] = options_[id].try_emplace({input_pack, pack});
  auto& [options, goal_number, cheapest] = entry->second;
  if (is_new) options = make_options(id, input_pack, pack);
  if (std::exchange(goal_number, goal_number_) == goal_number_) return cheapest;

  const int copies = layer.stochastic ? goal.engines : 1;
  const int frames = layer.stochastic ? goal.rounds : 1;
  // Later rounds start once the deterministic part is done. They overlap, so they take as long as
  // the slowest stage, which will be one of the linear layers.
  const double later_rounds = (frames - 1.0) / std::max(stochastic_linears_, 1) /
                              (layer.as<fixed::Linear>() == nullptr ? 8 : 1);
  // However many blocks are spare, none is spent to save a handful of LUTs.
  constexpr double least_bram18_price = 16;
  Prices prices{goal.prices.dsp, std::max(goal.prices.bram18, least_bram18_price)};
  if (const auto luts = luts_per_multiplier(network_, layer, lut_multipliers_))
    prices.dsp = std::min(prices.dsp, static_cast<double>(*luts));
  cheapest = {std::numeric_limits<double>::infinity(), {}};
  for (const Option& option : options) {
    const double waiting = option.tail_cycles + option.busy_cycles * later_rounds;
    double price = goal.haste * waiting / goal.interval +
                   overrun_price * std::max(0.0, option.busy_cycles * frames / goal.interval - 1);
    if (price >= cheapest.first) continue;
    const double buffer_change = std::min(prices.of(option.buffer_change), 0.0);
    const double taps_change = std::min(prices.of(option.taps_change), 0.0);
    price += (prices.of(option.resources) + buffer_change + taps_change) * copies;
    if (price >= cheapest.first) continue;
    cheapest = {price, option.choice};
    cheapest.second.buffer_in_block_ram = buffer_change < 0;
    cheapest.second.taps_in_block_ram = taps_change < 0;
  }
  return cheapest;
}

// Starts from the widest streams, and improves one bundle at a time.
std::vector<Choice> Mapper::choose(const Goal& goal) {
  ++goal_number_;
  std::vector<int> packs;
  packs.reserve(bundles_.size());
  for (const Bundle& bundle : bundles_) packs.push_back(bundle.packs.back());
  for (int sweep = 0; sweep < 2; ++sweep) {
    for (std::size_t bundle = 0; bundle < bundles_.size(); ++bundle) {
      if (bundles_[bundle].packs.size() == 1) continue;
      std::pair<double, int> cheapest{std::numeric_limits<double>::infinity(), packs[bundle]};
      for (const int pack : bundles_[bundle].packs) {
        packs[bundle] = pack;
        double price = 0;
        for (const int id : bundles_[bundle].layers) price += best(id, packs, goal).first;
        cheapest = std::min(cheapest, {price, pack});
      }
      packs[bundle] = cheapest.second;
    }
  }
  std::vector<Choice> choices;
  choices.reserve(network_.size());
  for (int id = 0; id < network_.size(); ++id) choices.push_back(best(id, packs, goal).second);
  return choices;
}

}  // namespace bnnopt
