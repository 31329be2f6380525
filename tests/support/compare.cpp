#include "support/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace bnnopt::test {

double relative_error(const Numbers& actual, const Numbers& expected) {
  if (actual.size() != expected.size()) {
    throw std::logic_error(
        fmt::format("got {} values, but expected {}", actual.size(), expected.size()));
  }
  const auto zeros = std::ranges::count_if(expected, [](double x) { return std::abs(x) < 1e-20; });
  if (expected.empty() || 2 * zeros > std::ssize(expected)) {
    throw std::logic_error(fmt::format("{} of the {} expected values are zero, which proves little",
                                       zeros, expected.size()));
  }
  double difference = 0;
  double size = 0;
  for (std::size_t index = 0; index < actual.size(); ++index) {
    const double gap = std::abs(actual[index] - expected[index]);
    if (!std::isfinite(gap)) return std::numeric_limits<double>::infinity();
    difference = std::max(difference, gap);
    size = std::max(size, std::abs(expected[index]));
  }
  return difference / size;
}

Numbers interpreted_logits(const Graph& graph, const Images& images, const PassKey& pass) {
  const std::vector<Values> values = interpret(graph, images, pass);
  Numbers logits;
  for (int image = 0; image < images.count; ++image) {
    for (const NodeId exit : graph.outputs) {
      const double* first = &values[exit].data[values[exit].offset(image, 0, 0)];
      logits.insert(logits.end(), first, first + graph.classes());
    }
  }
  return logits;
}

Numbers evaluated_logits(Evaluator& evaluator, const Images& images, const Sampling& sampling) {
  std::vector<Numbers> rows(images.count);
  evaluator.run(images, sampling, [&](int image, int /*exit*/, std::span<const float> logits) {
    rows.at(image).insert(rows.at(image).end(), logits.begin(), logits.end());
    return true;
  });
  Numbers all;
  for (const Numbers& row : rows) all.insert(all.end(), row.begin(), row.end());
  return all;
}

}  // namespace bnnopt::test
