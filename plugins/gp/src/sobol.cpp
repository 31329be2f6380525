#include "sobol.hpp"

#include <boost/random/sobol.hpp>

#include <cstdint>

namespace bnnopt::gp {

std::vector<Point> sobol_points(int dimensions, int count, Seed seed) {
  Random random(seed);
  std::vector<std::uint64_t> shifts(dimensions);
  for (std::uint64_t& shift : shifts) shift = random.bits();

  boost::random::sobol sequence(dimensions);
  std::vector<Point> points(count, Point(dimensions));
  for (int index = 0; index < count; ++index) {
    for (int axis = 0; axis < dimensions; ++axis) {
      // Boost leaves out the origin, without which the first 2^k points do not cover all 2^k bins.
      const std::uint64_t bits = index == 0 ? 0 : sequence();
      points[index][axis] = static_cast<double>((bits ^ shifts[axis]) >> 11U) * 0x1p-53;
    }
  }
  return points;
}

}  // namespace bnnopt::gp
