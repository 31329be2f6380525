// Times the emulator against the generated C++ on equal threads, and scores it against the float
// model, on a whole test set.
#include <fmt/format.h>

#include <algorithm>
#include <bnnopt/base/temporary_folder.hpp>
#include <bnnopt/base/threads.hpp>
#include <bnnopt/flow/deploy.hpp>
#include <bnnopt/flow/load.hpp>
#include <bnnopt/hardware/emitter.hpp>
#include <bnnopt/ir/model_file.hpp>
#include <bnnopt/learn/metrics.hpp>
#include <bnnopt/learn/predictor.hpp>
#include <bnnopt/plugin/loader.hpp>
#include <chrono>
#include <cstdio>
#include <string>

using namespace bnnopt;

namespace {

void print_scores(std::string_view label, const Tensor& probabilities, const Dataset& data) {
  fmt::print("{:<30}accuracy {:.2f}%  ECE {:.2f}%\n", label,
             100 * accuracy(probabilities, data.labels()),
             100 * expected_calibration_error(probabilities, data.labels()));
}

bool run(const std::string& model_file, const std::string& source, int simulated, int threads) {
  Registry registry;
  load_plugins(registry);
  const Model model = load_model(model_file);
  const Data data = load_data(registry, source);
  const Images images = preprocessed(data.test, model.preprocessing);
  const RunOptions options{.threads = resolve_threads(threads)};

  const TemporaryFolder folder;
  const auto export_with = [&](const Dataset& calibration) {
    return export_project(registry, model, calibration, folder.path(), {.emitter = "hls"}).plan;
  };
  const fixed::Network uncalibrated = export_with({}).network;
  const fixed::Network network = export_with(data.train).network;

  const auto start = std::chrono::steady_clock::now();
  const Results emulated = emulate(network, images, options);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  const Images first{images.shape, std::min(simulated, images.count), images.read};
  const Simulation simulation =
      registry.emitters.get("hls")->simulate(folder.path(), network, first, options, {});
  int mismatches = 0;
  for (int image = 0; image < first.count; ++image) {
    if (!std::ranges::equal(simulation.results.of(image), emulated.of(image))) ++mismatches;
  }

  Predictor predictor(registry.evaluators.get(), model, {.execution = {.threads = threads}});
  print_scores("float", predictor.probabilities(images), data.test);
  print_scores("16 bits", emulated.probabilities(), data.test);
  print_scores("16 bits, ranges without data",
               emulate(uncalibrated, images, options).probabilities(), data.test);
  const double emulator_rate = images.count / elapsed.count();
  const double simulator_rate = first.count / simulation.seconds;
  fmt::print("emulator       {:8.1f} images/s on {} images\n", emulator_rate, images.count);
  fmt::print("generated C++  {:8.1f} images/s on {} images, {} of which differ\n", simulator_rate,
             first.count, mismatches);
  fmt::print("ratio          {:8.1f} at {} samples on {} thread(s)\n",
             emulator_rate / simulator_rate, options.samples, options.threads);
  return mismatches == 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc < 3 || argc > 5)
      throw Error("usage: bench_emulator MODEL.bnn DATA [SIMULATED_IMAGES=200] [THREADS=all]");
    const int simulated = argc > 3 ? std::stoi(argv[3]) : 200;
    return run(argv[1], argv[2], simulated, argc > 4 ? std::stoi(argv[4]) : 0) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
