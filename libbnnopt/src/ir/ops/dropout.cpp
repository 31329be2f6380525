#include "bnnopt/ir/ops/dropout.hpp"

#include <fmt/format.h>

#include <cmath>

#include "bnnopt/base/error.hpp"
#include "bnnopt/base/mask.hpp"

namespace bnnopt {

Shape Dropout::output_shape(std::span<const Shape> inputs) const {
  if (std::isnan(rate) || rate < 0 || rate >= 1) {
    throw Error(fmt::format("its rate is {}; use at least 0 and less than 1", rate));
  }
  if (layer < 0 || layer > 0xFFFF)
    throw Error(fmt::format("its layer number is {}; use 0 to 65535", layer));
  return only_input(inputs);
}

void Dropout::forward(const KernelCall& call) const {
  const Values& input = *call.inputs[0];
  std::vector<double> factors(units(input.shape));
  for (int image = 0; image < input.images; ++image) {
    const MaskKey key{.seed = call.pass.seed,
                      .layer = static_cast<std::uint32_t>(layer),
                      .image = call.pass.first_image + image,
                      .sample = call.pass.sample};
    for (std::uint32_t index = 0; index < factors.size(); ++index) {
      factors[index] = is_kept(key, index, drop_threshold(rate)) ? gain() : 0;
    }
    const std::int64_t start = input.offset(image, 0, 0);
    for (std::int64_t i = 0; i < input.shape.size(); ++i) {
      call.output.data[start + i] = input.data[start + i] * factors[i % factors.size()];
    }
  }
}

}  // namespace bnnopt
