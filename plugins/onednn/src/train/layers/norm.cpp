#include "train/layers/layers.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

#include "train/kernels/norm.hpp"

namespace bnnopt::onednn {

namespace {

// One worker's side of a batch norm. The statistics are the whole batch's: each worker sums over
// its shard, and when all have, each adds up the sums in the same order.
class Norm {
 public:
  Norm(Recorder& recorder, NodeId node)
      : team_(recorder.team),
        op_(std::get<BatchNorm>(team_.graph[node].op)),
        shape_(team_.graph[node].shape),
        worker_(recorder.worker),
        scale_(team_.parameter(op_.scale)),
        shift_(team_.parameter(op_.shift)),
        moments_(team_.moments[node]),
        kernels_(norm_kernels(team_.element)),
        to_floats_(recorder.elementwise.to_floats),
        count_(static_cast<double>(team_.options.batch_size * shape_.pixels())),
        inverse_deviation_(shape_.channels) {
    moments_.resize(team_.workers, std::vector<double>(2 * shape_.channels));
    while (row_pixels_ * shape_.channels < min_row_length) row_pixels_ *= 2;
    for (float** row : {&mean_, &factor_, &offset_, &first_, &second_})
      *row = recorder.allocate_floats(row_pixels_ * shape_.channels);
  }

  void sum_moments(const Run& run, const void* x) {
    // Summing about the first pixel keeps a large mean from swamping the variance.
    float* pivot = mean_;
    to_floats_(x, pivot, shape_.channels);
    repeat(pivot);
    const Rows rows = start_sums(run);
    kernels_.moments(rows, x, pivot, first_, second_);
    const auto count = static_cast<double>(run.images * shape_.pixels());
    for (int c = 0; c < shape_.channels; ++c) {
      const double sum = total(first_, rows, c);
      moments_[worker_][c] = sum + count * pivot[c];
      moments_[worker_][shape_.channels + c] =
          total(second_, rows, c) + pivot[c] * (2 * sum + count * pivot[c]);
    }
  }

  void forward(const Run& run, const void* x, const void* residual, bool relu, void* y) {
    for (int c = 0; c < shape_.channels; ++c) {
      double mean = 0;
      double square = 0;
      for (const std::vector<double>& sums : moments_) {
        mean += sums[c];
        square += sums[shape_.channels + c];
      }
      mean /= count_;
      const double variance = std::max(square / count_ - mean * mean, 0.0);
      inverse_deviation_[c] = 1 / std::sqrt(variance + op_.epsilon);
      mean_[c] = static_cast<float>(mean);
      factor_[c] = static_cast<float>(scale_.values()[c] * inverse_deviation_[c]);
      offset_[c] = static_cast<float>(shift_.values()[c] - mean * factor_[c]);
      if (worker_ == 0) store_statistics(c, mean, variance);
    }
    for (float* row : {mean_, factor_, offset_}) repeat(row);
    kernels_.forward(rows_of(run), x, affine(), residual, relu, y);
  }

  void sum_gradients(const Run& run, const void* x, const NormGradient& gradient, void* merged) {
    const Rows rows = start_sums(run);
    kernels_.gradient_sums(rows, x, gradient, mean_, first_, second_, merged);
    for (int c = 0; c < shape_.channels; ++c) {
      shift_.gradients()[worker_][c] = static_cast<float>(total(first_, rows, c));
      scale_.gradients()[worker_][c] =
          static_cast<float>(total(second_, rows, c) * inverse_deviation_[c]);
    }
  }

  void backward(const Run& run, const void* x, const NormGradient& gradient, void* dx) {
    for (int c = 0; c < shape_.channels; ++c) {
      const auto batch_mean = [&](const Parameter& parameter) {
        double sum = 0;
        for (const float* share : parameter.gradients()) sum += share[c];
        return sum / count_;
      };
      const double slope = -factor_[c] * batch_mean(scale_) * inverse_deviation_[c];
      first_[c] = static_cast<float>(slope);
      second_[c] = static_cast<float>(-factor_[c] * batch_mean(shift_) - slope * mean_[c]);
    }
    for (float* row : {first_, second_}) repeat(row);
    kernels_.backward(rows_of(run), x, gradient, factor_, {first_, second_}, dx);
  }

  [[nodiscard]] RowAffine affine() const { return {factor_, offset_}; }

 private:
  // Long enough that the last, partial vector and the latency of the running sums do not matter.
  static constexpr int min_row_length = 256;

  [[nodiscard]] Rows rows_of(const Run& run) const {
    const std::int64_t pixels = run.images * shape_.pixels();
    const std::int64_t per_row = std::gcd(pixels, row_pixels_);
    return {pixels / per_row, static_cast<int>(per_row * shape_.channels)};
  }

  Rows start_sums(const Run& run) {
    for (float* row : {first_, second_})
      std::fill_n(row, row_pixels_ * shape_.channels + max_lanes, 0);
    return rows_of(run);
  }

  [[nodiscard]] double total(const float* row, Rows rows, int channel) const {
    double sum = 0;
    for (int column = channel; column < rows.length; column += shape_.channels) sum += row[column];
    return sum;
  }

  void repeat(float* row) const {
    for (int pixel = 1; pixel < row_pixels_; ++pixel)
      std::copy_n(row, shape_.channels, row + pixel * shape_.channels);
  }

  // A plain average at first, so that a short run does not keep the statistics that it began with.
  void store_statistics(int channel, double mean, double variance) {
    const double share = std::max(0.1, 1 / static_cast<double>(team_.batches));
    const double unbiased = variance * count_ / std::max(count_ - 1, 1.0);
    op_.mean[channel] = static_cast<float>(op_.mean[channel] * (1 - share) + mean * share);
    op_.variance[channel] =
        static_cast<float>(op_.variance[channel] * (1 - share) + unbiased * share);
  }

  Team& team_;
  BatchNorm& op_;
  Shape shape_;
  int worker_;
  const Parameter& scale_;
  const Parameter& shift_;
  std::vector<std::vector<double>>& moments_;
  NormKernels kernels_;
  decltype(ElementwiseKernels::to_floats) to_floats_;
  double count_;
  std::vector<double> inverse_deviation_;
  int row_pixels_ = 1;
  // Rows for the kernels. The last two hold sums, or the backward pass's correction.
  float* mean_{};
  float* factor_{};
  float* offset_{};
  float* first_{};
  float* second_{};
};

void record_backward(Recorder& recorder, const NormChain& chain, const std::shared_ptr<Norm>& norm,
                     const Slot& x, const Slot& y) {
  std::vector<Slot> parts = recorder.take_gradient_parts(chain.output, 2);
  NormGradient gradient{.dy = parts[0].get(),
                        .more_dy = parts.size() > 1 ? parts[1].get() : nullptr,
                        .y = y.get(),
                        .recomputed = chain.relu && !y ? norm->affine() : RowAffine{}};
  // Writing the gradient out pays if it came from several arrays, as the second pass then reads
  // one.
  const Slot merged = y || parts.size() > 1 ? recorder.allocate_like(chain.output) : Slot();
  recorder.then([norm, x = x.get(), gradient, merged = merged.get()](Run& run) {
    norm->sum_gradients(run, x, gradient, merged);
  });
  if (merged) {
    parts = {merged};
    gradient = {.dy = merged.get()};
  }
  if (chain.residual) recorder.give_gradient(*chain.residual, parts[0]);

  const NodeId input = recorder.graph[chain.norm].inputs[0];
  if (!recorder.wants_gradient(input)) return;
  recorder.wait_for_team();
  const Slot dx = recorder.allocate_like(input);
  recorder.then([norm, x = x.get(), gradient, dx = dx.get()](Run& run) {
    norm->backward(run, x, gradient, dx);
  });
  recorder.give_gradient(input, dx);
}

}  // namespace

void record_norm(Recorder& recorder, const NormChain& chain) {
  const auto norm = std::make_shared<Norm>(recorder, chain.norm);
  const Slot x = recorder.value(recorder.graph[chain.norm].inputs[0]);
  const Slot y = recorder.allocate_like(chain.output);
  recorder.then([norm, x = x.get()](Run& run) { norm->sum_moments(run, x); });
  recorder.wait_for_team();
  recorder.then([norm, x = x.get(),
                 residual = chain.residual ? recorder.value(*chain.residual).get() : nullptr,
                 relu = chain.relu,
                 y = y.get()](Run& run) { norm->forward(run, x, residual, relu, y); });
  recorder.define(chain.output, y);
  recorder.on_backward(chain.output,
                       [=, &recorder, gate = chain.relu && chain.residual ? y : Slot()] {
                         record_backward(recorder, chain, norm, x, gate);
                       });
}

}  // namespace bnnopt::onednn
