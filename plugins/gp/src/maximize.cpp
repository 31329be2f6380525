#include "maximize.hpp"

#include <nlopt.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <limits>
#include <memory>
#include <new>
#include <utility>

namespace bnnopt::gp {

namespace {

constexpr int max_evaluations = 60;
constexpr unsigned remembered_steps = 10;

struct Climb {
  const Differentiable& function;
  nlopt_opt solver;
  Point best;
  double best_value = -std::numeric_limits<double>::infinity();
  std::exception_ptr error;
};

// No exception may pass through NLopt, which is C.
double evaluate(unsigned size, const double* at, double* gradient, void* data) {
  Climb& climb = *static_cast<Climb*>(data);
  try {
    const std::span point(at, size);
    const double value = climb.function(point, {gradient, size});
    if (value > climb.best_value) {
      climb.best_value = value;
      std::ranges::copy(point, climb.best.begin());
    }
    if (std::isfinite(value)) return value;
  } catch (...) {
    climb.error = std::current_exception();
  }
  nlopt_force_stop(climb.solver);
  return 0;
}

}  // namespace

Point maximize(const Differentiable& function, Point start, const Box& box, double tolerance) {
  if (box.low == box.high) return start;
  const std::unique_ptr<nlopt_opt_s, decltype(&nlopt_destroy)> solver(
      nlopt_create(NLOPT_LD_LBFGS, static_cast<unsigned>(start.size())), nlopt_destroy);
  if (!solver) throw std::bad_alloc();
  Climb climb{function, solver.get(), start};
  nlopt_set_max_objective(solver.get(), evaluate, &climb);
  nlopt_set_lower_bounds(solver.get(), box.low.data());
  nlopt_set_upper_bounds(solver.get(), box.high.data());
  nlopt_set_ftol_abs(solver.get(), tolerance);
  nlopt_set_maxeval(solver.get(), max_evaluations);
  nlopt_set_vector_storage(solver.get(), remembered_steps);
  // However the climb ends, its best point is no worse than its start.
  double last_value = 0;
  nlopt_optimize(solver.get(), start.data(), &last_value);
  if (climb.error) std::rethrow_exception(climb.error);
  return std::move(climb.best);
}

}  // namespace bnnopt::gp
