#include <fmt/format.h>
#include <fmt/ranges.h>

#include "printers.hpp"

namespace bnnopt::hls {

std::string input_vectors(const FixedType& type, const Images& images, int first, int count,
                          const RunOptions& run) {
  std::string text =
      fmt::format("{} {} {} {} {} {}\n", count, run.sampling.seed, run.sampling.first_image + first,
                  run.samples, dropout_register(run), exit_threshold_register(run));
  for (int image = first; image < first + count; ++image)
    text += fmt::format("{}\n", fmt::join(input_codes(type, images, image), " "));
  return text;
}

std::string output_vectors(const Results& results) {
  std::string text;
  for (int image = 0; image < results.images(); ++image)
    text += fmt::format("{}\n", fmt::join(results.of(image), " "));
  return text;
}

}  // namespace bnnopt::hls
