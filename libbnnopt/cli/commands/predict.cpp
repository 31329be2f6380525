#include "bnnopt/flow/predict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "bnnopt/data/npy.hpp"
#include "bnnopt/flow/load.hpp"
#include "command.hpp"
#include "exit_text.hpp"
#include "input_options.hpp"
#include "json.hpp"
#include "shared_options.hpp"
#include "text.hpp"

namespace bnnopt::cli {

namespace {

class Predict : public Command {
 public:
  Syntax syntax() override {
    Option files = positional(
        option("images", "IMAGE", files_, "PNG or JPEG files, to print the class of each"));
    files.required = false;
    return {{"predict", "Classify image files, or write each image's mean probabilities",
             "lenet5.bnn --data fashion-mnist --out probabilities.npy"},
            {{"Input and output",
              {model_argument(model_), files, data_option(data_),
               option("input", "X.npy", input_,
                      "Raw images, or the tensor that an ONNX model declares"),
               option("out", "P.npy", out_, "Where to write float32 [images, classes]")}},
             {"Prediction",
              {samples_option(options_.samples),
               option("batch-size", "N", options_.batch_size,
                      "Images per call; it changes only the speed"),
               seed_option(options_.seed)}},
             exit_policy_options(exit_threshold_, exit_rule_),
             inputs_.group(),
             backend_options(options_.execution, options_.evaluator)}};
  }

  ExitCode run(Context& context) override {
    if (std::ranges::count(std::array{data_.empty(), input_.empty(), files_.empty()}, false) != 1)
      throw Error(
          "predict needs one source of images; give either --data or --input, or image files");
    if (out_.empty() && files_.empty())
      throw Error("predict needs --out for those images; name a .npy file");
    if (!out_.empty()) require_output(out_, ".npy", {model_, data_, input_});
    auto [model, images] = load(context);
    model = with_exit_policy(std::move(model), exit_threshold_, exit_rule_);
    const PredictSummary summary =
        predict(context.registry(), model, images, options_, context.progress());
    if (!out_.empty()) write_npy(out_, summary.probabilities);

    const std::vector<double> shares = exit_shares(summary.exits, model.graph.exits());
    const std::vector<Verdict> verdicts =
        files_.empty() ? std::vector<Verdict>() : verdicts_of(model, summary.probabilities);
    if (context.json()) {
      context.print(predict_json(summary, shares, options_, out_, files_, verdicts));
    } else if (files_.empty()) {
      context.print(fmt::format("Predicted {}, at {} a second, and wrote {}.\n{}",
                                counted(images.count, "image"),
                                grouped(std::llround(summary.images_per_second())), out_.string(),
                                exit_shares_text(shares)));
    } else {
      context.print(table_of(verdicts));
    }
    return ExitCode::success;
  }

 private:
  std::pair<Model, Images> load(Context& context) const {
    if (!data_.empty()) {
      Inputs inputs = inputs_.load(context, model_, data_, options_.execution.threads);
      Images images = preprocessed(inputs.data.test, inputs.model.preprocessing);
      return {std::move(inputs.model), std::move(images)};
    }
    ModelFile file = open_model(context.registry(), model_, inputs_.input());
    if (!files_.empty()) inputs_.require_stated(file);
    Images images = files_.empty() ? load_images(input_, file.model, file.declared)
                                   : load_image_files(context.registry(), files_, file.model);
    return {std::move(file.model), std::move(images)};
  }

  [[nodiscard]] std::string table_of(const std::vector<Verdict>& verdicts) const {
    std::vector<Row> rows{{"image", "class", "confidence", "entropy, nats"}};
    for (std::size_t image = 0; const auto& [label, name, confidence, entropy] : verdicts)
      rows.push_back(
          {files_[image++].string(), name, percent(confidence), fmt::format("{:.3f}", entropy)});
    return titled_table("<<>>", rows);
  }

  std::filesystem::path model_;
  std::vector<std::filesystem::path> files_;
  std::string data_;
  std::filesystem::path input_;
  std::filesystem::path out_;
  InputArguments inputs_{Purpose::predicting};
  std::optional<double> exit_threshold_;
  std::optional<ExitRule> exit_rule_;
  PredictOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_predict() { return std::make_unique<Predict>(); }

}  // namespace bnnopt::cli
