#pragma once

#include "bnnopt/hardware/emitter.hpp"
#include "instance.hpp"

namespace bnnopt::verilog {

/// The module that computes a layer, with all that its engines share. Adds its tables to `files`.
[[nodiscard]] Instance layer_instance(const Plan& plan, int id, ProjectFiles& files);
/// Adds rtl/accelerator.v, and the tables that it reads.
void print_top(const Plan& plan, ProjectFiles& files);
/// Adds Vivado's script and constraint, the test bench's constants and the project's README.
void print_guide(const Plan& plan, const Estimate& estimate, ProjectFiles& files);

/// A table with one entry per row.
[[nodiscard]] std::string table_of(const auto& entries, int bits) {
  Table table;
  for (const auto entry : entries) table.add(entry, bits).end_row();
  return table.text();
}

}  // namespace bnnopt::verilog
