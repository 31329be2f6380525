// Trains a narrow VGG-11, then shows what the number of Monte Carlo samples buys and costs.
//
//   example_vgg11 svhn

#include <bnnopt/flow/load.hpp>
#include <bnnopt/flow/train.hpp>
#include <bnnopt/plugins/datasets.hpp>
#include <bnnopt/plugins/onednn.hpp>
#include <iostream>

int main(int argc, char** argv) try {
  using namespace bnnopt;
  if (argc != 2) throw Error("usage: example_vgg11 DATA");

  Registry registry;
  register_datasets(registry);
  register_onednn(registry);
  const Data data = load_data(registry, argv[1]);
  const Splits splits = make_splits(data);

  const TrainOptions options{.design = {.scale = 0.25, .dropout = 0.2, .bayes_layers = 3},
                             .recipe = {.epochs = 5}};
  const Model model = train(registry, load_network("vgg11", data), splits, options).model;
  for (const int samples : {1, 3, 10, 30}) {
    const Metrics metrics = evaluate(registry, model, splits.validation, {.samples = samples});
    std::cout << "S = " << samples << ": accuracy " << metrics.accuracy << ", NLL " << metrics.nll
              << ", " << metrics.flop_cached << " FLOP\n";
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
