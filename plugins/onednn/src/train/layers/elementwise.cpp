#include "train/layers/layers.hpp"

#include <cstring>
#include <vector>

#include "common/masks.hpp"

namespace bnnopt::onednn {

namespace {

// Copies `bytes` of each pixel between two values whose pixels have different sizes.
Action copy_pixels(void* source, std::size_t source_step, void* target, std::size_t target_step,
                   std::size_t bytes, std::int64_t pixels) {
  return [=](Run& run) {
    for (std::int64_t pixel = 0; pixel < run.images * pixels; ++pixel) {
      std::memcpy(advanced(target, pixel * target_step), advanced(source, pixel * source_step),
                  bytes);
    }
  };
}

// Multiplies each image by its own `units` factors. Interleaved images have theirs side by side, as
// their channels are; a factor for each element needs the images apart.
Slot record_masking(Recorder& recorder, NodeId node, const Slot& values, const float* factors,
                    std::int64_t units) {
  const Shape shape = recorder.graph[node].shape;
  const bool per_channel = units == shape.channels;
  const int images = per_channel ? recorder.team.interleave : 1;
  const Slot source = per_channel ? values : record_separating(recorder, node, values);
  const Slot target = recorder.allocate_like(node);
  recorder.then([=, multiply = recorder.elementwise.multiply, source = source.get(),
                 target = target.get(), stride = recorder.bytes_per_image(node)](Run& run) {
    for (int image = 0; image < run.images; image += images) {
      multiply(advanced(source, image * stride), factors + image * units, images * units,
               advanced(target, image * stride), images * shape.size());
    }
  });
  return per_channel ? target : record_interleaving(recorder, node, target);
}

}  // namespace

void record_activation(Recorder& recorder, NodeId node) {
  const NodeId input = recorder.graph[node].inputs[0];
  const auto op = std::get<Activation>(recorder.graph[node].op);
  const Slot y = recorder.allocate_like(node);
  recorder.then([activate = recorder.elementwise.activate, op, x = recorder.value(input).get(),
                 y = y.get(), size = recorder.graph[node].shape.size()](Run& run) {
    activate(op, x, y, run.images * size);
  });
  recorder.define(node, y);
  const Slot kept = derives_from_input(op.function) ? recorder.value(input) : y;
  recorder.on_backward(node, [=, &recorder] {
    recorder.give_gradient(input, record_activation_backward(recorder, node, kept));
  });
}

Slot record_activation_backward(Recorder& recorder, NodeId node, const Slot& kept) {
  const Slot dy = recorder.take_gradient(node);
  Slot dx = recorder.allocate_like(node);
  recorder.then([backward = recorder.elementwise.activate_backward,
                 op = std::get<Activation>(recorder.graph[node].op), kept = kept.get(),
                 dy = dy.get(), dx = dx.get(), size = recorder.graph[node].shape.size()](Run& run) {
    backward(op, kept, dy, dx, run.images * size);
  });
  return dx;
}

void record_add(Recorder& recorder, NodeId node) {
  const std::vector<NodeId>& inputs = recorder.graph[node].inputs;
  const Slot sum = recorder.allocate_like(node);
  recorder.then([add = recorder.elementwise.add, left = recorder.value(inputs[0]).get(),
                 right = recorder.value(inputs[1]).get(), sum = sum.get(),
                 size = recorder.graph[node].shape.size()](Run& run) {
    add(left, right, sum, run.images * size);
  });
  recorder.define(node, sum);
  recorder.on_backward(node, [=, &recorder] {
    const Slot gradient = recorder.take_gradient(node);
    for (const NodeId input : inputs) recorder.give_gradient(input, gradient);
  });
}

void record_concat(Recorder& recorder, NodeId node) {
  const std::int64_t pixels = recorder.graph[node].shape.pixels();
  const std::size_t step = recorder.bytes_per_image(node) / pixels;
  const auto for_each_part = [=, &recorder](void* whole, auto&& visit) {
    for (const NodeId input : recorder.graph[node].inputs) {
      const std::size_t bytes = recorder.bytes_per_image(input) / pixels;
      visit(input, whole, bytes);
      whole = advanced(whole, bytes);
    }
  };
  const Slot y = recorder.allocate_like(node);
  for_each_part(y.get(), [&](NodeId input, void* part, std::size_t bytes) {
    recorder.then(copy_pixels(recorder.value(input).get(), bytes, part, step, bytes, pixels));
  });
  recorder.define(node, y);
  recorder.on_backward(node, [=, &recorder] {
    const Slot dy = recorder.take_gradient(node);
    for_each_part(dy.get(), [&](NodeId input, void* part, std::size_t bytes) {
      const Slot dx = recorder.allocate_like(input);
      recorder.then(copy_pixels(part, step, dx.get(), bytes, bytes, pixels));
      recorder.give_gradient(input, dx);
    });
  });
}

void record_flatten(Recorder& recorder, NodeId node) {
  const NodeId input = recorder.graph[node].inputs[0];
  recorder.define(node, record_separating(recorder, input, recorder.value(input)));
  recorder.on_backward(node, [=, &recorder] {
    recorder.give_gradient(input,
                           record_interleaving(recorder, input, recorder.take_gradient(node)));
  });
}

void record_dropout(Recorder& recorder, NodeId node) {
  const NodeId input = recorder.graph[node].inputs[0];
  const auto op = std::get<Dropout>(recorder.graph[node].op);
  const std::int64_t units = op.units(recorder.graph[node].shape);
  float* factors = recorder.allocate_floats(recorder.team.run_size * units);
  recorder.then([=, draw = mask_kernel(), seed = recorder.team.options.seed](Run& run) {
    for (int image = 0; image < run.images; ++image) {
      draw(op,
           {.seed = seed,
            .layer = static_cast<std::uint32_t>(op.layer),
            .image = run.batch->first_image + run.first + image},
           units, factors + image * units);
    }
  });
  recorder.define(node, record_masking(recorder, node, recorder.value(input), factors, units));
  recorder.on_backward(node, [=, &recorder] {
    recorder.give_gradient(
        input, record_masking(recorder, node, recorder.take_gradient(node), factors, units));
  });
}

}  // namespace bnnopt::onednn
