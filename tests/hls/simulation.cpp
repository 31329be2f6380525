#include <cstdio>
#include <cstdlib>

#include "bnnopt/base/files.hpp"
#include "bnnopt/base/process.hpp"
#include "bnnopt/flow/deploy.hpp"
#include "bnnopt/hardware/emitter.hpp"
#include "bnnopt/networks/networks.hpp"
#include "bnnopt/passes/bayesianize.hpp"
#include "bnnopt/passes/prune.hpp"
#include "bnnopt/plugins/hls.hpp"
#include "hardware/fixtures.hpp"
#include "support/refusal.hpp"
#include "support/scratch_folder.hpp"

using namespace bnnopt;
using namespace bnnopt::test;

namespace {

struct Hls {
  Registry registry;
  ScratchFolder scratch;
  std::filesystem::path folder = scratch / "a project's $folder";

  Hls() {
    if (!find_ap_types()) {
      std::puts("Skipped: AMD's ap_fixed.h is missing. Run ./bootstrap build, or set XILINX_HLS.");
      std::exit(77);
    }
    register_hls(registry);
  }

  [[nodiscard]] Results simulate(const Plan& plan, const Images& images,
                                 const RunOptions& run) const {
    const Emitter& emitter = *registry.emitters.get();
    for (const auto& [name, text] : emitter.emit(plan, estimate(plan), {}))
      write_file(folder / name, text);
    return emitter.simulate(folder, plan.network, images, run, {}).results;
  }

  void check_equal(const Plan& plan, const Images& images, const RunOptions& run) const {
    const Results expected = emulate(plan.network, images, run);
    REQUIRE(is_informative(expected));
    CHECK(simulate(plan, images, run).words == expected.words);
  }
};

// Every fourth image is far outside the calibrated ranges, so that values saturate.
Images with_extremes(const Images& images) {
  return {images.shape, images.count, [images](int index, std::span<float> values) {
            images.read(index, values);
            for (float& value : values) value *= index % 4 == 3 ? 1000 : 1;
          }};
}

// Every kernel, with a residual, two cached values, a deterministic exit and odd windows.
Model every_op() {
  GraphBuilder net({9, 8, 3});
  const Window odd{{3, 1, 2, 3, 1}, {2, 1, 1, 0, 2}};
  const NodeId stem = net.activation(net.conv(0, 6, odd), {Function::relu6});
  const NodeId early = net.dense(net.flatten(net.max_pool(stem, 4)), 5);
  NodeId value = net.conv(net.dropout(stem, 0.2), 6, Window::same(3), {.groups = 3});
  value =
      net.relu(net.add(net.batch_norm(net.activation(value, {Function::leaky_relu, 0.1})), stem));
  value = net.pool(value, {Reduction::average, Window::same(3, 2)});
  value = net.concat({net.activation(value, {Function::tanh}), value, net.conv(value, 3, {})});
  value =
      net.dropout(net.pool(value, {Reduction::max, Window::same(2, 3)}), 0.3, MaskUnit::element);
  value = net.activation(net.dense(net.flatten(net.relu(value)), 7), {Function::sigmoid});
  return with_random_tensors(net.finish({early, net.dense(value, 5)}), 2);
}

}  // namespace

TEST_CASE_METHOD(Hls, "every kernel equals the emulator, whatever the layers are called") {
  Model model = every_op();
  const std::array<std::string, 7> names{"int",       "a/b.c", "a_b_c", "*/ \n#error \\",
                                         "[exit] $x", "层",    ""};
  for (std::size_t i = 0; i < names.size(); ++i) model.graph.nodes[1 + 2 * i].name = names[i];
  Plan plan = make_plan(quantized(model), {.engines = 3});
  // The first pool gets a line buffer that is larger than the usual stack.
  const auto is_pool = [](const fixed::Layer& layer) { return layer.as<fixed::Pooling>(); };
  const auto& layers = plan.network.layers;
  plan.mappings[std::ranges::find_if(layers, is_pool) - layers.begin()].buffer_words = 1 << 23;
  // Seven passes leave two engines of the last round unwanted.
  check_equal(plan, with_extremes(random_images(model.graph.input_shape(), 24)),
              {.samples = 13, .sampling = {0xFEDCBA98, 0xFFFFFFF0}});
}

TEST_CASE_METHOD(Hls, "the hardware drops units at the stated rate, independently in each engine") {
  const MaskWitness witness;
  const Plan plan = make_plan(witness.network, {.engines = 2, .samples = 2});
  MaskWitness::check(simulate(plan, witness.images, MaskWitness::run));
}

TEST_CASE_METHOD(Hls,
                 "a folded 8-bit lenet5 passes its test bench with slow streams, and can fail it") {
  const Model model = bayesianize(prune(with_random_tensors(lenet5(), 1), {0.9, Pruning::uniform}),
                                  {.bayes_layers = 3});
  export_project(registry, model, {}, folder, {.quantize = {8, 8}, .plan = {.max_dsp = 60}});
  const std::string headers = find_ap_types().value_or("");
  const auto log = scratch / "log";
  // The constructors of AMD's types read what they have not set.
  const int status =
      Process({"sh", "-c", R"(${CXX:-c++} "$@")", "sh", "-std=c++14", "-O1", "-Wall", "-Wextra",
               "-Wno-unknown-pragmas", "-Wno-uninitialized", "-Werror", "-DBNN_SLOW_STREAMS",
               "-Isim", "-isystem", headers, "accelerator.cpp", "testbench.cpp", "-o", "testbench"},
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
  GraphBuilder net(data.shape());
  Model model = with_random_tensors(
      net.finish({net.dense(net.dropout(net.flatten(net.max_pool(0, 7)), 0.1), 4)}), 1);
  model.preprocessing = measure_channels(data);
  export_project(registry, model, data, folder);
  const auto edit = [&](const char* name, std::string_view from, std::string_view to) {
    std::string text = read_file(folder / name);
    write_file(folder / name, text.replace(text.find(from), from.size(), to));
  };
  edit("weights.h", "{{", "{{9000 + 0 * ");
  CHECK(verify_project(registry, folder, data).mismatches > 0);
  edit("testbench.cpp", "image < images", "image < images - 1");
  CHECK_REFUSED(verify_project(registry, folder, data), "result words in place of");
}

TEST_CASE_METHOD(Hls, "the synthesized code uses nothing that Vitis refuses") {
  Plan plan = make_plan(quantized(every_op()));
  for (const auto& [name, text] : registry.emitters.get()->emit(plan, estimate(plan), {})) {
    if (name.starts_with("sim/") || !(name.ends_with(".h") || name == "accelerator.cpp")) continue;
    for (const char* banned :
         {"float", "double", "new ", "malloc", "throw", "std::vector", "virtual", " % ",
          "DATA_PACK", "RESOURCE", "inter dependent = false"}) {
      CAPTURE(name, banned);
      CHECK(text.find(banned) == std::string::npos);
    }
  }
  plan.device.part = "x[exit]";
  CHECK_REFUSED(registry.emitters.get()->emit(plan, estimate(plan), {}), "not the name of a part");
}

// Takes minutes. Run it with: test_hls "[exhaustive]"
TEST_CASE_METHOD(Hls, "random graphs equal the emulator", "[.exhaustive]") {
  for (int seed = 0; seed < static_cast<int>(random_model_seeds); ++seed) {
    DYNAMIC_SECTION("seed " << seed) {
      const Model model = random_model(seed);
      const Plan plan = make_plan(quantized(model, {16 - seed % 5 * 3, 16 - seed % 3 * 5}),
                                  {.max_dsp = seed % 2 == 0 ? 100 : 1000, .engines = 1 + seed % 3});
      check_equal(plan, with_extremes(random_images(model.graph.input_shape(), 16)),
                  {.samples = 1 + seed % 11});
    }
  }
}
