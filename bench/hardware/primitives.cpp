// Holds the costs of our primitives against figures from public Vivado and Vitis HLS reports.
// docs/estimates.md describes the table that it reads.
#include "hardware/primitives.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bnnopt/base/error.hpp>
#include <bnnopt/base/files.hpp>
#include <boost/tokenizer.hpp>
#include <cmath>
#include <iostream>
#include <map>
#include <sstream>

using namespace bnnopt;

namespace {

struct Row {
  std::map<std::string, std::string> cells;

  [[nodiscard]] const std::string& text(const std::string& column) const {
    if (!cells.contains(column)) throw Error(fmt::format("a row has no column '{}'", column));
    return cells.at(column);
  }
  // The whole numbers in a cell such as "ap_fixed<16,6>" or "4x4x24 k2x2 s2".
  [[nodiscard]] std::vector<int> numbers(const std::string& column) const {
    std::string digits = text(column);
    std::ranges::replace_if(digits, [](char letter) { return letter < '0' || letter > '9'; }, ' ');
    std::istringstream stream(digits);
    return {std::istream_iterator<int>(stream), {}};
  }
  // The first of them, or 0 if the figure is not known.
  [[nodiscard]] int operator[](const std::string& column) const {
    const std::vector<int> all = numbers(column);
    return all.empty() ? 0 : all.front();
  }
};

std::vector<Row> read_rows(const std::string& path) {
  std::istringstream lines(read_file(path));
  std::vector<std::string> columns;
  std::vector<Row> rows;
  for (std::string line; std::getline(lines, line);) {
    const boost::tokenizer<boost::escaped_list_separator<char>> tokens(line);
    const std::vector<std::string> cells(tokens.begin(), tokens.end());
    if (columns.empty()) {
      columns = cells;
      continue;
    }
    Row& row = rows.emplace_back();
    for (std::size_t i = 0; i < std::min(cells.size(), columns.size()); ++i)
      row.cells[columns[i]] = cells[i];
  }
  return rows;
}

// Our figure and the report's, by what they measure.
using Pairs = std::map<std::string, std::vector<std::pair<double, double>>>;

void compare_weighted_layer(const Row& row, Pairs& pairs) {
  const int reuse = row["reuse_factor"];
  const int bits = row["weight_precision"];
  const int weights = row["n_weights"];
  if (reuse == 0 || bits == 0 || weights == 0 || row["input_precision"] == 0) return;
  const std::int64_t slices = primitive::dsp_multiplier(bits, row["input_precision"]).dsp;
  const int lanes = (weights + reuse - 1) / reuse;
  const bool has_table = row.text("strategy") == "resource";
  // Unlike ours, these designs leave it to the tool to put narrow multipliers into LUTs.
  if (std::max(bits, row["input_precision"]) > 10) {
    if (has_table) {
      pairs["DSP: multipliers that read a table"].emplace_back(slices * lanes, row["dsp"]);
    } else if (row.text("op") != "conv_1d") {  // It repeats its weights for each position.
      pairs["DSP: multipliers by constants"].emplace_back(
          slices * (weights - row["n_zeros"]) / reuse, row["dsp"]);
    }
  }
  if (!has_table) return;
  const std::int64_t blocks = primitive::rom(reuse, lanes * bits, true).bram18;
  if (row["bram18k"] > 0) pairs["BRAM18: tables of weights"].emplace_back(blocks, row["bram18k"]);
  if (row.text("op") == "dense") {
    pairs["Cycles: folded dense layers"].emplace_back(reuse + primitive::linear_depth,
                                                      row["latency_max"]);
  }
}

void compare_layer(const Row& row, Pairs& pairs) {
  compare_weighted_layer(row, pairs);
  const std::vector<int> shape = row.numbers("shape");
  if (row.text("op") == "pooling2d_cl") {
    pairs["Cycles: pools"].emplace_back(shape.at(0) * shape.at(1) + primitive::tile_pool_depth,
                                        row["latency_max"]);
  }
  if (row.text("op") == "relu" && row.text("io_type") == "io_parallel" &&
      row["input_precision"] > 0) {
    pairs["LUT: ReLU with its conversion"].emplace_back(
        shape.at(0) * primitive::conversion(row["input_precision"]).lut, row["lut"]);
  }
}

Pairs compare(const std::vector<Row>& rows) {
  Pairs pairs;
  std::map<std::string, Resources> fifos;
  for (const Row& row : rows) {
    if (row.text("row") == "layer") compare_layer(row, pairs);
    if (row.text("row") != "fifo") continue;
    // Our code names each FIFO's storage, so what counts is the cost of the storage that it has.
    const Storage storage = row["bram18k"] > 0 ? Storage::block_ram : Storage::shift_register;
    const Resources ours = primitive::fifo(row["fifo_depth"], row["fifo_bits"], storage);
    fifos[row.text("design")] += ours * row["fifo_count"];
    if (row["bram18k"] > 0) pairs["BRAM18: FIFOs"].emplace_back(ours.bram18, row["bram18k"]);
  }
  for (const Row& row : rows) {
    if (row.text("row") != "fifo_total" || !fifos.contains(row.text("design"))) continue;
    pairs["LUT: all FIFOs of a design"].emplace_back(fifos[row.text("design")].lut, row["lut"]);
    pairs["FF: all FIFOs of a design"].emplace_back(fifos[row.text("design")].ff, row["ff"]);
  }
  return pairs;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw Error("usage: bench_primitives REPORTS.csv");
  const Pairs all = compare(read_rows(argv[1]));
  fmt::print("| Cost | Cases | Exact | Median error | Least | Most |\n|---|--:|--:|--:|--:|--:|\n");
  for (const auto& [name, pairs] : all) {
    std::vector<double> errors;
    for (const auto& [ours, theirs] : pairs)
      errors.push_back(100 * (ours - theirs) / std::max(theirs, 1.0));
    std::ranges::sort(errors);
    const double median = (errors[(errors.size() - 1) / 2] + errors[errors.size() / 2]) / 2;
    fmt::print("| {} | {} | {} | {:+.0f}% | {:+.0f}% | {:+.0f}% |\n", name, errors.size(),
               std::ranges::count(errors, 0.0), median, errors.front(), errors.back());
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
