#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>

#include "bnnopt/base/files.hpp"
#include "bnnopt/base/process.hpp"
#include "bnnopt/flow/design.hpp"
#include "hls/fixtures.hpp"
#include "support/refusal.hpp"
#include "support/scratch_folder.hpp"

using namespace bnnopt;
using namespace bnnopt::test;

namespace {

struct Hls {
  Registry registry;
  ScratchFolder scratch;
  std::filesystem::path folder = scratch / "a project's $folder";
  // Every project must compile without warnings. The constructors of AMD's types read what they
  // have not set.
  Variable compiler{"CXX",
                    fmt::format("{} -O0 -Wall -Wextra -Wpedantic -Wshadow -Wno-unknown-pragmas "
                                "-Wno-uninitialized -Werror",
                                std::getenv("CXX") == nullptr ? "c++" : std::getenv("CXX"))};

  Hls() {
    if (!find_ap_types()) {
      std::puts("Skipped: AMD's ap_fixed.h is missing. Run ./bootstrap build, or set XILINX_HLS.");
      std::exit(77);
    }
    register_hls(registry);
  }

  [[nodiscard]] Results simulate(const Plan& plan, const Images& images,
                                 const RunOptions& run) const {
    for (const auto& [name, text] : files_of(plan)) write_file(folder / name, text);
    return registry.emitters.get()->simulate(folder, plan.network, images, run, {}).results;
  }

  void edit(const char* name, std::string_view from, std::string_view to) const {
    write_file(folder / name, edited(read_file(folder / name), from, to));
  }

  void check_equal(const Plan& plan, const Images& images, const RunOptions& run) const {
    const Results expected = emulate(plan.network, images, run);
    REQUIRE(is_informative(expected));
    CHECK(simulate(plan, images, run).words == expected.words);
  }

  void check_random_graph(int seed) const {
    CAPTURE(seed);
    const RandomDesign design(seed);
    check_equal(design.plan, design.images, design.run);
  }
};

}  // namespace

TEST_CASE_METHOD(Hls, "every kernel equals the emulator, whatever the layers are called") {
  Model model = every_op();
  const std::array<std::string, 7> names{"int",       "a/b.c", "a_b_c", "*/ \n#error \\",
                                         "[exit] $x", "层",    ""};
  for (std::size_t i = 0; i < names.size(); ++i) model.graph.nodes[1 + 2 * i].name = names[i];
  const Plan plan = make_plan(quantized(model), {.engines = 3});
  // Seven passes leave two engines of the last round unwanted.
  check_equal(plan, with_extremes(random_images(model.graph.input_shape(), 24)),
              {.samples = 13, .sampling = {0xFEDCBA98, 0xFFFFFFF0}, .dropout = 0.37});
}

TEST_CASE_METHOD(Hls,
                 "the hardware names the exit that answers, at the model's threshold or another") {
  const Dataset data = stripes(24, 1, {8, 8, 1});
  GraphBuilder net(data.shape());
  NodeId value = GraphBuilder::input();
  for (int stage = 0; stage < 2; ++stage)
    value = net.max_pool(net.relu(net.conv(value, 3, Window::same(3))), 2);
  Model model =
      before_training(net.finish({net.dense(net.flatten(value), 4)}), {.dropout = 0.2, .exits = 3});
  model = with_random_tensors(std::move(model), 1);
  model.preprocessing = measure_channels(data);
  const ExportOptions options{.plan = {.engines = 2, .samples = 9}};
  export_project(registry, model, data, folder, options);
  const double threshold = dividing_threshold(
      load_project(folder).network, preprocessed(data, model.preprocessing), {.samples = 9});

  const bool at_run_time = GENERATE(false, true);
  if (!at_run_time) {
    model.exit_policy = {threshold, ExitRule::alone};
    export_project(registry, model, data, folder, options);
  }
  const VerifySummary summary =
      verify_project(registry, folder, data,
                     {.exit_threshold = at_run_time ? std::optional(threshold) : std::nullopt});
  CHECK(summary.mismatches == 0);
  CHECK(summary.exit_shares.at(0) == 0.5);
  CHECK_REFUSED(verify_project(registry, folder, data, {.exit_threshold = 2}),
                "exit-threshold is 2");
}

TEST_CASE_METHOD(Hls, "the hardware drops units at the stated rate, independently in each engine") {
  const MaskWitness witness;
  const Plan plan = make_plan(witness.network, {.engines = 2, .samples = 2});
  MaskWitness::check(simulate(plan, witness.images, MaskWitness::run));
}

TEST_CASE_METHOD(Hls,
                 "a folded 8-bit lenet5 passes its test bench as Vitis runs it, and can fail it") {
  const ExportSummary summary =
      export_project(registry, random_lenet(0.9, 3), {}, folder,
                     {.quantize = {8, 8}, .plan = {.max_dsp = 20, .max_lut = 20000}});
  REQUIRE(std::ranges::max(summary.plan.mappings, {}, &Mapping::lut_lanes).lut_lanes > 0);
  // Vitis's own streams have no bounds, and its stages run one after another on the usual stack.
  write_file(folder / "sim/hls_stream.h", R"(#pragma once
#include <queue>
namespace hls {
template <class T, int Depth = 0> struct stream : stream<T, 0> {};
template <class T> struct stream<T, 0> : std::queue<T> {
  void write(const T& word) { this->push(word); }
  T read() { const T word = this->front(); this->pop(); return word; }
  bool read_nb(T& word) { word = read(); return true; }
};
}
)");
  edit("config.h", "buffer_words = ", "buffer_words = 32768 * ");
  const std::string headers = find_ap_types().value_or("");
  const auto log = scratch / "log";
  const int status =
      Process({"sh", "-c", R"($CXX "$@")", "sh", "-std=c++14", "-O2", "-Isim", "-isystem", headers,
               "accelerator.cpp", "testbench.cpp", "-o", "testbench"},
              folder, log)
          .wait();
  INFO(read_file(log));
  REQUIRE(status == 0);
  CHECK(Process({folder / "testbench"}, folder, log).wait() == 0);
  CHECK(read_file(log) == "0 of 4 images differ from the golden vectors\n");

  write_file(folder / "golden_output.txt", "1" + read_file(folder / "golden_output.txt"));
  CHECK(Process({folder / "testbench"}, folder, log).wait() == 1);
}

TEST_CASE_METHOD(Hls, "verify notices edits to the weights, and a test bench that stops early") {
  const Dataset data = stripes(6);
  export_project(registry, small_model(data), data, folder);
  edit("weights.h", "] = {\n    {", "] = {\n    {0x4000 ^ ");
  CHECK(verify_project(registry, folder, data).mismatches > 0);
  edit("testbench.cpp", "image < images", "image < images - 1");
  CHECK_REFUSED(verify_project(registry, folder, data), "result words in place of");
}

TEST_CASE_METHOD(Hls, "verify gives up on a tool that hangs") {
  const Dataset data = stripes(6);
  export_project(registry, small_model(data), data, folder);
  write_file(scratch / "compiler", "exec sleep 600\n");
  const Variable hanging("CXX", "sh " + (scratch / "compiler").string());
  CHECK_REFUSED(verify_project(registry, folder, data, {.timeout_seconds = 0.1}),
                "compiling made no progress for 0.1 s");
  CHECK_REFUSED(verify_project(registry, folder, data, {.timeout_seconds = 0}), "timeout is 0");
}

TEST_CASE_METHOD(Hls, "the generated code deadlocks with a FIFO that is too shallow") {
  const Plan plan = make_plan(quantized(skip_model()), {.max_dsp = 40});
  const Images images = random_images(plan.network.input().shape, 4);
  check_equal(plan, images, {.threads = 1});

  // The skip must hold two rows, less the few words that the stages on the way have in hand.
  const Stream& skip = *std::ranges::max_element(plan.streams, {}, &Stream::depth);
  const int too_few = 2 * 12 * 4 / skip.pack - 2;
  edit("accelerator.cpp", fmt::format(", {}> ", skip.depth), fmt::format(", {}> ", too_few));
  CHECK_THAT(refusal([&] {
               return registry.emitters.get()->simulate(folder, plan.network, images, {}, {});
             }),
             ContainsSubstring("the stages deadlock") &&
                 ContainsSubstring(fmt::format("a full FIFO of depth {}", too_few)));
}

TEST_CASE_METHOD(Hls, "random graphs equal the emulator") { check_random_graph(GENERATE(7, 14)); }

// These take minutes. Run them with: test_hls "[exhaustive]"
TEST_CASE_METHOD(Hls, "every number of engines gives the same bits", "[.exhaustive]") {
  const Plan plan = make_plan(quantized(random_lenet(0.95, 3)), {.max_dsp = 50, .engines = 1});
  check_equal(with_engines(plan, GENERATE(range(1, 11)), 10),
              random_images(plan.network.input().shape, 5), {.threads = 1});
}

TEST_CASE_METHOD(Hls, "all random graphs equal the emulator", "[.exhaustive]") {
  check_random_graph(GENERATE(range(0, static_cast<int>(random_model_seeds))));
}
