#include "netlist.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "bnnopt/base/error.hpp"

namespace bnnopt::verilog {

namespace {

using Json = nlohmann::json;

// Which inputs of a cell reach its outputs within a cycle.
enum class Through { none, addresses, all };

struct CellKind {
  std::string_view prefix;
  Resources resources;
  Through through;
};

// The first prefix that matches counts.
constexpr std::array<CellKind, 25> cell_kinds{{
    {"LUT", {.lut = 1}, Through::all},
    {"INV", {.lut = 1}, Through::all},
    {"MUXF", {}, Through::all},
    {"CARRY", {}, Through::all},
    // Yosys leaves a slice's registers in the fabric.
    {"DSP48", {.dsp = 1}, Through::all},
    {"FD", {.ff = 1}, Through::none},
    {"RAMB18", {.bram18 = 1}, Through::none},
    {"RAMB36", {.bram18 = 2}, Through::none},
    {"SRL", {.lut = 1}, Through::addresses},
    {"RAM32M16", {.lut = 8}, Through::addresses},
    {"RAM64M8", {.lut = 8}, Through::addresses},
    {"RAM32M", {.lut = 4}, Through::addresses},
    {"RAM64M", {.lut = 4}, Through::addresses},
    {"RAM32X16DR8", {.lut = 8}, Through::addresses},
    {"RAM64X8SW", {.lut = 8}, Through::addresses},
    {"RAM32X1S", {.lut = 1}, Through::addresses},
    {"RAM64X1S", {.lut = 1}, Through::addresses},
    {"RAM128X1S", {.lut = 2}, Through::addresses},
    {"RAM256X1S", {.lut = 4}, Through::addresses},
    {"RAM512X1S", {.lut = 8}, Through::addresses},
    {"RAM32X1D", {.lut = 2}, Through::addresses},
    {"RAM64X1D", {.lut = 2}, Through::addresses},
    {"RAM128X1D", {.lut = 4}, Through::addresses},
    {"RAM256X1D", {.lut = 8}, Through::addresses},
    {"$scopeinfo", {}, Through::none},
}};

const CellKind& kind_of(const std::string& type) {
  const auto* kind = std::ranges::find_if(
      cell_kinds, [&](const CellKind& known) { return type.starts_with(known.prefix); });
  if (kind == cell_kinds.end())
    throw Error(fmt::format("Yosys left a cell of type {}, whose cost bnnopt does not know", type));
  return *kind;
}

// The logic between the registers.
class Paths {
 public:
  void add(const CellKind& kind, const Json& cell) {
    if (kind.through == Through::none) return;
    Gate gate{.is_lut = kind.resources.lut > 0, .is_multiplier = kind.resources.dsp > 0};
    for (const auto& [port, nets] : cell.at("connections").items()) {
      const bool is_output = cell.at("port_directions").at(port) == "output";
      const bool matters =
          kind.through == Through::all || port.starts_with('A') || port.starts_with("DPRA");
      for (const Json& net : nets) {
        // Constants are strings.
        if (!net.is_number_integer()) continue;
        if (is_output) drivers_[net] = gates_.size();
        if (!is_output && matters) gate.inputs.push_back(net);
      }
    }
    gates_.push_back(std::move(gate));
  }

  void measure(Netlist& netlist) {
    for (Gate& gate : gates_) netlist.lut_levels = std::max(netlist.lut_levels, levels_of(gate));
    netlist.unregistered_multipliers = static_cast<int>(std::ranges::count_if(
        gates_, [](const Gate& gate) { return gate.is_multiplier && gate.has_neighbour; }));
  }

 private:
  struct Gate {
    bool is_lut;
    bool is_multiplier;
    std::vector<std::int64_t> inputs;
    // Up to its outputs. Negative until it is known.
    int levels = -1;
    bool has_neighbour = false;
  };

  int levels_of(Gate& gate) {
    if (gate.levels >= 0) return gate.levels;
    gate.levels = 0;
    int most = 0;
    for (const std::int64_t net : gate.inputs) {
      const auto driver = drivers_.find(net);
      if (driver == drivers_.end()) continue;
      Gate& before = gates_[driver->second];
      most = std::max(most, levels_of(before));
      before.has_neighbour = gate.has_neighbour = true;
    }
    return gate.levels = most + (gate.is_lut ? 1 : 0);
  }

  std::vector<Gate> gates_;
  std::unordered_map<std::int64_t, std::size_t> drivers_;
};

}  // namespace

Netlist read_netlist(const std::filesystem::path& path) try {
  const Json json = Json::parse(std::ifstream(path));
  Netlist netlist{.tool = json.at("creator")};
  Paths paths;
  for (const Json& cell : json.at("modules").at("accelerator").at("cells")) {
    const CellKind& kind = kind_of(cell.at("type"));
    netlist.resources += kind.resources;
    paths.add(kind, cell);
    if (!kind.prefix.starts_with('$')) ++netlist.cells[cell.at("type")];
  }
  paths.measure(netlist);
  return netlist;
} catch (const Json::exception& error) {
  throw Error(fmt::format("Yosys wrote a netlist that bnnopt cannot read: {}", error.what()));
}

}  // namespace bnnopt::verilog
