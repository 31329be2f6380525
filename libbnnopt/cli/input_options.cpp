#include "input_options.hpp"

#include "shared_options.hpp"

namespace bnnopt::cli {

OptionGroup InputArguments::group() {
  InputOptions& input = options_.input;
  Option range =
      list_option("input-range", "LOW HIGH", input.range,
                  "What 0 and 255 become for an ONNX model [the usual input that suits it best]");
  range.kind = Option::Kind::pair;
  return {"Your own model and data",
          {range,
           list_option("input-mean", "X,...", input.mean,
                       "Then subtracted, for all channels or for each"),
           list_option("input-deviation", "X,...", input.deviation, "And divided by"),
           choice<Resize>("resize", input.resize,
                          "How images of another size are made to fit [the model's]"),
           list_option("classes", "NAME,...", input.class_names,
                       "Of an ONNX model's outputs [the data's, in its order]"),
           label_column_option(options_.label_column)}};
}

OptionGroup InputArguments::training_group() {
  OptionGroup result = group();
  result.options.push_back(option("validation", "DATA", options_.validation,
                                  "Data that is all for validation [the data's own, or held out]"));
  result.options.push_back(
      flag("keep-weights", options_.keeps_weights, "Start from a trained model's weights"));
  return result;
}

void InputArguments::require_stated(const ModelFile& file) const {
  if (file.declared && !options_.input.states_values())
    throw Error(
        "an ONNX file does not say what its input is; give --input-range, such as 0 1, or --data");
}

Inputs InputArguments::load(Context& context, const std::string& network, const std::string& data,
                            int threads) const {
  InputsOptions options = options_;
  options.execution.threads = threads;
  Inputs inputs = load_inputs(context.registry(), network, data, options, context.progress());
  for (const std::string& note : inputs.notes) context.note(note);
  return inputs;
}

}  // namespace bnnopt::cli
