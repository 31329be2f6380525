// Holds the synthesized sources to the rules of docs/hls.md. The kernels assert the limits on sizes
// for themselves, and the simulations compile them as C++14 with warnings as errors.
#include <map>
#include <regex>
#include <set>
#include <sstream>

#include "bnnopt/flow/design.hpp"
#include "hls/fixtures.hpp"
#include "support/refusal.hpp"

using namespace bnnopt;
using namespace bnnopt::test;

namespace {

using Lines = std::vector<std::string>;
using Rules = std::set<std::string>;
const Rules none;

// Without comments, and without the rows of tables, which hold only whole numbers.
Lines code_of(const std::string& text) {
  Lines lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    line = line.substr(0, line.find("//"));
    if (const std::size_t start = line.find("/*"); start != std::string::npos)
      line.erase(start, line.find("*/") + 2 - start);
    if (line.find('}') == 0 || line.find_first_not_of(" {},-0123456789") != std::string::npos ||
        std::ranges::count(line, '{') != std::ranges::count(line, '}'))
      lines.push_back(line);
  }
  return lines;
}

Lines matches(const std::string& line, const std::regex& pattern) {
  return {std::sregex_token_iterator(line.begin(), line.end(), pattern, 1), {}};
}

// The rest of the block that line `first` lies in.
Lines block_from(const Lines& lines, std::size_t first) {
  Lines block;
  for (std::ptrdiff_t depth = 0; first < lines.size(); ++first) {
    depth += std::ranges::count(lines[first], '{') - std::ranges::count(lines[first], '}');
    if (depth < 0) break;
    block.push_back(lines[first]);
  }
  return block;
}

void check_words(const Lines& lines, Rules& broken) {
  static const std::vector<std::pair<std::string, std::regex>> banned{
      {"floating point", std::regex(R"(\b(float|double|half)\b|\d\.\d)")},
      {"heap", std::regex(R"(\b(new|delete|malloc|calloc|free)\b)")},
      {"exceptions", std::regex(R"(\b(throw|try|catch|virtual)\b)")},
      {"standard library",
       std::regex(R"(std::(?!u?int\d+_t)|#include <(?!ap_|hls_stream|cstdint))")},
      // Only a constant of the configuration, which the compiler divides.
      {"division", std::regex(R"(%|/=|^(?!#include).*/(?! C::(pack|input_pack|banks)\b))")},
      {"old pragma", std::regex(R"(DATA_PACK|RESOURCE|inter dependent = false)")},
      {"partitioned port", std::regex(R"((PARTITION|RESHAPE) variable = (image|result)\b)")},
      {"empty initializer", std::regex(R"(= ?\{\})")},
      {"stream in a struct", std::regex(R"(^\s+(hls::stream|Stream|Fifo)<.*> \w+;)")}};
  for (const std::string& line : lines) {
    for (const auto& [rule, pattern] : banned) {
      if (std::regex_search(line, pattern)) broken.insert(rule);
    }
  }
}

// Without declarations ahead of the definitions, only a function's own name can start a recursion.
void check_recursion(const Lines& lines, Rules& broken) {
  static const std::regex head(R"(^(?:inline |constexpr )?[\w:<>, ]+ (\w+)\()");
  for (std::size_t line = 0; line < lines.size(); ++line) {
    const Lines name = matches(lines[line], head);
    if (name.empty() || lines[line][0] == ' ') continue;
    while (!lines[line].ends_with('{') && !lines[line].ends_with(';')) ++line;
    if (lines[line].ends_with(';') && name[0] != "accelerator") broken.insert("recursion");
    const std::regex call("[^.:\\w]" + name[0] + "(<.*>)?\\(");
    for (const std::string& inner : block_from(lines, line + 1)) {
      if (std::regex_search(inner, call)) broken.insert("recursion");
    }
  }
}

void check_ports(const Lines& lines, Rules& broken) {
  static const std::regex partition(R"(PARTITION variable = (\w+) type = complete$)");
  static const std::regex access(R"((?:^|[^.\w])(\w+)\[)");
  std::set<std::string> registers;
  for (std::size_t line = 0; line < lines.size(); ++line) {
    for (const std::string& name : matches(lines[line], partition)) registers.insert(name);
    if (!lines[line].starts_with("#pragma HLS PIPELINE")) continue;
    std::map<std::string, int> accesses;
    for (const std::string& inner : block_from(lines, line)) {
      for (const std::string& name : matches(inner, partition)) registers.insert(name);
      for (const std::string& name : matches(inner, access)) ++accesses[name];
    }
    for (const auto& [name, count] : accesses) {
      if (count > 2 && !registers.contains(name)) broken.insert("ports of a RAM");
    }
  }
}

void check_dataflow(const Lines& lines, Rules& broken) {
  static const std::regex fifo(R"(^  bnn::Fifo<[\w:]+, \d+, \d+> (\w+);$)");
  static const std::regex call(R"(^  BNN_STAGE\(bnn::(\w+)<\w+>\([\w, ]+\)\);$)");
  static const std::regex argument(R"([( ](\w+)(?=[,)]))");
  const auto region = std::ranges::find(lines, "#pragma HLS DATAFLOW");
  if (region == lines.end()) broken.insert("dataflow");
  // For each FIFO, a 'w' for each writer and an 'r' for each reader, in their order.
  std::map<std::string, std::string> uses;
  for (const std::string& line : block_from(lines, region - lines.begin())) {
    if (const Lines name = matches(line, fifo); !name.empty()) {
      uses[name[0]];
    } else if (const Lines kernel = matches(line, call); !kernel.empty()) {
      Lines ends = matches(line, argument);
      std::erase_if(ends, [&](const std::string& end) { return !uses.contains(end); });
      const std::size_t inputs = kernel[0] == "fork"   ? 1
                                 : kernel[0] == "mean" ? ends.size()
                                                       : ends.size() - 1;
      for (std::size_t end = 0; end < ends.size(); ++end)
        uses[ends[end]] += end < inputs ? 'r' : 'w';
    } else if (!line.starts_with("#pragma HLS ") && line != "  BNN_END_OF_STAGES;") {
      broken.insert("dataflow");
    }
  }
  for (const auto& [name, order] : uses) {
    if (order != "wr") broken.insert("one writer, then one reader");
  }
}

Rules broken_by(const ProjectFiles& files) {
  Rules broken;
  for (const auto& [name, text] : files) {
    if (name.starts_with("sim/") || !(name.ends_with(".h") || name == "accelerator.cpp")) continue;
    const Lines lines = code_of(text);
    check_words(lines, broken);
    check_recursion(lines, broken);
    check_ports(lines, broken);
    if (name == "accelerator.cpp") check_dataflow(lines, broken);
  }
  return broken;
}

// Without the kernels, which are the same in every project.
ProjectFiles own_files(const Plan& plan) {
  ProjectFiles files = files_of(plan);
  std::erase_if(files, [](const auto& file) { return file.first.starts_with("kernels/"); });
  return files;
}

}  // namespace

TEST_CASE("generated code keeps the rules of synthesis") {
  CHECK(broken_by(files_of(make_plan(quantized(every_op())))) == none);
  for (Seed seed = 0; seed < random_model_seeds; seed += 4) {
    const Plan plan = make_plan(quantized(random_model(seed)), {.engines = 1 + seed % 3});
    CHECK(broken_by(own_files(plan)) == none);
  }
}

TEST_CASE("every built-in network becomes a project that keeps them") {
  for (const std::string_view name : network_names()) {
    CAPTURE(name);
    const Model model = initialize(before_training(make_network(name), {.scale = 0.05}), 1);
    const Graph graph = fold_batch_norm(model).graph;
    const std::vector<Format> formats = choose_formats(graph, std::vector<double>(graph.size(), 8));
    CHECK(broken_by(own_files(make_plan(quantize({graph}, formats), {.engines = 2}))) == none);
  }
}

TEST_CASE("each rule of synthesis is noticed when it is broken") {
  const ProjectFiles files = files_of(make_plan(quantized(skip_model())));
  const std::string in_loop = "sweep.count_load(samples);";
  const std::string in_region = "  BNN_END_OF_STAGES;";
  const std::vector<std::array<std::string, 4>> faults{
      {"floating point", "kernels/pool.h", in_loop, "inside *= 0.5;"},
      {"heap", "kernels/pool.h", in_loop, "auto* more = new int;"},
      {"exceptions", "kernels/pool.h", in_loop, "throw 1;"},
      {"standard library", "kernels/pool.h", in_loop, "std::vector<int> more;"},
      {"division", "kernels/pool.h", in_loop, "inside = samples / 3;"},
      {"division", "kernels/pool.h", in_loop, "inside = samples % 3;"},
      {"old pragma", "kernels/pool.h", "AGGREGATE", "DATA_PACK"},
      {"empty initializer", "kernels/pool.h", in_loop, "sum_t zero = {};"},
      {"stream in a struct", "kernels/pool.h", "struct Average {",
       "struct Average {\n  hls::stream<int> in;"},
      {"recursion", "kernels/pool.h", in_loop, "pool<C>(input, output, samples);"},
      {"ports of a RAM", "kernels/pool.h", in_loop, "loaded = buffer[0];"},
      {"partitioned port", "accelerator.cpp", in_region,
       "#pragma HLS ARRAY_PARTITION variable = image"},
      {"dataflow", "accelerator.cpp", in_region, "  if (samples == 0) return;"},
      {"one writer, then one reader", "accelerator.cpp", in_region,
       "  BNN_STAGE(bnn::receive<l0_input>(image, l0_input_out));"}};
  for (const auto& [rule, file, from, to] : faults)
    CHECK(broken_by({{file, edited(files.at(file), from, to)}}) == Rules{rule});
}

TEST_CASE("the name of a part cannot carry Tcl") {
  Plan plan = make_plan(quantized(skip_model()));
  plan.device.part = "x[exit]";
  CHECK_REFUSED(files_of(plan), "not the name of a part");
}
