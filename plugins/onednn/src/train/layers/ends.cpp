#include "train/layers/layers.hpp"

#include <vector>

namespace bnnopt::onednn {

void record_input(Recorder& recorder) {
  const std::int64_t size = recorder.graph.input_shape().size();
  const Slot x = recorder.allocate_like(0);
  recorder.then([size, x = x.get(), stride = recorder.bytes_per_image(0),
                 image = recorder.allocate_floats(size),
                 from_floats = recorder.elementwise.from_floats](Run& run) {
    for (int index = 0; index < run.images; ++index) {
      run.batch->images.read(run.first + index, std::span(image, size));
      from_floats(image, advanced(x, index * stride), size);
    }
  });
  recorder.define(0, record_interleaving(recorder, 0, x));
}

void record_loss(Recorder& recorder) {
  struct Exit {
    void* logits;
    void* gradient;
  };
  std::vector<Exit> exits;
  std::vector<Slot> gradients;
  for (const NodeId node : recorder.graph.outputs) {
    const Slot& gradient = gradients.emplace_back(recorder.allocate_like(node));
    exits.push_back({recorder.value(node).get(), gradient.get()});
    recorder.give_gradient(node, gradient);
  }
  const std::int64_t classes = recorder.graph.classes();
  const std::int64_t size = std::ssize(exits) * classes;
  recorder.then([=, kernels = recorder.elementwise,
                 stride = recorder.bytes_per_image(recorder.graph.outputs[0]),
                 logits = std::span(recorder.allocate_floats(size), size),
                 slopes = std::span(recorder.allocate_floats(size), size),
                 share = 1 / static_cast<float>(recorder.team.options.batch_size)](Run& run) {
    for (int image = 0; image < run.images; ++image) {
      for (std::size_t exit = 0; exit < exits.size(); ++exit) {
        kernels.to_floats(advanced(exits[exit].logits, image * stride), &logits[exit * classes],
                          classes);
      }
      run.loss += run.batch->loss(run.first + image, logits, slopes);
      for (float& slope : slopes) slope *= share;
      for (std::size_t exit = 0; exit < exits.size(); ++exit) {
        kernels.from_floats(&slopes[exit * classes], advanced(exits[exit].gradient, image * stride),
                            classes);
      }
    }
  });
}

}  // namespace bnnopt::onednn
