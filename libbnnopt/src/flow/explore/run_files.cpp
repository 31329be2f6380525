#include "flow/explore/run_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "base/checked_json.hpp"
#include "bnnopt/base/files.hpp"
#include "bnnopt/base/version.hpp"
#include "bnnopt/ir/model_file.hpp"

namespace bnnopt {

// It does not compile unless it names every field, so a new option cannot be left behind.
#define BNNOPT_ALL_FIELDS(Type, ...)                    \
  BNNOPT_JSON_FIELDS(Type, __VA_ARGS__)                 \
  inline void names_every_field(const Type& value) {    \
    [[maybe_unused]] const auto& [__VA_ARGS__] = value; \
  }

// They are stored with the data.
template <>
struct CheckedSerializer<std::shared_ptr<const Tensor>> {
  static void to_json(CheckedJson& /*json*/, const std::shared_ptr<const Tensor>& /*targets*/) {}
  static void from_json(const CheckedJson& /*json*/, std::shared_ptr<const Tensor>& /*targets*/) {}
};

BNNOPT_ALL_FIELDS(Design, scale, depth, prune, pruning, dropout, bayes_layers, mask_unit, exits,
                  exit_after, exit_width, exit_threshold, exit_rule)
BNNOPT_ALL_FIELDS(Recipe, epochs, batch_size, optimizer, schedule, learning_rate, weight_decay,
                  momentum, shift, flip)
BNNOPT_ALL_FIELDS(Cutoffs, seconds, hopeless)
BNNOPT_ALL_FIELDS(Checkpointing, file, seconds, data_checksum)
BNNOPT_ALL_FIELDS(Execution, threads, precision)
BNNOPT_ALL_FIELDS(TrainOptions, design, recipe, soft_targets, cutoffs, checkpoint, calibrate,
                  exit_margin, samples, ece_bins, seed, execution, trainer, evaluator)
BNNOPT_ALL_FIELDS(Resources, dsp, lut, ff, bram18)
BNNOPT_ALL_FIELDS(Device, name, part, clock_ns, resources, static_watts)
BNNOPT_ALL_FIELDS(PlanOptions, device, max_dsp, max_lut, max_ff, max_bram18, max_latency_cycles,
                  engines, samples, lut_multipliers)

namespace exploration {

namespace {

namespace fs = std::filesystem;
using Json = CheckedJson;

constexpr const char* start_model = "start.bnn";
constexpr const char* run_file = "run.json";
constexpr const char* data_file = "data.json";
// JSON has no infinity.
constexpr double endless = std::numeric_limits<double>::max();

fs::path data_beside(const fs::path& job) { return job.parent_path() / "data"; }

template <class Value>
void write_values(const fs::path& file, std::span<const Value> values) {
  write_file(file, {reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

template <class Value>
std::vector<Value> read_values(const fs::path& file) {
  const std::string bytes = read_file(file);
  std::vector<Value> values(bytes.size() / sizeof(Value));
  std::copy_n(bytes.data(), values.size() * sizeof(Value), reinterpret_cast<char*>(values.data()));
  return values;
}

template <class Pixel>
void write_pixels(const fs::path& file, const Dataset& data) {
  std::vector<float> values(data.shape().size());
  std::vector<Pixel> pixels(values.size() * data.size());
  for (int image = 0; image < data.size(); ++image) {
    data.read(image, values);
    std::ranges::transform(values, pixels.begin() + image * std::ssize(values),
                           [](float value) { return static_cast<Pixel>(value); });
  }
  write_values<Pixel>(file, pixels);
}

// Returns all but the pixels, which go to `file`.
Json write_images(const fs::path& file, const Dataset& data) {
  if (data.empty()) return {};
  (data.is_8_bit() ? write_pixels<std::uint8_t> : write_pixels<float>)(file, data);
  const auto& [shape, class_names, mirror_invariant, feature_names] = data.description();
  return {{"shape", {shape.height, shape.width, shape.channels}},
          {"class_names", class_names},
          {"mirror_invariant", mirror_invariant},
          {"feature_names", feature_names},
          {"is_8_bit", data.is_8_bit()},
          {"labels", std::vector(data.labels().begin(), data.labels().end())}};
}

Dataset read_images(const fs::path& file, const Json& about) {
  if (about.is_null()) return {};
  const auto [height, width, channels] = about.at("shape").get<std::array<int, 3>>();
  Dataset::Description description{{height, width, channels}};
  about.at("class_names").get_to(description.class_names);
  about.at("mirror_invariant").get_to(description.mirror_invariant);
  about.at("feature_names").get_to(description.feature_names);
  return {std::move(description),
          about.at("is_8_bit").get<bool>() ? Dataset::Pixels(read_values<std::uint8_t>(file))
                                           : Dataset::Pixels(read_values<float>(file)),
          about.at("labels").get<std::vector<int>>()};
}

void for_each_part(auto& splits, const auto& visit) {
  visit("train", splits.train);
  visit("validation", splits.validation.labelled);
  visit("unfamiliar", splits.validation.out_of_distribution);
}

void read_data(const fs::path& folder, Splits& splits, std::shared_ptr<const Tensor>& targets) {
  const Json about = Json::parse(read_file(folder / data_file));
  for_each_part(splits, [&](const char* name, Dataset& part) {
    part = read_images(folder / name, about.at(name));
  });
  about.at("noise_mean").get_to(splits.validation.noise_like.mean);
  about.at("noise_deviation").get_to(splits.validation.noise_like.deviation);
  about.at("noise_seed").get_to(splits.validation.noise_seed);
  if (!about.at("has_soft_targets").get<bool>()) return;
  targets = std::make_shared<const Tensor>(std::vector{splits.train.size(), splits.train.classes()},
                                           read_values<float>(folder / "soft_targets"));
}

}  // namespace

void write_data(const fs::path& job, const Splits& splits, const Tensor* soft_targets) {
  const fs::path folder = data_beside(job);
  Json about{{"noise_mean", splits.validation.noise_like.mean},
             {"noise_deviation", splits.validation.noise_like.deviation},
             {"noise_seed", splits.validation.noise_seed},
             {"has_soft_targets", soft_targets != nullptr}};
  for_each_part(splits, [&](const char* name, const Dataset& part) {
    about[name] = write_images(folder / name, part);
  });
  if (soft_targets != nullptr) write_values(folder / "soft_targets", soft_targets->values());
  write_file(folder / data_file, one_line(about));
}

void write_run(const fs::path& job, const Run& run) {
  save_model(run.start, job / start_model);
  TrainOptions training = run.training;
  training.cutoffs.seconds = std::min(training.cutoffs.seconds, endless);
  // The study's own path need not be UTF-8.
  training.checkpoint.file = training.checkpoint.file.lexically_relative(job);
  write_file(job / run_file, one_line({{"version", version()},
                                       {"training", training},
                                       {"plan", run.plan},
                                       {"sharers", run.sharers}}));
}

std::pair<Run, Splits> read_job(const fs::path& job) {
  try {
    const Json given = Json::parse(read_file(job / run_file));
    if (const auto wanted = given.at("version").get<std::string>(); wanted != version()) {
      throw Error(
          fmt::format("the search has bnnopt {} and this worker {}; install the same on both",
                      wanted, version()));
    }
    Run run{load_model(job / start_model), given.at("training").get<TrainOptions>(),
            given.at("plan").get<std::optional<PlanOptions>>(), given.at("sharers").get<int>()};
    TrainOptions& training = run.training;
    if (training.cutoffs.seconds == endless) training.cutoffs.seconds = Cutoffs().seconds;
    training.checkpoint.file = (job / training.checkpoint.file).lexically_normal();
    Splits splits;
    read_data(data_beside(job), splits, training.soft_targets);
    return {std::move(run), std::move(splits)};
  } catch (const Json::exception&) {
    throw Error(fmt::format("the job in '{}' is damaged; run its search again", job.string()));
  }
}

}  // namespace exploration

}  // namespace bnnopt
