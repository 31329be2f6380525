// `Vaccelerator INPUT OUTPUT` streams the images of INPUT through the accelerator, writes a line of
// result words for each to OUTPUT, and prints the latency and the interval in cycles. INPUT holds
// the number of images, the five settings, and then each image's codes.
//
// It first times four images with ports that never stall. It then resets the design in the middle
// of an image, and runs all images back to back, the first few with random stalls on both ports.
#include <cstdint>
#include <fstream>
#include <functional>
#include <iostream>
#include <random>
#include <stdexcept>
#include <vector>

#include "Vaccelerator.h"
#include "design.h"
#include "verilated.h"

namespace {

using Cycle = std::int64_t;
using Words = std::vector<std::uint32_t>;

constexpr int timed_images = 4;
constexpr int stalled_images = 6;

struct Input {
  std::int64_t images = 0;
  std::uint32_t seed = 0, first_image = 0, samples = 0, dropout = 0, exit_threshold = 0;
  std::vector<std::uint64_t> beats;

  explicit Input(const char* path) {
    std::ifstream file(path);
    file >> images >> seed >> first_image >> samples >> dropout >> exit_threshold;
    while (file && static_cast<std::int64_t>(beats.size()) < images * image_beats) {
      beats.push_back(0);
      for (int i = 0, code = 0; i < values_per_beat && file >> code; ++i)
        beats.back() |= std::uint64_t{static_cast<std::uint16_t>(code)} << 16 * i;
    }
    if (!file || images < 1) throw std::runtime_error("the input file is missing or too short");
  }
};

class Bench {
 public:
  // Takes a result, and the cycles from the first pixel of the run to its last word.
  using Take = std::function<void(const Words&, Cycle)>;

  Bench(VerilatedContext& context, const Input& input) : design_(&context), input_(input) {}

  // The settings are there for one cycle only.
  void reset() {
    design_.image_tvalid = design_.result_tready = design_.aresetn = 0;
    set(0);
    tick();
    design_.aresetn = 1;
    set(~0U);
    for (int cycle = 0; cycle < 100; ++cycle) tick();
    sent_ = results_ = cycle_ = last_beat_ = image_pause_ = result_pause_ = 0;
    words_.clear();
    is_held_ = false;
  }

  // Offers `beats`, going round the input's images, until `is_done`.
  void run(std::int64_t beats, int stalls_until, const Take& take,
           const std::function<bool()>& is_done) {
    const Cycle patience = 8 * planned_latency * (1 + input_.samples / planned_samples) + 1000;
    while (!is_done()) {
      stalls_ = results_ < stalls_until;
      cycle(beats, take);
      if (cycle_ - last_beat_ > patience) throw std::runtime_error("the stages deadlock");
    }
  }

  std::int64_t sent() const { return sent_; }
  std::int64_t results() const { return results_; }

 private:
  void set(std::uint32_t flipped) {
    design_.seed = input_.seed ^ flipped;
    design_.first_image = input_.first_image ^ flipped;
    design_.samples = (input_.samples ^ flipped) & 0x1FFFF;
    design_.dropout = (input_.dropout ^ flipped) & 0x1FFFF;
    design_.exit_threshold = (input_.exit_threshold ^ flipped) & 0x3FFFF;
  }

  void tick() {
    design_.aclk = 0;
    design_.eval();
    design_.aclk = 1;
    design_.eval();
  }

  // A port stalls now and then, and at times for long enough to fill or drain every FIFO.
  bool may_move(Cycle& paused_until) {
    if (!stalls_) return true;
    if (cycle_ >= paused_until && random_() % planned_latency == 0)
      paused_until = cycle_ + random_() % (3 * planned_latency);
    return cycle_ >= paused_until && random_() % 3 != 0;
  }

  // The design's outputs come from registers, so they are known before the clock's edge.
  void cycle(std::int64_t beats, const Take& take) {
    if (!design_.image_tvalid) {
      design_.image_tvalid = sent_ < beats && may_move(image_pause_);
      const std::uint64_t beat = design_.image_tvalid ? sent_ : random_();
      design_.image_tdata = input_.beats[beat % input_.beats.size()];
      design_.image_tlast = (sent_ + 1) % image_beats == 0;
    }
    design_.result_tready = may_move(result_pause_);
    const bool sends = design_.image_tvalid && design_.image_tready;
    ++cycle_;
    receive(take);
    tick();
    if (!sends) return;
    ++sent_;
    last_beat_ = cycle_;
    design_.image_tvalid = 0;
  }

  void receive(const Take& take) {
    if (is_held_ && !(design_.result_tvalid && design_.result_tdata == held_word_))
      throw std::runtime_error("a result changed while the port was stalled");
    is_held_ = design_.result_tvalid && !design_.result_tready;
    held_word_ = design_.result_tdata;
    if (!design_.result_tvalid || is_held_) return;
    last_beat_ = cycle_;
    words_.push_back(design_.result_tdata);
    if (design_.result_tlast != (words_.size() == result_beats))
      throw std::runtime_error("TLAST is misplaced");
    if (!design_.result_tlast) return;
    take(words_, cycle_);
    words_.clear();
    ++results_;
  }

  Vaccelerator design_;
  const Input& input_;
  std::mt19937_64 random_{input_.seed + input_.first_image};
  bool stalls_ = false;
  Cycle cycle_ = 0, last_beat_ = 0, image_pause_ = 0, result_pause_ = 0;
  std::int64_t sent_ = 0, results_ = 0;
  Words words_;
  bool is_held_ = false;
  std::uint32_t held_word_ = 0;
};

void simulate(const Input& input, const char* path) {
  // Registers and memories start with random bits, so that a missing reset shows.
  VerilatedContext context;
  context.randReset(2);
  context.randSeed(1);
  Bench bench(context, input);

  std::vector<Words> timed;
  std::vector<Cycle> ends;
  const auto time = [&](const Words& words, Cycle cycle) {
    timed.push_back(words);
    ends.push_back(cycle);
  };
  const std::int64_t beats = timed_images * image_beats;
  bench.reset();
  bench.run(beats, 0, time, [&] { return bench.results() == timed_images; });
  std::cout << "latency " << ends[0] << "\ninterval " << ends[3] - ends[2] << std::endl;

  const std::int64_t cut = beats + image_beats * 5 / 2;
  bench.run(cut, 0, time, [&] { return bench.sent() == cut; });
  bench.reset();

  std::ofstream output(path);
  const auto write = [&](const Words& words, Cycle /*cycle*/) {
    if (bench.results() < timed_images && words != timed[bench.results()])
      throw std::runtime_error("stalls or a reset changed a result");
    for (std::size_t i = 0; i < words.size(); ++i) output << (i > 0 ? " " : "") << words[i];
    output << std::endl;
  };
  bench.run(input.images * image_beats, stalled_images, write,
            [&] { return bench.results() == input.images; });
  if (!output) throw std::runtime_error("cannot write the output file");
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("usage: Vaccelerator INPUT OUTPUT");
  simulate(Input(argv[1]), argv[2]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
