#include "bnnopt/flow/deploy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "bnnopt/hardware/emitter.hpp"
#include "bnnopt/ir/verify.hpp"
#include "bnnopt/learn/fit.hpp"
#include "bnnopt/learn/metrics.hpp"
#include "bnnopt/passes/fold.hpp"
#include "flow/project_folder.hpp"

namespace bnnopt {

namespace {

constexpr int calibration_images = 256;
constexpr int golden_images = 4;

Images calibration_for(const Model& model, const Dataset& data) {
  if (data.empty()) return probe_images(model.graph.input_shape());
  require_match(model, data);
  // Spread over the data, which may be sorted by class.
  std::vector<int> chosen(std::min(calibration_images, data.size()));
  for (std::size_t i = 0; i < chosen.size(); ++i)
    chosen[i] = static_cast<int>(i * data.size() / chosen.size());
  return preprocessed(data.subset(chosen), model.preprocessing);
}

}  // namespace

ExportSummary export_project(const Registry& registry, Model model, const Dataset& calibration,
                             const std::filesystem::path& folder, const ExportOptions& options,
                             const ProgressCallback& progress) {
  const auto& emitter = registry.emitters.get(options.emitter);
  verify(model);
  validate(options.plan, model.graph.exits());
  require_replaceable(folder);
  const Images images = calibration_for(model, calibration);

  const auto is_chosen = [&](const auto& entry) { return entry.second == emitter; };
  Manifest manifest{.emitter = std::ranges::find_if(registry.emitters.entries(), is_chosen)->first,
                    .samples = options.plan.samples,
                    .model = fold_temperature(fold_batch_norm(std::move(model)))};
  manifest.formats = choose_formats(manifest.model.graph, images, options.quantize, progress);
  report(progress, {"planning", 0, {}});
  ExportSummary summary{make_plan(quantize(manifest.model.graph, manifest.formats), options.plan)};
  summary.estimate = estimate(summary.plan);
  report(progress, {"planning", 1, {}});

  GoldenVectors golden{.images = {images.shape, std::min(golden_images, images.count), images.read},
                       .run = {.samples = manifest.samples, .sampling = {.seed = options.seed}}};
  golden.results = emulate(summary.plan.network, golden.images, golden.run);
  write_project(folder, emitter->emit(summary.plan, summary.estimate, golden), manifest);
  return summary;
}

Project load_project(const std::filesystem::path& folder) {
  Manifest manifest = read_manifest(folder);
  try {
    fixed::Network network = quantize(manifest.model.graph, manifest.formats);
    return {manifest.emitter, std::move(manifest.model), std::move(network), manifest.samples};
  } catch (const Error& error) {
    throw Error(fmt::format("the export in '{}' is damaged: {}", folder.string(), error.what()));
  }
}

VerifySummary verify_project(const Registry& registry, const std::filesystem::path& folder,
                             const Dataset& data, const VerifyOptions& options,
                             const ProgressCallback& progress) {
  if (options.images < 1) throw Error(fmt::format("images is {}; use 1 or more", options.images));
  const Project project = load_project(folder);
  const auto& emitter = registry.emitters.get(project.emitter);
  require_match(project.model, data);
  const Dataset chosen = data.first(options.images);
  const Images images = preprocessed(chosen, project.model.preprocessing);
  const RunOptions run{.samples = options.samples.value_or(project.samples),
                       .sampling = {.seed = options.seed},
                       .threads = options.threads};

  const Results expected = emulate(project.network, images, run, progress);
  const Simulation simulation = emitter->simulate(folder, project.network, images, run, progress);
  if (simulation.results.words.size() != expected.words.size()) {
    throw Error(fmt::format(
        "the simulation of '{}' gave {} result words in place of {}; undo any edits to the "
        "project, or export it again",
        folder.string(), simulation.results.words.size(), expected.words.size()));
  }
  VerifySummary summary{.images = images.count,
                        .accuracy = accuracy(simulation.results.probabilities(), chosen.labels()),
                        .latency_cycles = simulation.latency_cycles};
  for (int image = 0; image < images.count; ++image) {
    if (!std::ranges::equal(simulation.results.of(image), expected.of(image))) ++summary.mismatches;
  }
  return summary;
}

}  // namespace bnnopt
