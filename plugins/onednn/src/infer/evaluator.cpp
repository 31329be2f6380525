#include "infer/evaluator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "bnnopt/base/error.hpp"
#include "bnnopt/base/threads.hpp"
#include "bnnopt/ir/verify.hpp"
#include "common/cpu.hpp"
#include "common/threads.hpp"
#include "infer/relay.hpp"

namespace bnnopt::onednn {

namespace {

using infer::Relay;

class MonteCarloEvaluator : public Evaluator {
 public:
  MonteCarloEvaluator(const Graph& graph, const EvaluatorOptions& options)
      : threads_(resolve_threads(options.execution.threads)),
        network_(graph, options.samples, options.execution.precision) {
    for (int worker = 0; worker < threads_; ++worker) relays_.emplace_back(network_, 1);
    relays_.emplace_back(network_, threads_);
  }

  void run(const Images& images, const Sampling& sampling, const LogitSink& sink) override {
    require_shape(network_.graph.input_shape(), images.shape);
    for_each_share(images.count, [&](Relay& relay, int first, int end) {
      relay.run(images, first, end, sampling, sink);
    });
  }

  void prepare(int images) override {
    for_each_share(images, [](Relay& relay, int first, int end) { relay.prepare(end - first); });
  }

  [[nodiscard]] std::vector<std::string> kernels() const override {
    infer::Workspace workspace;
    std::vector<std::string> lines;
    for (const auto& [id, name] : make_schedule(network_, network_.chunk.images, workspace).kernels)
      lines.push_back(fmt::format("{}: {}", network_.graph[id].name, name));
    return lines;
  }

 private:
  // Calls `visit(relay, first image, end)` for each thread's share, on that thread.
  void for_each_share(int images, const auto& visit) {
    const int workers = std::min(threads_, images);
    // With so few images, threads do better by sharing each layer.
    if (2 * workers <= threads_ || threads_ == 1) {
      visit(relays_.back(), 0, images);
      return;
    }
    const auto start = [&](std::int64_t worker) {
      return static_cast<int>(worker * images / workers);
    };
    for_each_worker(workers,
                    [&](int worker) { visit(relays_[worker], start(worker), start(worker + 1)); });
  }

  int threads_;
  infer::Network network_;
  // Each worker's, and last one that uses all threads.
  std::deque<Relay> relays_;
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
