#include "train/layers/layers.hpp"

#include <limits>

#include "train/kernels/pool.hpp"

namespace bnnopt::onednn {

namespace {

enum class Side { input, output };

// For each pixel on `side` of a pool, those that it is linked to on the other.
PixelLinks links_of(const Team& team, NodeId node, Side side) {
  const Graph& graph = team.graph;
  const auto& pool = std::get<Pool>(graph[node].op);
  const Shape input = graph[graph[node].inputs[0]].shape;
  const Shape output = graph[node].shape;
  const bool forward = side == Side::output;
  PixelLinks links{.other_pixels = static_cast<int>((forward ? input : output).pixels()),
                   .channels = input.channels,
                   .interleave = team.interleave};
  links.of_pixel.resize((forward ? output : input).pixels());
  for (int to = 0; to < output.pixels(); ++to) {
    const float weight =
        1 / static_cast<float>(pool.divisor(input, to / output.width, to % output.width));
    pool.window.for_each_tap(
        input, to / output.width, to % output.width, [&](int /*tap*/, int y, int x) {
          const int from = y * input.width + x;
          links.of_pixel[forward ? to : from].push_back({forward ? from : to, weight});
        });
  }
  return links;
}

Slot record_blend(Recorder& recorder, const PoolChain& chain, Side side, const Slot& source) {
  Slot target = recorder.allocate_like(side == Side::output ? chain.output : chain.input);
  recorder.then([blend = pool_kernels(recorder.team.element).blend,
                 links = links_of(recorder.team, chain.pool, side), source = source.get(),
                 target = target.get()](Run& run) { blend(links, run.images, source, target); });
  return target;
}

}  // namespace

Slot record_max_pool_backward(Recorder& recorder, const PoolChain& chain, const Slot& dy,
                              const Slot& winners) {
  Slot dx = recorder.allocate_like(chain.input);
  recorder.then([backward = pool_kernels(recorder.team.element).max_backward,
                 links = links_of(recorder.team, chain.pool, Side::input), dy = dy.get(),
                 winners = static_cast<std::int32_t*>(winners.get()),
                 dx = dx.get()](Run& run) { backward(links, run.images, dy, winners, dx); });
  return dx;
}

Slot record_max_pool_forward(Recorder& recorder, const PoolChain& chain, const Slot& x) {
  const Slot y = recorder.allocate_like(chain.output);
  Slot winners = recorder.allocate(
      recorder.team.run_size * recorder.graph[chain.output].shape.size() * sizeof(std::int32_t));
  recorder.then([max = pool_kernels(recorder.team.element).max,
                 links = links_of(recorder.team, chain.pool, Side::output), x = x.get(),
                 floor = chain.relu ? 0 : -std::numeric_limits<float>::infinity(), y = y.get(),
                 winners = static_cast<std::int32_t*>(winners.get())](Run& run) {
    max(links, run.images, x, floor, y, winners);
  });
  recorder.define(chain.output, y);
  return winners;
}

void record_pool(Recorder& recorder, const PoolChain& chain) {
  const Slot x = recorder.value(chain.input);
  if (std::get<Pool>(recorder.graph[chain.pool].op).reduction == Reduction::max) {
    recorder.on_backward(
        chain.output, [&recorder, chain, winners = record_max_pool_forward(recorder, chain, x)] {
          recorder.give_gradient(
              chain.input, record_max_pool_backward(recorder, chain,
                                                    recorder.take_gradient(chain.output), winners));
        });
    return;
  }
  recorder.define(chain.output, record_blend(recorder, chain, Side::output, x));
  recorder.on_backward(chain.output, [&recorder, chain] {
    recorder.give_gradient(chain.input, record_blend(recorder, chain, Side::input,
                                                     recorder.take_gradient(chain.output)));
  });
}

}  // namespace bnnopt::onednn
