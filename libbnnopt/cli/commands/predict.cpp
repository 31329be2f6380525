#include "bnnopt/flow/predict.hpp"

#include <fmt/format.h>

#include <cmath>

#include "bnnopt/data/npy.hpp"
#include "bnnopt/flow/load.hpp"
#include "bnnopt/ir/model_file.hpp"
#include "command.hpp"
#include "exit_text.hpp"
#include "json.hpp"
#include "shared_options.hpp"
#include "text.hpp"

namespace bnnopt::cli {

namespace {

class Predict : public Command {
 public:
  Syntax syntax() override {
    return {{"predict", "Write each image's mean probabilities",
             "lenet5.bnn --data fashion-mnist --out probabilities.npy"},
            {{"Input and output",
              {model_argument(model_), data_option(data_),
               option("input", "X.npy", input_, "Raw images, in place of --data's test split"),
               required(option("out", "P.npy", out_, "Where to write float32 [images, classes]"))}},
             {"Prediction",
              {samples_option(options_.samples),
               option("batch-size", "N", options_.batch_size,
                      "Images per call; it changes only the speed"),
               seed_option(options_.seed)}},
             exit_policy_options(exit_threshold_, exit_rule_),
             backend_options(options_.execution, options_.evaluator)}};
  }

  ExitCode run(Context& context) override {
    if (data_.empty() == input_.empty()) {
      throw Error("predict needs one source of images; give either --data or --input");
    }
    require_output(out_, ".npy", {model_, data_, input_});
    const Model model = with_exit_policy(load_model(model_), exit_threshold_, exit_rule_);
    const Images images = data_.empty() ? load_images(input_, model)
                                        : preprocessed(load_test_split(context.registry(), data_),
                                                       model.preprocessing);
    const PredictSummary summary =
        predict(context.registry(), model, images, options_, context.progress());
    write_npy(out_, summary.probabilities);
    const std::vector<double> shares = exit_shares(summary.exits, model.graph.exits());
    context.print(context.json() ? predict_json(summary, shares, options_, out_)
                                 : fmt::format("Predicted {}, at {} a second, and wrote {}.\n{}",
                                               counted(images.count, "image"),
                                               grouped(std::llround(summary.images_per_second())),
                                               out_.string(), exit_shares_text(shares)));
    return ExitCode::success;
  }

 private:
  std::filesystem::path model_;
  std::string data_;
  std::filesystem::path input_;
  std::filesystem::path out_;
  std::optional<double> exit_threshold_;
  std::optional<ExitRule> exit_rule_;
  PredictOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_predict() { return std::make_unique<Predict>(); }

}  // namespace bnnopt::cli
