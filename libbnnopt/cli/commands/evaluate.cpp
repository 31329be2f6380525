#include "bnnopt/flow/evaluate.hpp"

#include "command.hpp"
#include "input_options.hpp"
#include "json.hpp"
#include "shared_options.hpp"
#include "text.hpp"

namespace bnnopt::cli {

namespace {

class Evaluate : public Command {
 public:
  Syntax syntax() override {
    return {{"evaluate", "Score a model on the test split", "lenet5.bnn --data fashion-mnist"},
            {{"Input", {model_argument(model_), required(data_option(data_)), ood_option(ood_)}},
             {"Scoring",
              {samples_option(options_.samples), ece_bins_option(options_.ece_bins),
               seed_option(options_.seed)}},
             exit_policy_options(exit_threshold_, exit_rule_),
             inputs_.group(),
             backend_options(options_.execution, options_.evaluator)}};
  }

  ExitCode run(Context& context) override {
    Inputs inputs = inputs_.load(context, model_, data_, options_.execution.threads);
    const Model model = with_exit_policy(std::move(inputs.model), exit_threshold_, exit_rule_);
    EvaluationSet set = test_set(inputs.data);
    if (!ood_.empty()) set.out_of_distribution = load_unfamiliar(context.registry(), ood_, model);
    const Metrics metrics = evaluate(context.registry(), model, set, options_, context.progress());
    context.print(context.json() ? evaluate_json(metrics, options_, inputs.notes)
                                 : metrics_table(metrics, options_));
    return ExitCode::success;
  }

 private:
  std::filesystem::path model_;
  std::string data_;
  std::string ood_;
  std::optional<double> exit_threshold_;
  std::optional<ExitRule> exit_rule_;
  InputArguments inputs_{Purpose::scoring};
  EvaluateOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_evaluate() { return std::make_unique<Evaluate>(); }

}  // namespace bnnopt::cli
