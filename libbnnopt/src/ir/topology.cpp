#include "bnnopt/ir/topology.hpp"

#include <fmt/format.h>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/connected_components.hpp>
#include <boost/graph/depth_first_search.hpp>
#include <boost/graph/dominator_tree.hpp>

#include <algorithm>
#include <utility>

#include "bnnopt/base/error.hpp"
#include "bnnopt/ir/verify.hpp"
#include "ir/components.hpp"

namespace bnnopt {

namespace {

using Digraph = boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS>;
using Vertex = Digraph::vertex_descriptor;

enum class Towards { readers, inputs };

void require_node(const Graph& graph, NodeId id) {
  if (id < 0 || id >= graph.size()) throw Error(fmt::format("the graph has no node {}", id));
}

Digraph edges_of(const Graph& graph, Towards direction) {
  Digraph edges(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    for (const NodeId input : graph[id].inputs) {
      require_node(graph, input);
      if (direction == Towards::readers) {
        boost::add_edge(input, id, edges);
      } else {
        boost::add_edge(id, input, edges);
      }
    }
  }
  return edges;
}

struct FinishRecorder : boost::default_dfs_visitor {
  const Graph* graph;
  std::vector<NodeId>* order;

  void finish_vertex(Vertex vertex, const Digraph& /*edges*/) const {
    order->push_back(static_cast<NodeId>(vertex));
  }
  void back_edge(const Digraph::edge_descriptor& edge, const Digraph& edges) const {
    throw Error(
        fmt::format("layer '{}' depends on itself", graph->nodes[boost::target(edge, edges)].name));
  }
};

// All that can be reached from `starts`, each node after all that can be reached from it.
std::vector<NodeId> reachable(const Graph& graph, const std::vector<NodeId>& starts,
                              Towards direction) {
  const Digraph edges = edges_of(graph, direction);
  std::vector<boost::default_color_type> colors(graph.size(), boost::white_color);
  std::vector<NodeId> order;
  for (const NodeId start : starts) {
    require_node(graph, start);
    if (colors[start] != boost::white_color) continue;
    boost::depth_first_visit(edges, start, FinishRecorder{{}, &graph, &order}, colors.data());
  }
  return order;
}

std::vector<bool> marked(const Graph& graph, const std::vector<NodeId>& nodes) {
  std::vector<bool> marks(graph.size());
  for (const NodeId id : nodes) marks[id] = true;
  return marks;
}

}  // namespace

Graph tidy(Graph graph) {
  Graph sorted;
  std::vector<NodeId> new_ids(graph.size());
  for (const NodeId id : reachable(graph, graph.outputs, Towards::inputs)) {
    Node node = std::move(graph[id]);
    for (NodeId& input : node.inputs) input = new_ids[input];
    node.shape = sorted.infer_shape(node);
    new_ids[id] = sorted.size();
    sorted.nodes.push_back(std::move(node));
  }
  for (const NodeId output : graph.outputs) sorted.outputs.push_back(new_ids[output]);
  verify(sorted);
  return sorted;
}

std::vector<std::vector<NodeId>> readers_of(const Graph& graph) {
  std::vector<std::vector<NodeId>> readers(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    for (const NodeId input : graph[id].inputs) readers[input].push_back(id);
  }
  return readers;
}

std::vector<bool> downstream_of(const Graph& graph, const std::vector<NodeId>& nodes) {
  return marked(graph, reachable(graph, nodes, Towards::readers));
}

std::vector<bool> upstream_of(const Graph& graph, const std::vector<NodeId>& nodes) {
  return marked(graph, reachable(graph, nodes, Towards::inputs));
}

std::vector<NodeId> cut_points(const Graph& graph, NodeId node) {
  require_node(graph, node);
  const Digraph edges = edges_of(graph, Towards::readers);
  std::vector<Vertex> dominators(graph.size(), Digraph::null_vertex());
  boost::lengauer_tarjan_dominator_tree(
      edges, Vertex{0},
      boost::make_iterator_property_map(dominators.begin(),
                                        boost::get(boost::vertex_index, edges)));
  std::vector<NodeId> points;
  for (Vertex vertex = node; vertex != Digraph::null_vertex(); vertex = dominators[vertex]) {
    points.push_back(static_cast<NodeId>(vertex));
  }
  std::ranges::reverse(points);
  return points;
}

std::vector<int> tied_sets(int count, const std::vector<std::pair<int, int>>& ties) {
  const boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS> edges(
      ties.begin(), ties.end(), count);
  std::vector<int> sets(count);
  boost::connected_components(edges, sets.data());
  return sets;
}

}  // namespace bnnopt
