#include <fmt/format.h>

#include <algorithm>

#include "bnnopt/base/error.hpp"
#include "bnnopt/base/mask.hpp"
#include "bnnopt/hardware/project_text.hpp"
#include "bnnopt/hardware/reach.hpp"
#include "bnnopt/hardware/taps.hpp"
#include "printers.hpp"

namespace bnnopt::verilog {

namespace {

// Gives each op's module its parameters.
class LayerPrinter {
 public:
  LayerPrinter(const Plan& plan, int id, ProjectFiles& files)
      : plan_(plan),
        id_(id),
        files_(files),
        layer_(plan.network.layers[id]),
        mapping_(plan.mappings[id]),
        input_(plan.network.layers[id == 0 ? 0 : layer_.inputs[0]]),
        input_pack_(plan.mappings[id == 0 ? 0 : layer_.inputs[0]].pack) {}

  Instance operator()(const Input& /*op*/) const {
    return Instance("bnn_receive")
        .set({{"PACK", mapping_.pack}, {"OUT_BITS", layer_.type.bits}})
        .connect_namesakes({"reset"});
  }

  Instance operator()(const fixed::Linear& op) const {
    const TapLayout layout = tap_layout(op, mapping_, input_pack_);
    const int bits = sum_bits(plan_.network, layer_);
    const std::int64_t lanes = std::ssize(mapping_.lanes);
    std::vector<int> group_starts(mapping_.pack + 1);
    std::vector<int> banks;
    for (const Lane& lane : mapping_.lanes) {
      for (int group = lane.group; group < mapping_.pack; ++group) ++group_starts[group + 1];
      banks.push_back(lane.bank);
    }
    Table biases;
    for (int filter = 0; const std::int64_t bias : op.biases) {
      biases.add(bias, bits);
      if (++filter % mapping_.pack == 0) biases.end_row();
    }
    return with_sweep(converting("bnn_linear", op.weight_type.fraction_bits()))
        .set({{"IN_PACK", input_pack_},
              {"PIXEL_WORDS", pixel_words()},
              {"STEPS", mapping_.steps()},
              {"BANKS", mapping_.banks},
              {"LANES", lanes},
              {"DSP_LANES", lanes - mapping_.lut_lanes},
              {"LEVELS", mapping_.adder_levels()},
              {"WEIGHT_BITS", layout.weight_bits},
              {"SLOT_BITS", layout.slot_bits},
              {"ROW_BITS", layout.row_bits},
              {"COLUMN_BITS", layout.column_bits},
              {"SUM_BITS", bits},
              {"TAPS_IN_BLOCK_RAM", mapping_.taps_in_block_ram},
              {"BIASES_IN_BLOCK_RAM", uses_block_ram(pixel_words(), mapping_.pack * bits)}})
        .set_file("TAP_TABLE", add_table("taps", taps_text(layout.bits())))
        .set_file("BIAS_TABLE", add_table("biases", biases.text()))
        .set_list("GROUP_STARTS", 16, group_starts)
        .set_list("LANE_BANKS", 8, banks);
  }

  Instance operator()(const fixed::Pooling& op) const {
    const bool averages = op.pool.reduction == Reduction::average;
    Instance pool = converting(mapping_.is_tiled ? "bnn_tile_pool" : "bnn_pool",
                               averages ? op.reciprocal_type.fraction_bits() : 0);
    pool.set({{"SUM_BITS", sum_bits(plan_.network, layer_)},
              {"AVERAGES", averages},
              {"PIXEL_WORDS", pixel_words()}});
    if (mapping_.is_tiled) {
      return pool.set({{"IN_HEIGHT", input_.shape.height},
                       {"IN_WIDTH", input_.shape.width},
                       {"HEIGHT", layer_.shape.height},
                       {"WIDTH", layer_.shape.width},
                       {"ROWS", op.pool.window.y.size},
                       {"COLUMNS", op.pool.window.x.size},
                       {"RECIPROCAL", averages ? op.reciprocals.back() : 0}});
    }
    if (averages) {
      pool.set_file("RECIPROCAL_TABLE",
                    add_table("reciprocals", table_of(op.reciprocals, op.reciprocal_type.bits)));
    }
    return with_sweep(pool).set({{"ROW_WORDS", input_.shape.width * pixel_words()}});
  }

  Instance operator()(const fixed::Rectifier& op) const {
    return converting("bnn_rectifier", 0)
        .set({{"SLOPE", op.slope.code},
              {"SLOPE_SHIFT", op.slope.code == 0 ? 0 : op.slope.type.fraction_bits()}});
  }

  Instance operator()(const fixed::Lookup& op) const {
    return reading("bnn_lookup")
        .set({{"INDEX_SHIFT", input_.type.fraction_bits() - op.index.fraction_bits()},
              {"INDEX_BITS", op.index.bits},
              {"TABLE_IN_BLOCK_RAM", uses_block_ram(std::ssize(op.table), layer_.type.bits)}})
        .set_file("TABLE", add_table("curve", table_of(op.table, layer_.type.bits)));
  }

  Instance operator()(const Add& /*op*/) const { return joining("bnn_add"); }

  Instance operator()(const Concat& /*op*/) const {
    return joining("bnn_concat")
        .set({{"FIRST_WORDS", input_.shape.channels / mapping_.pack},
              {"PIXEL_WORDS", pixel_words()}});
  }

  Instance operator()(const Flatten& /*op*/) const {
    throw InternalError("flattening has no stage");
  }

  Instance operator()(const fixed::Mask& op) const {
    const std::uint32_t threshold = drop_threshold(op.dropout.rate);
    return converting("bnn_dropout", fixed::Mask::gain_type.fraction_bits())
        .set({{"THRESHOLD", threshold},
              {"GAIN", fixed::Mask::gain(threshold).code},
              {"WORDS", layer_.shape.size() / mapping_.pack},
              {"UNITS", op.dropout.units(layer_.shape)},
              {"GENERATORS", mask_generators(mapping_.pack)},
              {"LAYER", op.dropout.layer},
              {"ENGINES", plan_.engines}})
        .connect_namesakes({"passes", "has_other_rate", "other_threshold", "other_gain"})
        .connect("seed", "held_seed")
        .connect("first_image", "held_first_image");
  }

 private:
  [[nodiscard]] std::int64_t pixel_words() const { return layer_.shape.channels / mapping_.pack; }

  // Returns its path.
  [[nodiscard]] std::string add_table(std::string_view kind, std::string text) const {
    std::string path =
        fmt::format("tables/{}_{}.mem", project_text::identifier(plan_.network, id_), kind);
    files_[path] = std::move(text);
    return path;
  }

  [[nodiscard]] Instance reading(std::string module) const {
    return Instance(std::move(module))
        .set({{"PACK", mapping_.pack},
              {"IN_BITS", input_.type.bits},
              {"IN_SIGNED", input_.type.is_signed},
              {"OUT_BITS", layer_.type.bits}})
        .connect_namesakes({"clk", "reset"});
  }

  // Its exact results have `more_fraction_bits` than its input.
  [[nodiscard]] Instance converting(std::string module, int more_fraction_bits) const {
    const FixedType& type = layer_.type;
    return reading(std::move(module))
        .set({{"OUT_SIGNED", type.is_signed},
              {"OUT_MAX", layer_.capped ? type.encode(6) : type.max_code()},
              {"SHIFT", input_.type.fraction_bits() + more_fraction_bits - type.fraction_bits()}});
  }

  [[nodiscard]] Instance joining(std::string module) const {
    const FixedType& second = plan_.network.source(layer_, 1).type;
    return converting(std::move(module), 0)
        .set({{"SECOND_BITS", second.bits},
              {"SECOND_SIGNED", second.is_signed},
              {"GAP", second.fraction_bits() - input_.type.fraction_bits()}});
  }

  [[nodiscard]] Instance with_sweep(Instance instance) const {
    const ReachLayout layout = reach_layout(plan_.network, layer_, mapping_, input_pack_);
    const auto table_for = [&](const std::vector<AxisReach>& reaches, const WindowAxis& axis,
                               int size, int taps) {
      Table table;
      for (int output = 0; const auto& [start, first, end, follows] : reaches) {
        table.add(start, layout.address_bits).add(first, layout.count_bits);
        table.add(end, layout.count_bits).add(follows ? 1 : 0, 1);
        for (int tap = 0; tap < taps; ++tap)
          table.add(axis.source(output, tap) >= 0 && axis.source(output, tap) < size ? 1 : 0, 1);
        table.end_row();
        ++output;
      }
      return table.text();
    };
    const auto [height, width, channels] = layer_.shape;
    return instance
        .set({{"FRAME_WORDS", input_.shape.size() / input_pack_},
              {"ADDRESS_BITS", layout.address_bits},
              {"COUNT_BITS", layout.count_bits},
              {"HEIGHT", height},
              {"WIDTH", width},
              {"ROWS", layout.rows},
              {"COLUMNS", layout.columns},
              {"BUFFER_IN_BLOCK_RAM", mapping_.buffer_in_block_ram},
              {"ROW_TABLE_IN_BLOCK_RAM", uses_block_ram(height, layout.entry_bits(layout.rows))},
              {"COLUMN_TABLE_IN_BLOCK_RAM",
               uses_block_ram(width, layout.entry_bits(layout.columns))}})
        .set_file(
            "ROW_TABLE",
            add_table("rows", table_for(row_reaches(plan_.network, layer_, input_pack_),
                                        layer_.window()->y, input_.shape.height, layout.rows)))
        .set_file("COLUMN_TABLE",
                  add_table("columns",
                            table_for(column_reaches(plan_.network, layer_, input_pack_),
                                      layer_.window()->x, input_.shape.width, layout.columns)));
  }

  [[nodiscard]] std::string taps_text(int tap_bits) const {
    const std::vector<std::uint64_t> taps = tap_table(plan_, id_);
    Table table;
    auto tap = taps.begin();
    for (const int steps : mapping_.word_steps) {
      for (int step = 1; step <= steps; ++step) {
        for (std::size_t lane = 0; lane < mapping_.lanes.size(); ++lane)
          table.add(static_cast<std::int64_t>(*tap++), tap_bits);
        table.add(step == steps ? 1 : 0, 1).end_row();
      }
    }
    return table.text();
  }

  const Plan& plan_;
  int id_;
  ProjectFiles& files_;
  const fixed::Layer& layer_;
  const Mapping& mapping_;
  const fixed::Layer& input_;
  int input_pack_;
};

}  // namespace

Instance layer_instance(const Plan& plan, int id, ProjectFiles& files) {
  return std::visit(LayerPrinter(plan, id, files), plan.network.layers[id].op);
}

}  // namespace bnnopt::verilog
