#include "infer/program.hpp"

#include <algorithm>

namespace bnnopt::onednn::infer {

Program::Program(const Network& network, int images, int threads)
    : network_(network),
      workspace_{.threads = threads},
      schedule_(make_schedule(network, images, workspace_)),
      logits_({images, network.passes, network.graph.classes()}) {
  place_values(schedule_, arena_);
  workspace_.scratch = static_cast<float*>(arena_.allocate(workspace_.scratch_bytes));
}

void Program::read(const Images& images, int first) {
  const Value& input = schedule_.values.front();
  const std::size_t size = input.shape.size();
  for (int image = 0; image < input.items; ++image)
    images.read(first + image, {input.data + image * size, size});
}

const std::vector<int>& Program::run(int exit, std::span<const int> images,
                                     const Sampling& sampling, const LogitSink& sink) {
  const Stage& stage = schedule_.stages[exit];
  const int group = network_.chunk.passes;
  for (const Task& task : stage.once) task.step();
  for (int pass = 0; pass < network_.passes; pass += group) {
    workspace_.draw = {sampling.seed, sampling.first_image, images,
                       static_cast<std::uint32_t>(pass), group};
    for (const Task& task : stage.per_group) task.step();
    collect(*stage.logits, pass);
  }
  waiting_.clear();
  for (int position = 0; position < std::ssize(images); ++position) {
    if (sink(images[position], exit, logits_.row(position))) waiting_.push_back(position);
  }
  return waiting_;
}

std::int64_t Program::state_size(int exit) const {
  std::int64_t size = 0;
  for (const Value* value : schedule_.stages[exit].carried)
    size += value->shape.size() * (value->items / logits_.dim(0));
  return size;
}

void Program::for_each_run(int exit, int position, const auto& visit) const {
  for (const Value* value : schedule_.stages[exit].carried) {
    const std::int64_t items = value->items / logits_.dim(0);
    float* first = value->data + position * items * value->item_stride();
    if (!value->in_planes()) {
      visit(first, items * value->shape.size(), 1);
      continue;
    }
    for (int channel = 0; channel < value->shape.channels; ++channel) {
      for (int item = 0; item < items; ++item)
        visit(first + channel * value->channel_stride() + item, value->shape.pixels(),
              value->items);
    }
  }
}

void Program::save(int exit, int position, float* state) const {
  for_each_run(exit, position, [&](const float* from, std::int64_t count, std::int64_t stride) {
    for (std::int64_t at = 0; at < count; ++at) state[at] = from[at * stride];
    state += count;
  });
}

void Program::restore(int exit, int position, const float* state) {
  for_each_run(exit, position, [&](float* to, std::int64_t count, std::int64_t stride) {
    for (std::int64_t at = 0; at < count; ++at) to[at * stride] = state[at];
    state += count;
  });
}

void Program::collect(const Value& logits, int first_pass) {
  const int classes = logits.shape.channels;
  const int passes = std::min(network_.chunk.passes, network_.passes - first_pass);
  // An exit without dropout has one item for all passes.
  const int items_per_image = logits.items / logits_.dim(0);
  const std::int64_t pass_stride = items_per_image > 1 ? logits.item_stride() : 0;
  const std::int64_t class_stride = logits.channel_stride();
  for (int image = 0; image < logits_.dim(0); ++image) {
    const float* from = logits.data + image * items_per_image * logits.item_stride();
    float* to = &logits_.row(image)[static_cast<std::size_t>(first_pass) * classes];
    for (int pass = 0; pass < passes; ++pass, from += pass_stride) {
      for (int index = 0; index < classes; ++index) *to++ = from[index * class_stride];
    }
  }
}

}  // namespace bnnopt::onednn::infer
