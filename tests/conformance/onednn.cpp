// What is particular to the oneDNN backend.

#include <fcntl.h>
#include <unistd.h>
#include <oneapi/dnnl/dnnl.hpp>

#include <cstdio>
#include <fstream>
#include <functional>
#include <sstream>

#include "bnnopt/base/files.hpp"
#include "bnnopt/networks/networks.hpp"
#include "bnnopt/passes/scale.hpp"
#include "conformance/suite.hpp"
#include "support/catch.hpp"
#include "support/scratch_folder.hpp"

namespace bnnopt::test {

namespace {

// oneDNN's log of the primitives that `work` creates and runs.
std::string log_of(const std::function<void()>& work) {
  const ScratchFolder folder;
  const int terminal = dup(STDOUT_FILENO);
  const int log = creat((folder / "log").c_str(), 0600);
  const auto send_output = [](int file, int verbosity) {
    std::fflush(stdout);
    dup2(file, STDOUT_FILENO);
    close(file);
    dnnl::set_verbose(verbosity);
  };
  send_output(log, 2);
  try {
    work();
  } catch (...) {
    send_output(terminal, 0);
    throw;
  }
  send_output(terminal, 0);
  return read_file(folder / "log");
}

// Taking one from the cache counts too.
bool creates_primitives(const std::function<void()>& work) {
  return log_of(work).find(",create:") != std::string::npos;
}

double resident_megabytes() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * getpagesize() / 1e6;
}

Graph graph_of_width(int width) {
  GraphBuilder net({8, 8, 3});
  const NodeId first = net.relu(net.conv(GraphBuilder::input(), width, Window::same(3)));
  const NodeId second = net.batch_norm(net.conv(net.dropout(first, 0.1), 24, Window::same(3)));
  return classifier_on(net, net.max_pool(second, 4)).graph;
}

}  // namespace

TEST_CASE("training steps create no primitive", "[trainer][onednn]") {
  const Graph graph = graph_of_width(24);
  const Images images = random_images(graph.input_shape(), 101);
  std::unique_ptr<Trainer> trainer;
  const auto step = [&] {
    run_step(*trainer, images);
    trainer->update(0.001);
  };
  CHECK(creates_primitives([&] {
    trainer = backends().trainers.get("onednn")(graph, {.batch_size = 101, .execution = {2}});
    step();
  }));
  CHECK_FALSE(creates_primitives(step));
  trainer->set_masks(choose_masks(trainer->graph(), {0.5}, trainer->saliency()));
  CHECK_FALSE(creates_primitives(step));
}

TEST_CASE("a step of lenet5 reorders no feature map", "[trainer][onednn]") {
  const double width = GENERATE(0.35, 1.0);
  const Graph graph = scale(lenet5(), {width}).graph;
  const auto trainer =
      backends().trainers.get("onednn")(graph, {.batch_size = 8, .execution = {1}});
  const std::string log =
      log_of([&] { run_step(*trainer, random_images(graph.input_shape(), 8)); });
  CHECK_THAT(log, ContainsSubstring(",convolution,"));
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (line.find(",reorder,") == std::string::npos) continue;
    CHECK_THAT(line, !ContainsSubstring("x28x28") && !ContainsSubstring("x14x14"));
  }
}

TEST_CASE("a second evaluation creates no primitive", "[evaluator][onednn]") {
  const Graph graph = graph_of_width(64);
  const Images images = random_images(graph.input_shape(), 101);
  const auto evaluator = backends().evaluators.get("onednn")(graph, {4, {1}});
  const Numbers first = evaluated_logits(*evaluator, images);
  Numbers second;
  CHECK_FALSE(creates_primitives([&] { second = evaluated_logits(*evaluator, images); }));
  CHECK(second == first);
}

TEST_CASE("a prepared evaluation creates no primitive", "[evaluator][onednn]") {
  const Graph graph = graph_of_width(64);
  const Images images = random_images(graph.input_shape(), GENERATE(1, 101));
  const auto evaluator = backends().evaluators.get("onednn")(graph, {4, {2}});
  CHECK(creates_primitives([&] { evaluator->prepare(images.count); }));
  CHECK_FALSE(creates_primitives([&] { static_cast<void>(evaluated_logits(*evaluator, images)); }));
}

TEST_CASE("memory stays bounded over 200 widths", "[trainer][evaluator][onednn]") {
  const Registry registry = backends();
  const Images images = random_images({8, 8, 3}, 2);
  const auto try_widths = [&](int first) {
    for (int width = first; width <= 200; width += 2) {
      const Graph graph = graph_of_width(width);
      run_step(*registry.trainers.get("onednn")(graph, {.batch_size = 2, .execution = {1}}),
               images);
      static_cast<void>(
          evaluated_logits(*registry.evaluators.get("onednn")(graph, {2, {1}}), images));
    }
    return resident_megabytes();
  };
  // The odd widths fill oneDNN's cache.
  const double full = try_widths(1);
  CAPTURE(full);
  CHECK(try_widths(2) - full < 50);
}

TEST_CASE("bf16 is chosen only where the CPU has it", "[trainer][onednn][precision]") {
  const auto bf16 = static_cast<unsigned>(dnnl::cpu_isa::avx512_core_bf16);
  const bool has_bf16 = (static_cast<unsigned>(dnnl::get_effective_cpu_isa()) & bf16) == bf16;
  const Graph graph = graph_of_width(32);
  const auto gradients_at = [&](Precision precision) {
    const auto trainer =
        backends().trainers.get("onednn")(graph, {.batch_size = 8, .execution = {1, precision}});
    CHECK_THAT(trainer->platform(), ContainsSubstring("oneDNN"));
    run_step(*trainer, random_images(graph.input_shape(), 8));
    return trainable_values(trainer->gradients());
  };
  const bool falls_back = gradients_at(Precision::automatic) == gradients_at(Precision::f32);
  CHECK(falls_back == !has_bf16);
  if (has_bf16) {
    CHECK(gradients_at(Precision::bf16) == gradients_at(Precision::automatic));
  } else {
    CHECK_THROWS_AS(gradients_at(Precision::bf16), Error);
  }
}

}  // namespace bnnopt::test
