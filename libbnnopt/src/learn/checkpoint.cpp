#include "learn/checkpoint.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/checked_json.hpp"
#include "bnnopt/base/error.hpp"
#include "bnnopt/base/files.hpp"
#include "bnnopt/data/split.hpp"
#include "ir/graph_checksum.hpp"
#include "ir/safetensors.hpp"

namespace bnnopt {

namespace {

constexpr const char* format_version = "1";
constexpr const char* description_key = "checkpoint";
constexpr double most_overhead = 0.01;

}  // namespace

CheckpointFile::CheckpointFile(const Model& model, const Dataset& data, const FitOptions& options)
    : model_(model),
      data_(data),
      options_(options),
      interval_seconds_(options.checkpoint.seconds) {}

const std::string& CheckpointFile::run() {
  if (!run_.empty()) return run_;
  Checksum checksum = checksum_of(model_);
  const std::string& known = options_.checkpoint.data_checksum;
  checksum.add(known.empty() ? checksum_of(data_) : known);
  // It names each field, so that a new one cannot be forgotten.
  const auto& [epochs, batch_size, optimizer, schedule, learning_rate, weight_decay, momentum,
               shift, flip] = options_.recipe;
  checksum.add_values(epochs.value_or(-1), batch_size, optimizer, schedule,
                      learning_rate.value_or(-1), weight_decay.value_or(-1), momentum,
                      shift.value_or(-1), flip.value_or(data_.description().mirror_invariant));
  checksum.add_values(options_.prune.rate, options_.prune.method, options_.seed,
                      options_.execution.precision, std::isinf(options_.cutoffs.seconds));
  checksum.add(options_.cutoffs.hopeless);
  if (options_.soft_targets) checksum.add(options_.soft_targets->values());
  for (const std::optional<FixedType>& type : options_.weight_types) {
    checksum.add_values(type ? type->bits : 0, type ? type->integer_bits : 0);
  }
  return run_ = checksum.text();
}

std::optional<Checkpoint> CheckpointFile::load() {
  if (options_.checkpoint.file.empty()) return {};
  try {
    SafeTensors file = decode_safetensors(read_file(options_.checkpoint.file));
    if (file.metadata["format_version"] != format_version || !is_sealed(file, description_key))
      return {};
    const CheckedJson description = CheckedJson::parse(file.metadata[description_key]);
    Checkpoint checkpoint{{description.at("steps").get<std::int64_t>(), std::move(file.tensors)}};
    description.at("numbers").get_to(checkpoint.numbers);
    const auto is_negative = [](const auto& number) { return number.second < 0; };
    if (description.at("run") != run() || std::ranges::any_of(checkpoint.numbers, is_negative))
      return {};
    return checkpoint;
  } catch (const Error&) {
    return {};
  } catch (const CheckedJson::exception&) {
    return {};
  }
}

bool CheckpointFile::is_due() const {
  return std::chrono::duration<double>(Clock::now() - last_).count() >= interval_seconds_;
}

void CheckpointFile::save(const std::function<Checkpoint()>& take) {
  if (options_.checkpoint.file.empty()) return;
  CheckedJson description{{"run", run()}};
  const auto start = Clock::now();
  Checkpoint checkpoint = take();
  description["steps"] = checkpoint.trainer.steps;
  description["numbers"] = checkpoint.numbers;
  SafeTensors file{{{"format_version", format_version}, {description_key, description.dump()}},
                   std::move(checkpoint.trainer.tensors)};
  seal(file, description_key);
  try {
    write_file(options_.checkpoint.file, encode_safetensors(file));
    failure_.clear();
  } catch (const Error& error) {
    failure_ = error.what();
  }
  last_ = Clock::now();
  if (options_.checkpoint.seconds > 0) {
    interval_seconds_ =
        std::max(options_.checkpoint.seconds,
                 std::chrono::duration<double>(last_ - start).count() / most_overhead);
  }
}

}  // namespace bnnopt
