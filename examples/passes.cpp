// Applies the passes one at a time to VGG-19, and shows what each does to its cost.
//
//   example_passes

#include <bnnopt/analysis/cost.hpp>
#include <bnnopt/networks/networks.hpp>
#include <bnnopt/passes/add_exits.hpp>
#include <bnnopt/passes/bayesianize.hpp>
#include <bnnopt/passes/prune.hpp>
#include <bnnopt/passes/scale.hpp>
#include <iostream>

int main() try {
  using namespace bnnopt;
  Model model = vgg19();
  const auto show = [&](const char* step) {
    const Cost cost = cost_of(model.graph);
    std::cout << step << ": " << cost.nonzero_weights << " weights, " << cost.flop_cached
              << " FLOP\n";
  };
  show("as built");
  model = scale(std::move(model), {.width = 0.25, .depth = 0.75});
  show("scaled");
  model = add_exits(std::move(model), {.exits = 3});
  show("with exits");
  model = bayesianize(std::move(model), {.dropout_rate = 0.1, .bayes_layers = 3});
  show("Bayesian");
  model = prune(std::move(model), {.rate = 0.9});
  show("pruned");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
