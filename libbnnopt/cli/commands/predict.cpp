#include "bnnopt/flow/predict.hpp"

#include <fmt/format.h>

#include <cmath>

#include "bnnopt/data/npy.hpp"
#include "bnnopt/flow/load.hpp"
#include "bnnopt/ir/model_file.hpp"
#include "command.hpp"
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
             backend_options(options_.execution, options_.evaluator)}};
  }

  ExitCode run(Context& context) override {
    if (data_.empty() == input_.empty()) {
      throw Error("predict needs one source of images; give either --data or --input");
    }
    require_output(out_, ".npy", {model_, data_, input_});
    const Model model = load_model(model_);
    const Images images = data_.empty() ? load_images(input_, model)
                                        : preprocessed(load_test_split(context.registry(), data_),
                                                       model.preprocessing);
    const PredictSummary summary =
        predict(context.registry(), model, images, options_, context.progress());
    write_npy(out_, summary.probabilities);
    context.print(context.json() ? predict_json(summary, options_, out_)
                                 : fmt::format("Predicted {}, at {} a second, and wrote {}.\n",
                                               counted(images.count, "image"),
                                               grouped(std::llround(summary.images_per_second())),
                                               out_.string()));
    return ExitCode::success;
  }

 private:
  std::filesystem::path model_;
  std::string data_;
  std::filesystem::path input_;
  std::filesystem::path out_;
  PredictOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_predict() { return std::make_unique<Predict>(); }

}  // namespace bnnopt::cli
