// The whole job: searches for a Bayesian LeNet, then exports and verifies its accelerator.
//
//   example_lenet5 fashion-mnist FOLDER

#include <bnnopt/flow/deploy.hpp>
#include <bnnopt/flow/explore.hpp>
#include <bnnopt/flow/load.hpp>
#include <bnnopt/ir/model_file.hpp>
#include <bnnopt/plugins/datasets.hpp>
#include <bnnopt/plugins/gp.hpp>
#include <bnnopt/plugins/hls.hpp>
#include <bnnopt/plugins/onednn.hpp>
#include <iostream>

int main(int argc, char** argv) try {
  using namespace bnnopt;
  if (argc != 3) throw Error("usage: example_lenet5 DATA FOLDER");
  const std::filesystem::path folder = argv[2];

  Registry registry;
  register_datasets(registry);
  register_onednn(registry);
  register_gp(registry);
  register_hls(registry);
  const Data data = load_data(registry, argv[1]);

  const ExploreSummary study =
      explore(registry, load_network("lenet5", data), make_splits(data),
              {.folder = folder / "study", .goal = {.strategy = Strategy::s1}, .minutes = 1});
  if (!study.best) throw Error("no design is feasible; give the search more minutes");
  for (const DesignResult& result : study.front) {
    std::cout << "trial " << result.number << ": accuracy " << result.validation.accuracy << " at "
              << result.validation.flop_cached << " FLOP\n";
  }

  const ExportSummary project =
      export_project(registry, load_model(study.best->model), data.train, folder / "hls",
                     {.emitter = "hls", .plan = {.max_dsp = 200}});
  const VerifySummary check = verify_project(registry, folder / "hls", data.test, {.images = 20});
  std::cout << "estimated latency: " << project.estimate.latency_cycles << " cycles\n"
            << "mismatches in C simulation: " << check.mismatches << '\n';
  return check.mismatches == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
