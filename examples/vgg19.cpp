// Trains VGG-19 with an exit after each pool, then shows what each threshold saves and costs.
//
//   example_vgg19 cifar-100

#include <bnnopt/flow/load.hpp>
#include <bnnopt/flow/train.hpp>
#include <bnnopt/plugins/datasets.hpp>
#include <bnnopt/plugins/onednn.hpp>
#include <iostream>

int main(int argc, char** argv) try {
  using namespace bnnopt;
  if (argc != 2) throw Error("usage: example_vgg19 DATA");

  Registry registry;
  register_datasets(registry);
  register_onednn(registry);
  const Data data = load_data(registry, argv[1]);
  const Splits splits = make_splits(data);

  const TrainOptions options{.design = {.scale = 0.25, .dropout = 0.125, .exits = 5},
                             .recipe = {.epochs = 10}};
  const Model model = train(registry, load_network("vgg19", data), splits, options).model;
  for (const double threshold : {0.5, 0.8, 0.95, 1.0}) {
    const Metrics metrics =
        evaluate(registry, with_exit_policy(model, threshold), splits.validation);
    std::cout << "threshold " << threshold << ": accuracy " << metrics.accuracy << ", ECE "
              << metrics.ece << ", " << metrics.flop_cached << " FLOP\n";
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
