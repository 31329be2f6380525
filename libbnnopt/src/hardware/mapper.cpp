#include "hardware/mapper.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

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
  if (layer.window() == nullptr) return 0;
  const std::vector<Reach> reaches = sweep(network, layer, 1);
  const auto waiting = std::ranges::find(reaches, reaches.back().end, &Reach::end);
  return static_cast<double>(reaches.end() - waiting) / static_cast<double>(reaches.size());
}

}  // namespace

Mapper::Mapper(const fixed::Network& network)
    : network_(network),
      bundle_of_(network.size()),
      bundles_(network.size()),
      options_(network.size()),
      foldings_(network.size()) {
  // Only a linear layer can change the pack. A bundle has the number of one of its layers.
  std::iota(bundle_of_.begin(), bundle_of_.end(), 0);
  for (int id = 0; id < network.size(); ++id) {
    if (network.layers[id].as<fixed::Linear>() != nullptr) continue;
    for (const int input : network.layers[id].inputs)
      std::ranges::replace(bundle_of_, int{bundle_of_[id]}, int{bundle_of_[input]});
  }
  std::vector<int> common(network.size());
  for (int id = 0; id < network.size(); ++id) {
    const fixed::Layer& layer = network.layers[id];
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
  const int buffer_words =
      layer.window() == nullptr ? 0 : buffer_words_for(network_, layer, input_pack);
  const double tail = tail_share(network_, layer);
  const Resources fifo = fifo_cost({.type = layer.type, .pack = pack});
  std::vector<Option> options;
  const auto add_option = [&](Mapping mapping, bool in_block_ram) {
    mapping.buffer_words = buffer_words;
    mapping.buffer_in_block_ram = in_block_ram;
    const StageCost cost = layer_cost(network_, layer, mapping, input_pack);
    const auto working = static_cast<double>(
        mapping.lanes.empty() ? cost.busy_cycles : layer.shape.pixels() * mapping.steps());
    options.push_back({std::move(mapping), static_cast<double>(cost.busy_cycles), tail * working,
                       cost.resources + fifo});
  };
  const auto offer = [&](const Mapping& mapping) {
    add_option(mapping, false);
    if (buffer_words > 32) add_option(mapping, true);
  };
  const auto* linear = layer.as<fixed::Linear>();
  if (linear == nullptr) {
    offer({.pack = pack});
    return options;
  }
  for (const int banks : divisors(input_pack, input_pack)) {
    const auto [entry, is_new] = foldings_[id].try_emplace({pack, banks});
    if (is_new) entry->second = foldings_of(*linear, pack, banks);
    std::ranges::for_each(entry->second, offer);
  }
  return options;
}

std::pair<double, const Mapping*> Mapper::best(int id, const std::vector<int>& packs,
                                               const Goal& goal) {
  // Far above the cost of any layer, so that only a layer that cannot meet the interval misses it.
  constexpr double overrun_price = 1e12;
  const fixed::Layer& layer = network_.layers[id];
  const int pack = packs[bundle_of_[id]];
  const int input_pack = id == 0 ? pack : packs[bundle_of_[layer.inputs[0]]];
  const auto [entry, is_new] = options_[id].try_emplace({input_pack, pack});
  if (is_new) entry->second = make_options(id, input_pack, pack);

  const int copies = layer.stochastic ? goal.engines : 1;
  const int frames = layer.stochastic ? goal.rounds : 1;
  std::pair<double, const Mapping*> cheapest{std::numeric_limits<double>::infinity(), nullptr};
  for (const Option& option : entry->second) {
    // Later rounds start once the deterministic part is done, but overlap one another.
    const double waiting = option.tail_cycles + option.busy_cycles * (frames - 1) / 2;
    const double price =
        goal.prices.of(option.resources) * copies + goal.haste * waiting / goal.interval +
        overrun_price * std::max(0.0, option.busy_cycles * frames / goal.interval - 1);
    if (price < cheapest.first) cheapest = {price, &option.mapping};
  }
  return cheapest;
}

// Starts from the widest streams, and improves one bundle at a time.
std::vector<const Mapping*> Mapper::choose(const Goal& goal) {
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
  std::vector<const Mapping*> mappings;
  mappings.reserve(network_.size());
  for (int id = 0; id < network_.size(); ++id) mappings.push_back(best(id, packs, goal).second);
  return mappings;
}

}  // namespace bnnopt
