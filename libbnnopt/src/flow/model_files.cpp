#include "bnnopt/flow/model_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

#include "bnnopt/base/files.hpp"
#include "bnnopt/ir/model_file.hpp"
#include "bnnopt/ir/verify.hpp"

namespace bnnopt {

namespace {

namespace fs = std::filesystem;

constexpr double white = 255;

double of_channel(const char* name, const std::vector<double>& values, int channel, int channels,
                  double usual) {
  if (values.size() <= 1) return values.empty() ? usual : values.front();
  if (std::ssize(values) != channels) {
    throw Error(
        fmt::format("{} has {} values, but the model takes {} channels; give one, or one for each",
                    name, values.size(), channels));
  }
  return values[channel];
}

std::pair<double, double> range_of(const InputOptions& input) {
  if (input.range.empty()) {
    const auto is_small = [](double value) { return std::abs(value) <= 1; };
    const bool is_torch_like =
        std::ranges::all_of(input.mean, is_small) && std::ranges::all_of(input.deviation, is_small);
    return {0, is_torch_like ? 1 : white};
  }
  if (input.range.size() != 2 || input.range[0] >= input.range[1]) {
    throw Error(fmt::format("input-range is {}; give what 0 and 255 become, such as 0 1",
                            fmt::join(input.range, " ")));
  }
  return {input.range[0], input.range[1]};
}

Preprocessing composed(const InputOptions& input, const Preprocessing& then, int channels) {
  const auto [low, high] = range_of(input);
  const double raw_per_unit = white / (high - low);
  Preprocessing result;
  for (int channel = 0; channel < channels; ++channel) {
    const double stated = of_channel("input-deviation", input.deviation, channel, channels, 1);
    if (stated <= 0) throw Error(fmt::format("input-deviation is {}; use more than 0", stated));
    double mean = (of_channel("input-mean", input.mean, channel, channels, 0) - low) * raw_per_unit;
    double deviation = stated * raw_per_unit;
    if (!then.mean.empty()) {
      mean += then.mean[channel] * deviation;
      deviation *= then.deviation[channel];
    }
    result.mean.push_back(static_cast<float>(mean));
    result.deviation.push_back(static_cast<float>(deviation));
  }
  return result;
}

bool has_extension(const fs::path& path, const ModelFormat& format) {
  return boost::iequals(path.extension().string(), format.extension());
}

}  // namespace

Model with_input(Model model, const InputOptions& input) {
  if (input.states_values())
    model.preprocessing = composed(input, model.preprocessing, model.graph.input_shape().channels);
  if (!input.class_names.empty()) model.class_names = input.class_names;
  if (input.resize) model.resize = input.resize;
  verify(model);
  return model;
}

ModelFile open_model(const Registry& registry, const fs::path& path, const InputOptions& input) {
  for (const auto& [unused, format] : registry.formats.entries()) {
    if (!has_extension(path, *format)) continue;
    auto [model, declared] = format->read(path);
    return {with_input(std::move(model), input), std::move(declared)};
  }
  Model model = load_model(path);
  if (input.states_values() || !input.class_names.empty()) {
    throw Error(fmt::format("'{}' holds its own preprocessing and classes; leave those options out",
                            path.string()));
  }
  return {with_input(std::move(model), input)};
}

fs::path export_model(const Registry& registry, const Model& model, const std::string& format,
                      const fs::path& out, const FormatOptions& options) {
  const ModelFormat& writer = *registry.formats.get(format);
  fs::path path = has_extension(out, writer) ? out : out / ("model" + writer.extension());
  require_writable(path);
  const std::string bytes = writer.write(model, options);
  // It may well be the user's original.
  if (fs::exists(path) && read_file(path) != bytes)
    throw Error(fmt::format("'{}' exists; remove it, or choose another path", path.string()));
  write_file(path, bytes);
  return path;
}

}  // namespace bnnopt
