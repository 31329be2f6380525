#include "bnnopt/flow/train.hpp"

#include <fmt/format.h>

#include "bnnopt/flow/fine_tune.hpp"
#include "bnnopt/flow/load.hpp"
#include "bnnopt/ir/model_file.hpp"
#include "command.hpp"
#include "hardware_options.hpp"
#include "input_options.hpp"
#include "json.hpp"
#include "shared_options.hpp"
#include "text.hpp"

namespace bnnopt::cli {

namespace {

class Train : public Command {
 public:
  Syntax syntax() override {
    return {{"train", "Train and calibrate one design",
             "lenet5 --data fashion-mnist --prune 0.8 --epochs 5 --out lenet5.bnn"},
            {{"Input and output",
              {network_argument(network_), required(data_option(data_)),
               required(option("out", "MODEL.bnn", out_, "Where to save the model")),
               option("teacher", "MODEL.bnn", teacher_, "A trained model to distil from")}},
             inputs_.training_group(),
             design_options(options_.design),
             recipe_options(options_.recipe),
             narrow_weight_options(),
             validation_options(options_, validation_images_),
             backend_options(options_.execution, options_.evaluator, &options_.trainer)}};
  }

  ExitCode run(Context& context) override {
    require_output(out_, ".bnn", {network_, data_, teacher_});
    validate(options_.recipe);
    const auto [network, data, notes] =
        inputs_.load(context, network_, data_, options_.execution.threads);
    const Splits splits = make_splits(data, validation_images_);
    if (!teacher_.empty()) {
      options_.soft_targets =
          soft_targets(context.registry(), load_network(teacher_.string()), splits.train,
                       evaluate_options(options_), context.progress());
    }
    options_.checkpoint.file = out_.string() + ".checkpoint";
    const TrainSummary summary =
        has_widths_
            ? fine_tune(context.registry(), network, splits, quantize_, options_,
                        context.resumable_progress())
            : train(context.registry(), network, splits, options_, context.resumable_progress());
    save_model(summary.model, out_);
    std::error_code ignored;
    std::filesystem::remove(options_.checkpoint.file, ignored);
    if (summary.resumed_seconds > 0)
      context.note(
          fmt::format("Went on from a checkpoint at {}.", duration(summary.resumed_seconds)));
    context.print(context.json() ? train_json(summary, options_, out_) : text_of(summary));
    return ExitCode::success;
  }

 private:
  OptionGroup narrow_weight_options() {
    OptionGroup group = fixed_point_options(quantize_);
    group.title = "Fine-tuning a trained model for narrow weights";
    std::erase_if(group.options,
                  [](const Option& option) { return option.name.ends_with("activation-bits"); });
    for (Option& option : group.options) {
      option = noting(option, has_widths_);
      option.default_text.clear();
    }
    return group;
  }

  [[nodiscard]] std::string text_of(const TrainSummary& summary) const {
    return fmt::format("Trained on {} images in {}, and saved {}.\n\nOn the validation split:\n{}",
                       grouped(summary.images), duration(summary.seconds), out_.string(),
                       metrics_table(summary.validation, evaluate_options(options_)));
  }

  std::string network_;
  std::string data_;
  std::filesystem::path out_;
  std::filesystem::path teacher_;
  InputArguments inputs_{Purpose::training};
  int validation_images_ = 0;
  TrainOptions options_;
  QuantizeOptions quantize_;
  bool has_widths_ = false;
};

}  // namespace

std::unique_ptr<Command> make_train() { return std::make_unique<Train>(); }

}  // namespace bnnopt::cli
