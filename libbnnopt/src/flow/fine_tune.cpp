#include "bnnopt/flow/fine_tune.hpp"

#include <utility>

#include "bnnopt/base/error.hpp"
#include "bnnopt/passes/fold.hpp"

namespace bnnopt {

namespace {

WeightTypes weight_types_for(const Graph& graph, const QuantizeOptions& quantize) {
  validate(quantize, graph);
  WeightTypes types(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Tensor* weights = graph[id].weights();
    if (weights == nullptr) continue;
    types[id] = weight_type_for(weights->values(), quantize.weight_bits_of(graph[id].name),
                                quantize.integer_bits);
  }
  return types;
}

}  // namespace

TrainSummary fine_tune(const Registry& registry, Model model, const Splits& splits,
                       const QuantizeOptions& quantize, TrainOptions options,
                       const ProgressCallback& progress) {
  if (!model.trained)
    throw Error("narrow weights need a trained model; train it without them first");
  if (options.design != Design{}) {
    throw Error("narrow weights are for a finished design; change the design in a run before this");
  }
  model = fold_temperature(fold_batch_norm(std::move(model)));
  const EvaluateOptions scoring = evaluate_options(options);
  validate(registry, model, splits.validation, scoring);
  FitOptions fitting{.recipe = options.recipe,
                     .soft_targets = std::move(options.soft_targets),
                     .cutoffs = options.cutoffs,
                     .checkpoint = options.checkpoint,
                     .weight_types = weight_types_for(model.graph, quantize),
                     .seed = options.seed,
                     .execution = options.execution};
  if (!fitting.recipe.learning_rate)
    fitting.recipe.learning_rate = peak_rate(options.recipe, model.imported) / 10;
  validate(model, splits.train, fitting);
  if (!fitting.soft_targets) {
    fitting.soft_targets = soft_targets(registry, model, splits.train, scoring, progress);
  }
  TrainSummary summary{fit(registry.trainers.get(options.trainer), std::move(model), splits.train,
                           fitting, progress)};
  summary.validation = evaluate(registry, summary.model, splits.validation, scoring, progress);
  return summary;
}

}  // namespace bnnopt
