#include "bnnopt/hardware/emulator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <future>

#include "bnnopt/base/error.hpp"
#include "bnnopt/base/threads.hpp"
#include "hardware/batch_runner.hpp"

namespace bnnopt {

namespace {

std::vector<float> read_image(const Images& images, int image) {
  std::vector<float> values(images.shape.size());
  images.read(image, values);
  if (std::ranges::count_if(values, [](float value) { return std::isnan(value); }) > 0)
    throw Error(fmt::format("image {} holds a value that is not a number", image));
  return values;
}

// Runs the deterministic layers on the `count` images from `first` on, and gives their first key.
MaskKey start_batch(batch::Runner& runner, const Images& images, int first, int count,
                    const Sampling& sampling) {
  for (int image = 0; image < count; ++image) {
    const std::vector<float> values = read_image(images, first + image);
    const std::span<batch::Element> input = runner.value(0);
    for (std::size_t i = 0; i < values.size(); ++i) input[i].of[image] = values[i];
  }
  const MaskKey key{.seed = sampling.seed, .image = sampling.first_image + first};
  runner.run(false, key);
  return key;
}

// Any other layer has such values by design, or only passes them on.
bool can_saturate(const fixed::Layer& layer) {
  const auto* pooling = layer.as<fixed::Pooling>();
  return layer.as<fixed::Lookup>() == nullptr && layer.as<Flatten>() == nullptr &&
         (pooling == nullptr || pooling->pool.reduction != Reduction::max);
}

ExitPolicy policy_of(const fixed::Network& network, const RunOptions& options) {
  return {options.exit_threshold.value_or(network.exit_policy.threshold), network.exit_policy.rule};
}

// Fills in the results of the batch of images that starts at `first`.
void run_batch(const fixed::Network& network, batch::Runner& runner, const Images& images,
               int first, const RunOptions& options, Results& results) {
  const int count = std::min(batch::images, images.count - first);
  MaskKey key = start_batch(runner, images, first, count, options.sampling);

  const int classes = network.classes();
  std::vector sums(count, std::vector<std::uint64_t>(std::int64_t{classes} * network.exits()));
  std::vector<std::int32_t> logits(classes);
  int passes = 0;
  for (; passes * network.exits() < options.samples; ++passes, ++key.sample) {
    runner.run(true, key);
    for (std::size_t start = 0; const int exit : network.outputs) {
      const FixedType& type = network.layers[exit].type;
      const double codes_per_unit = 1 / type.decode(1);
      for (int image = 0; image < count; ++image) {
        for (int c = 0; c < classes; ++c)
          logits[c] = static_cast<std::int32_t>(runner.value(exit)[c].of[image] * codes_per_unit);
        head::add_softmax(logits, type, std::span(sums[image]).subspan(start, classes));
      }
      start += classes;
    }
  }
  const std::int64_t size = results.words_per_image();
  for (int image = 0; image < count; ++image) {
    head::write_result(sums[image], classes, passes, policy_of(network, options),
                       std::span(results.words).subspan((first + image) * size, size));
  }
}

}  // namespace

void validate(const fixed::Network& network, const Images& images, const RunOptions& options) {
  require_shape(network.input().shape, images.shape);
  head::require_range(network.classes(), options.samples);
  validate(policy_of(network, options), network.exits());
  if (!options.dropout) return;
  if (const double rate = *options.dropout;
      std::isnan(rate) || rate < 0 || rate > fixed::Mask::max_rate)
    throw Error(fmt::format("dropout is {}; use 0 to {}", rate, fixed::Mask::max_rate));
  if (std::ranges::none_of(network.layers, &fixed::Layer::as<fixed::Mask>))
    throw Error("the network has no dropout layer whose rate could be set; leave dropout out");
}

std::uint32_t dropout_register(const RunOptions& options) {
  return options.dropout ? 65536 + drop_threshold(*options.dropout) : 0;
}

std::uint32_t exit_threshold_register(const RunOptions& options) {
  return options.exit_threshold ? 65536 + head::threshold_code(*options.exit_threshold) : 0;
}

Tensor Results::probabilities() const {
  Tensor result({images(), classes});
  for (int image = 0; image < images(); ++image) {
    for (int c = 0; c < classes; ++c)
      result.row(image)[c] = static_cast<float>(head::probability.decode(of(image)[c]));
  }
  return result;
}

double Results::entropy(int image) const { return head::probability.decode(of(image)[classes]); }

std::vector<int> Results::answering_exits() const {
  std::vector<int> answering(images());
  for (int image = 0; image < images() && exits > 1; ++image)
    answering[image] = static_cast<int>(of(image).back());
  return answering;
}

Results emulate(const fixed::Network& network, const Images& images, const RunOptions& options,
                const ProgressCallback& progress) {
  validate(network, images, options);
  const int batches = (images.count + batch::images - 1) / batch::images;
  const int threads = std::min(resolve_threads(options.threads), batches);
  const std::vector<batch::PreparedLinear> linears = batch::prepare(network);
  Results results{network.classes(), network.exits()};
  results.words.resize(std::int64_t{images.count} * results.words_per_image());

  std::atomic<int> next = 0;
  const auto work = [&](const ProgressCallback& callback) {
    try {
      batch::Runner runner(network, linears, options.dropout);
      for (int index = next++; index < batches; index = next++) {
        run_batch(network, runner, images, index * batch::images, options, results);
        report(callback, {"emulating", (index + 1.0) / batches, {}});
      }
    } catch (...) {
      next = batches;
      throw;
    }
  };
  std::vector<std::future<void>> others;
  for (int thread = 1; thread < threads; ++thread)
    others.push_back(std::async(std::launch::async, work, ProgressCallback{}));
  work(progress);
  for (std::future<void>& other : others) other.get();
  return results;
}

std::vector<Saturation> count_saturation(const fixed::Network& network, const Images& images,
                                         const RunOptions& options) {
  validate(network, images, options);
  const std::vector<batch::PreparedLinear> linears = batch::prepare(network);
  batch::Runner runner(network, linears, options.dropout);
  std::vector<Saturation> counts(network.size());
  for (int first = 0; first < images.count; first += batch::images) {
    const int count = std::min(batch::images, images.count - first);
    runner.run(true, start_batch(runner, images, first, count, options.sampling));
    for (int id = 0; id < network.size(); ++id) {
      const fixed::Layer& layer = network.layers[id];
      if (!can_saturate(layer)) continue;
      const double highest = layer.type.decode(layer.type.max_code());
      const auto is_at_an_end = [&](double value) { return value >= highest || value < -highest; };
      counts[id].layer = layer.name;
      counts[id].values += count * layer.shape.size();
      for (const batch::Element& element : runner.value(id))
        counts[id].saturated += std::count_if(element.of, element.of + count, is_at_an_end);
    }
  }
  std::erase_if(counts, [](const Saturation& layer) { return layer.saturated == 0; });
  return counts;
}

std::vector<std::int32_t> input_codes(const FixedType& type, const Images& images, int image) {
  std::vector<std::int32_t> codes;
  for (const float value : read_image(images, image))
    codes.push_back(static_cast<std::int32_t>(type.encode(value)));
  return codes;
}

}  // namespace bnnopt
