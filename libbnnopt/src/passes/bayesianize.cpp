#include "bnnopt/passes/bayesianize.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>
#include <utility>

#include "bnnopt/analysis/blocks.hpp"
#include "bnnopt/base/error.hpp"
#include "bnnopt/ir/topology.hpp"

namespace bnnopt {

namespace {

Graph without_dropout(Graph graph) {
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].as<Dropout>() != nullptr) graph.redirect(id, graph[id].inputs[0]);
  }
  return tidy(std::move(graph));
}

// An average would blur a mask on single elements, and the papers put theirs ahead of it. A mask
// on filters gives the same result on either side, and behind it more is cached.
NodeId site_before(const Graph& graph, const Block& block, MaskUnit unit) {
  NodeId value = block.input;
  if (graph[value].as<Flatten>() != nullptr) value = graph[value].inputs[0];
  return unit == MaskUnit::element && averages_all(graph[value]) ? graph[value].inputs[0]
                                                                 : block.input;
}

}  // namespace

int count_dropout_sites(const Graph& graph) {
  std::size_t blocks = std::numeric_limits<std::size_t>::max();
  for (const NodeId exit : graph.outputs)
    blocks = std::min(blocks, blocks_before(graph, exit).size());
  return std::max(0, static_cast<int>(blocks) - 1);
}

Model bayesianize(Model model, const BayesianizeOptions& options) {
  if (std::isnan(options.dropout_rate) || options.dropout_rate < 0 || options.dropout_rate >= 1) {
    throw Error(fmt::format("dropout is {}; use at least 0 and less than 1", options.dropout_rate));
  }
  Graph graph = without_dropout(std::move(model.graph));
  const int sites = count_dropout_sites(graph);
  if (options.bayes_layers < 0 || options.bayes_layers > sites) {
    throw Error(
        fmt::format("bayes-layers is {0}, but the network has {1} dropout sites; use 0 to {1}",
                    options.bayes_layers, sites));
  }

  // A site that also feeds a later exit masks only the readers that lead to this one.
  const auto readers = readers_of(graph);
  std::map<NodeId, std::set<NodeId>, std::greater<>> masked_readers;
  for (const NodeId exit : graph.outputs) {
    const std::vector<Block> blocks = blocks_before(graph, exit);
    const std::vector<bool> leads_to_exit = upstream_of(graph, {exit});
    for (const Block& block : std::span(blocks).last(options.bayes_layers)) {
      const NodeId site = site_before(graph, block, options.mask_unit);
      for (const NodeId reader : readers[site]) {
        if (leads_to_exit[reader]) masked_readers[site].insert(reader);
      }
    }
  }
  for (int layer = 0; const auto& [site, masked] : masked_readers) {
    const NodeId dropout = graph.add(
        fmt::format("dropout{}", layer + 1),
        Dropout{.rate = options.dropout_rate, .unit = options.mask_unit, .layer = layer}, {site});
    for (const NodeId reader : masked) std::ranges::replace(graph[reader].inputs, site, dropout);
    ++layer;
  }
  model.graph = tidy(std::move(graph));
  return model;
}

}  // namespace bnnopt
