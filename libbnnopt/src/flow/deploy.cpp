#include "bnnopt/flow/deploy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "bnnopt/base/files.hpp"
#include "bnnopt/flow/report.hpp"
#include "bnnopt/hardware/emitter.hpp"
#include "bnnopt/ir/verify.hpp"
#include "bnnopt/learn/fit.hpp"
#include "bnnopt/learn/metrics.hpp"
#include "bnnopt/passes/fold.hpp"
#include "flow/project_folder.hpp"

namespace bnnopt {

namespace {

constexpr int golden_images = 4;
constexpr const char* description_name = "design.json";

ProjectFiles reports_of(const Registry& registry, const std::string& description) {
  ProjectFiles files;
  for (const auto& [name, reporter] : registry.reporters.entries()) {
    if (auto text = reporter->render_accelerator(description))
      files[reporter->file_name()] = std::move(*text);
  }
  return files;
}

ProjectFiles with_reports(ProjectFiles files, const Registry& registry,
                          const ExportSummary& summary) {
  files.merge(reports_of(registry, files[description_name] = accelerator_json(summary)));
  return files;
}

VendorFlow flow_to_run(const Emitter& emitter, std::optional<VendorFlow> wanted) {
  const VendorFlow installed = emitter.installed_flow();
  if (!wanted) return std::min(installed, VendorFlow::synthesis);
  if (*wanted <= installed) return *wanted;
  throw Error(fmt::format(
      "vendor is '{}', but the project is not HLS, or the tools (Vitis, and Vivado after 'hls') "
      "are not on the PATH; source their settings64.sh, or use '{}'",
      name_of(*wanted), name_of(installed)));
}

// Passes progress on, and throws once it has stood still for too long.
ProgressCallback with_timeout(const ProgressCallback& progress, double seconds) {
  using Clock = std::chrono::steady_clock;
  return [=, last = Progress{}, since = Clock::now()](const Progress& now) mutable {
    if (now.stage != last.stage || now.fraction != last.fraction) since = Clock::now();
    last = now;
    if (std::chrono::duration<double>(Clock::now() - since).count() > seconds) {
      throw Error(fmt::format(
          "{} made no progress for {} s; raise timeout, or undo any edits to the project",
          now.stage, seconds));
    }
    return !progress || progress(now);
  };
}

}  // namespace

ExportSummary export_project(const Registry& registry, Model model, const Dataset& calibration,
                             const std::filesystem::path& folder, const ExportOptions& options,
                             const ProgressCallback& progress) {
  const auto& emitter = registry.emitters.get(options.emitter);
  verify(model);
  validate(options.plan, model.graph.exits());
  const VendorFlow flow = flow_to_run(*emitter, options.vendor);
  require_replaceable(folder);
  const Images images = calibration_images(model, calibration);

  const auto is_chosen = [&](const auto& entry) { return entry.second == emitter; };
  Manifest manifest{.emitter = std::ranges::find_if(registry.emitters.entries(), is_chosen)->first,
                    .samples = options.plan.samples,
                    .model = fold_temperature(fold_batch_norm(std::move(model)))};
  const Graph& graph = manifest.model.graph;
  validate(options.quantize, graph);
  ExportSummary summary;
  if (options.widths) {
    summary.widths = choose_widths(registry, manifest.model, calibration, options.quantize,
                                   options.plan, *options.widths, progress);
  }
  manifest.formats = summary.widths ? summary.widths->formats
                                    : choose_formats(graph, measure_ranges(graph, images, progress),
                                                     options.quantize);
  report(progress, {"planning", 0, {}});
  summary.plan = make_plan(quantize(manifest.model, manifest.formats), options.plan);
  summary.estimate = estimate(summary.plan);
  report(progress, {"planning", 1, {}});

  GoldenVectors golden{.images = {images.shape, std::min(golden_images, images.count), images.read},
                       .run = {.samples = manifest.samples, .sampling = {.seed = options.seed}}};
  golden.results = emulate(summary.plan.network, golden.images, golden.run);
  const ProjectFiles files = emitter->emit(summary.plan, summary.estimate, golden);
  write_project(folder, with_reports(files, registry, summary), manifest);
  if (flow == VendorFlow::none) return summary;

  try {
    summary.vendor = emitter->run_vendor(folder, flow, progress);
    write_project(folder, with_reports(files, registry, summary), manifest);
  } catch (const Error& error) {
    summary.vendor_failure = error.what();
    if (options.vendor) throw Error("the project is written, but " + summary.vendor_failure);
  }
  return summary;
}

Project load_project(const std::filesystem::path& folder) {
  Manifest manifest = read_manifest(folder);
  try {
    fixed::Network network = quantize(manifest.model, manifest.formats);
    return {manifest.emitter, std::move(manifest.model), std::move(network), manifest.samples};
  } catch (const Error& error) {
    throw Error(fmt::format("the export in '{}' is damaged: {}", folder.string(), error.what()));
  }
}

bool is_project(const std::filesystem::path& folder) { return has_manifest(folder); }

std::vector<std::filesystem::path> write_project_report(const Registry& registry,
                                                        const std::filesystem::path& folder) {
  static_cast<void>(registry.reporters.get());
  const std::string description = read_file(folder / description_name);
  ProjectFiles reports;
  try {
    reports = reports_of(registry, description);
  } catch (const Error& error) {
    throw Error(fmt::format("'{}' is damaged ({}); export to a new folder",
                            (folder / description_name).string(), error.what()));
  }
  std::vector<std::filesystem::path> paths;
  for (const auto& [name, text] : reports) write_file(paths.emplace_back(folder / name), text);
  return paths;
}

VerifySummary verify_project(const Registry& registry, const std::filesystem::path& folder,
                             const Dataset& data, const VerifyOptions& options,
                             const ProgressCallback& progress) {
  if (options.images < 1) throw Error(fmt::format("images is {}; use 1 or more", options.images));
  if (!(options.timeout_seconds > 0))
    throw Error(fmt::format("timeout is {}; give a number of seconds", options.timeout_seconds));
  const Project project = load_project(folder);
  const auto& emitter = registry.emitters.get(project.emitter);
  require_match(project.model, data);
  const Dataset chosen = data.first(options.images);
  const Images images = preprocessed(chosen, project.model.preprocessing);
  const RunOptions run = options.run_of(project);

  const Results expected = emulate(project.network, images, run, progress);
  std::optional<Netlist> mapped;
  if (options.map) {
    mapped = emitter->map(folder, with_timeout(progress, options.timeout_seconds));
    if (!mapped) {
      throw Error(fmt::format("no open tool can map the {} project in '{}'; export it to verilog",
                              project.emitter, folder.string()));
    }
  }
  const Simulation simulation = emitter->simulate(folder, project.network, images, run,
                                                  with_timeout(progress, options.timeout_seconds));
  if (simulation.results.words.size() != expected.words.size()) {
    throw Error(fmt::format(
        "the simulation of '{}' gave {} result words in place of {}; undo any edits to the "
        "project, or export it again",
        folder.string(), simulation.results.words.size(), expected.words.size()));
  }
  VerifySummary summary{
      .images = images.count,
      .accuracy = accuracy(simulation.results.probabilities(), chosen.labels()),
      .latency_cycles = simulation.latency_cycles,
      .interval_cycles = simulation.interval_cycles,
      .mapped = std::move(mapped),
      .saturation = count_saturation(project.network, images, run),
      .exit_shares = exit_shares(simulation.results.answering_exits(), project.network.exits())};
  for (int image = 0; image < images.count; ++image) {
    if (!std::ranges::equal(simulation.results.of(image), expected.of(image))) ++summary.mismatches;
  }
  return summary;
}

}  // namespace bnnopt
