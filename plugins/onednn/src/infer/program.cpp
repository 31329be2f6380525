#include "infer/program.hpp"

#include <algorithm>
#include <numeric>

namespace bnnopt::onednn::infer {

Program::Program(const Network& network, int images, int threads)
    : network_(network),
      workspace_{.threads = threads},
      schedule_(make_schedule(network, images, workspace_)),

      logits_({images, network.passes, network.graph.classes()}) {
  place_values(schedule_, arena_);
  workspace_.scratch = static_cast<float*>(arena_.allocate(workspace_.scratch_bytes));
}

void Program::run(const Images& images, int first, const Sampling& sampling,
                  const LogitSink& sink) {
  const Value& input = schedule_.values.front();
  const std::size_t size = input.shape.size();
  for (int image = 0; image < input.items; ++image)
    images.read(first + image, {input.data + image * size, size});
  waiting_.resize(input.items);
  std::iota(waiting_.begin(), waiting_.end(), 0);

  const int group = network_.chunk.passes;
  for (int exit = 0; exit < network_.graph.exits() && !waiting_.empty(); ++exit) {
    const Stage& stage = schedule_.stages[exit];
    for (const Task& task : stage.once) task.step();
    for (int pass = 0; pass < network_.passes; pass += group) {
      workspace_.draw = {sampling.seed, sampling.first_image + first,
                         static_cast<std::uint32_t>(pass), group};
      for (const Task& task : stage.per_group) task.step();
      collect(*stage.logits, pass);
    }
    std::erase_if(waiting_,
                  [&](int image) { return !sink(first + image, exit, logits_.row(image)); });
  }
}

void Program::collect(const Value& logits, int first_pass) {
  const int classes = logits.shape.channels;
  const int passes = std::min(network_.chunk.passes, network_.passes - first_pass);
  // An exit without dropout has one item for all passes.
  const int items_per_image = logits.items / logits_.dim(0);
  const std::int64_t pass_stride = items_per_image > 1 ? logits.item_stride() : 0;
  const std::int64_t class_stride = logits.channel_stride();
  for (const int image : waiting_) {
    const float* from = logits.data + image * items_per_image * logits.item_stride();
    float* to = &logits_.row(image)[static_cast<std::size_t>(first_pass) * classes];
    for (int pass = 0; pass < passes; ++pass, from += pass_stride) {
      for (int index = 0; index < classes; ++index) *to++ = from[index * class_stride];
    }
  }
}

}  // namespace bnnopt::onednn::infer
