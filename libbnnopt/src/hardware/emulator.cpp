#include "bnnopt/hardware/emulator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <future>

#include "bnnopt/base/error.hpp"
#include "bnnopt/base/threads.hpp"
#include "bnnopt/hardware/head.hpp"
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

// Fills in the results of the batch of images that starts at `first`.
void run_batch(const fixed::Network& network, batch::Runner& runner, const Images& images,
               int first, const RunOptions& options, Results& results) {
  const int count = std::min(batch::images, images.count - first);
  for (int image = 0; image < count; ++image) {
    const std::vector<float> values = read_image(images, first + image);
    const std::span<batch::Element> input = runner.value(0);
    for (std::size_t i = 0; i < values.size(); ++i) input[i].of[image] = values[i];
  }
  MaskKey key{.seed = options.sampling.seed, .image = options.sampling.first_image + first};
  runner.run(false, key);

  const std::size_t classes = network.classes();
  std::vector<std::vector<std::uint64_t>> sums(count, std::vector<std::uint64_t>(classes));
  std::vector<std::int32_t> logits(classes);
  int samples = 0;
  for (; samples < options.samples; samples += network.exits(), ++key.sample) {
    runner.run(true, key);
    for (const int exit : network.outputs) {
      const FixedType& type = network.layers[exit].type;
      const double codes_per_unit = 1 / type.decode(1);
      for (int image = 0; image < count; ++image) {
        for (std::size_t c = 0; c < classes; ++c)
          logits[c] = static_cast<std::int32_t>(runner.value(exit)[c].of[image] * codes_per_unit);
        head::add_softmax(logits, type, sums[image]);
      }
    }
  }
  for (int image = 0; image < count; ++image) {
    head::write_result(
        sums[image], samples,
        std::span(results.words).subspan((first + image) * (classes + 1), classes + 1));
  }
}

}  // namespace

Tensor Results::probabilities() const {
  Tensor result({images(), classes});
  for (int image = 0; image < images(); ++image) {
    for (int c = 0; c < classes; ++c)
      result.row(image)[c] = static_cast<float>(head::probability.decode(of(image)[c]));
  }
  return result;
}

double Results::entropy(int image) const { return head::probability.decode(of(image).back()); }

Results emulate(const fixed::Network& network, const Images& images, const RunOptions& options,
                const ProgressCallback& progress) {
  require_shape(network.input().shape, images.shape);
  head::require_range(network.classes(), options.samples);
  const int batches = (images.count + batch::images - 1) / batch::images;
  const int threads = std::min(resolve_threads(options.threads), batches);
  const std::vector<batch::PreparedLinear> linears = batch::prepare(network);
  Results results{network.classes(),
                  std::vector<std::uint32_t>(std::int64_t{images.count} * (network.classes() + 1))};

  std::atomic<int> next = 0;
  const auto work = [&](const ProgressCallback& callback) {
    try {
      batch::Runner runner(network, linears);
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

std::vector<std::int32_t> input_codes(const FixedType& type, const Images& images, int image) {
  std::vector<std::int32_t> codes;
  for (const float value : read_image(images, image))
    codes.push_back(static_cast<std::int32_t>(type.encode(value)));
  return codes;
}

}  // namespace bnnopt
