#include "infer/evaluator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>

#include "bnnopt/base/error.hpp"
#include "bnnopt/base/threads.hpp"
#include "bnnopt/ir/verify.hpp"
#include "common/cpu.hpp"
#include "common/threads.hpp"
#include "infer/program.hpp"

namespace bnnopt::onednn {

namespace {

using infer::Program;

class MonteCarloEvaluator : public Evaluator {
 public:
  MonteCarloEvaluator(const Graph& graph, const EvaluatorOptions& options)
      : threads_(resolve_threads(options.execution.threads)),
        network_(graph, options.samples, options.execution.precision),
        programs_(threads_ + 1) {}

  void run(const Images& images, const Sampling& sampling, const LogitSink& sink) override {
    require_shape(network_.graph.input_shape(), images.shape);
    for_each_chunk(images.count, [&](Program& program, int first) {
      program.run(images, first, sampling, sink);
    });
  }

  void prepare(int images) override {
    for_each_chunk(images, [](Program& /*program*/, int /*first*/) {});
  }

  [[nodiscard]] std::vector<std::string> kernels() const override {
    infer::Workspace workspace;
    std::vector<std::string> lines;
    for (const auto& [id, name] : make_schedule(network_, network_.chunk.images, workspace).kernels)
      lines.push_back(fmt::format("{}: {}", network_.graph[id].name, name));
    return lines;
  }

 private:
  // By the number of images, which is a power of two so that few programs serve all batch sizes.
  using Programs = std::map<int, Program>;

  // Calls `visit(program, first image)` for each chunk, on the thread that is to run it.
  void for_each_chunk(int images, const auto& visit) {
    const auto visit_range = [&](Programs& programs, int threads, int first, int end) {
      for (int count = 0; first < end; first += count) {
        count = std::min(network_.chunk.images,
                         static_cast<int>(std::bit_floor(static_cast<unsigned>(end - first))));
        visit(programs.try_emplace(count, network_, count, threads).first->second, first);
      }
    };
    const int workers = std::min(threads_, images);
    // With so few images, threads do better by sharing each layer.
    if (2 * workers <= threads_ || threads_ == 1) {
      visit_range(programs_.back(), threads_, 0, images);
      return;
    }
    const auto start = [&](std::int64_t worker) {
      return static_cast<int>(worker * images / workers);
    };
    for_each_worker(workers, [&](int worker) {
      visit_range(programs_[worker], 1, start(worker), start(worker + 1));
    });
  }

  int threads_;
  infer::Network network_;
  // Each worker's, and last those that use all threads.
  std::vector<Programs> programs_;
};

}  // namespace

std::unique_ptr<Evaluator> make_evaluator(const Graph& graph, const EvaluatorOptions& options) {
  verify(graph);
  if (options.execution.precision == Precision::bf16 && !has_bf16()) {
    throw Error(fmt::format("precision is bf16, but this CPU lacks it ({}); use f32 or auto",
                            describe_cpu()));
  }
  return std::make_unique<MonteCarloEvaluator>(graph, options);
}

}  // namespace bnnopt::onednn
