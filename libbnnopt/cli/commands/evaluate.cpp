#include "bnnopt/flow/evaluate.hpp"

#include "bnnopt/flow/load.hpp"
#include "bnnopt/ir/model_file.hpp"
#include "command.hpp"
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
             backend_options(options_.execution, options_.evaluator)}};
  }

  ExitCode run(Context& context) override {
    const Model model = with_exit_policy(load_model(model_), exit_threshold_, exit_rule_);
    EvaluationSet set = test_set(load_data(context.registry(), data_));
    if (!ood_.empty()) set.out_of_distribution = load_test_split(context.registry(), ood_);
    const Metrics metrics = evaluate(context.registry(), model, set, options_, context.progress());
    context.print(context.json() ? evaluate_json(metrics, options_)
                                 : metrics_table(metrics, options_));
    return ExitCode::success;
  }

 private:
  std::filesystem::path model_;
  std::string data_;
  std::string ood_;
  std::optional<double> exit_threshold_;
  std::optional<ExitRule> exit_rule_;
  EvaluateOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_evaluate() { return std::make_unique<Evaluate>(); }

}  // namespace bnnopt::cli
