// Trains ResNet-18 with four exits, with a progress callback, saves it and scores each exit.
//
//   example_resnet18 cifar-100 MODEL.bnn

#include <bnnopt/base/files.hpp>
#include <bnnopt/flow/load.hpp>
#include <bnnopt/flow/train.hpp>
#include <bnnopt/ir/model_file.hpp>
#include <bnnopt/plugins/datasets.hpp>
#include <bnnopt/plugins/onednn.hpp>
#include <iostream>

int main(int argc, char** argv) try {
  using namespace bnnopt;
  if (argc != 3) throw Error("usage: example_resnet18 DATA MODEL.bnn");
  require_writable(argv[2]);

  Registry registry;
  register_datasets(registry);
  register_onednn(registry);
  const Data data = load_data(registry, argv[1]);

  const TrainOptions options{.design = {.scale = 0.25, .dropout = 0.125, .exits = 4},
                             .recipe = {.epochs = 10}};
  const TrainSummary summary = train(registry, load_network("resnet18", data), make_splits(data),
                                     options, [](const Progress& progress) {
                                       std::cerr << '\r' << progress.stage << ' '
                                                 << static_cast<int>(100 * progress.fraction)
                                                 << "%    ";
                                       return true;
                                     });
  save_model(summary.model, argv[2]);

  const Metrics test = evaluate(registry, summary.model, test_set(data));
  std::cout << "\naccuracy " << test.accuracy << ", ECE " << test.ece << ", aPE " << test.ape
            << ", at a threshold of " << test.exit_policy.threshold << '\n';
  for (int number = 0; const ExitMetrics& exit : test.exits) {
    std::cout << "exit " << number++ << ": accuracy " << exit.accuracy << ", " << exit.flop_cached
              << " FLOP, answers " << exit.share << " of the images\n";
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
