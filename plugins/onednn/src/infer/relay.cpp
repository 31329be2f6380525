#include "infer/relay.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace bnnopt::onednn::infer {

Relay::Relay(const Network& network, int threads)
    : network_(network), threads_(threads), queues_(network.graph.exits()) {}

void Relay::prepare(int images) {
  for (int left = images; left > 0; left -= chunk_within(left)) program_for(chunk_within(left));
  if (network_.graph.exits() == 1) return;
  for (int count = 1; count < std::min(images, network_.chunk.images); count *= 2)
    program_for(count);
}

void Relay::run(const Images& images, int first, int end, const Sampling& sampling,
                const LogitSink& sink) {
  // A run that threw may have left some behind.
  for (Queue& queue : queues_) queue.images.clear();
  while (first < end) {
    const int count = chunk_within(end - first);
    Program& program = program_for(count);
    program.read(images, first);
    chunk_.resize(count);
    std::iota(chunk_.begin(), chunk_.end(), first);
    advance(program, 0, sampling, sink);
    drain(network_.chunk.images, sampling, sink);
    first += count;
  }
  drain(1, sampling, sink);
}

int Relay::chunk_within(std::int64_t images) const {
  return static_cast<int>(
      std::bit_floor<std::uint64_t>(std::min<std::int64_t>(images, network_.chunk.images)));
}

Program& Relay::program_for(int images) {
  return programs_.try_emplace(images, network_, images, threads_).first->second;
}

void Relay::advance(Program& program, int exit, const Sampling& sampling, const LogitSink& sink) {
  while (true) {
    const std::vector<int>& waiting = program.run(exit, chunk_, sampling, sink);
    if (++exit == network_.graph.exits()) return;
    if (waiting.size() == chunk_.size()) continue;
    Queue& queue = queues_[exit];
    const std::size_t size = program.state_size(exit);
    queue.states.resize(
        std::max(queue.states.size(), (queue.images.size() + waiting.size()) * size));
    for (const int position : waiting) {
      program.save(exit, position, &queue.states[queue.images.size() * size]);
      queue.images.push_back(chunk_[position]);
    }
    return;
  }
}

void Relay::drain(int least, const Sampling& sampling, const LogitSink& sink) {
  for (int exit = 1; exit < network_.graph.exits(); ++exit) {
    Queue& queue = queues_[exit];
    while (std::ssize(queue.images) >= least) {
      const int count = chunk_within(std::ssize(queue.images));
      const std::int64_t rest = std::ssize(queue.images) - count;
      Program& program = program_for(count);
      for (int position = 0; position < count; ++position)
        program.restore(exit, position,
                        &queue.states[(rest + position) * program.state_size(exit)]);
      chunk_.assign(queue.images.begin() + rest, queue.images.end());
      queue.images.resize(rest);
      advance(program, exit, sampling, sink);
    }
  }
}

}  // namespace bnnopt::onednn::infer
