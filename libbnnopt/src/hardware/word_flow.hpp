#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "hardware/steps.hpp"

// When each word passes through one stage.
namespace bnnopt {

using Cycle = std::int64_t;

/// A FIFO or a line buffer.
struct Channel {
  std::int64_t depth = 0;
  std::int64_t frame_words = 0;
  /// From a word's last step until its place is given up.
  int lag = 0;
  /// When each word can be read, and when its place can be written again.
  std::vector<Cycle> written;
  std::vector<Cycle> freed;
};

/// A pipeline that takes the same steps for each frame. All of it stands still while the word at
/// its end finds no room, so it counts its own *ticks*: the cycles in which it moves.
class WordFlow {
 public:
  struct Layout {
    /// Positions among the channels.
    std::vector<int> inputs;
    std::vector<int> outputs;
    std::vector<Step> steps;
    int frames = 1;
    int pipeline_depth = 0;
    /// A cache makes several frames of each that it reads.
    int frames_per_input = 1;
    /// After so many frames it rests for so many ticks.
    int frames_per_image = 1;
    int closing_ticks = 0;
  };

  explicit WordFlow(Layout layout) : layout_(std::move(layout)) {}

  /// Goes as far as what is known of `channels` allows. Returns whether it got anywhere.
  bool run(std::span<Channel> channels);

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] bool is_done() const {
    return frame_ == layout_.frames && stalled_.size() == exits_.size();
  }
  [[nodiscard]] Cycle first_cycle() const { return first_cycle_; }
  /// When each image's last step has passed through the pipeline, if no later word holds it up.
  [[nodiscard]] const std::vector<Cycle>& image_ends() const { return image_ends_; }

 private:
  struct Release {
    int channel;
    std::int64_t words;
    Cycle tick;
  };

  // The planner spends its time in these. A shared library inlines only what is declared so.
  [[nodiscard]] inline std::optional<Cycle> cycle_of(Cycle tick, std::size_t& exited) const;
  [[nodiscard]] inline std::optional<Cycle> first_tick_from(Cycle cycle);
  [[nodiscard]] inline std::int64_t position(const Channel& input, int word) const;
  inline bool write_word(std::span<Channel> channels);
  inline bool release_words(std::span<Channel> channels);
  inline bool take_step(std::span<Channel> channels);

  Layout layout_;
  int frame_ = 0;
  std::size_t step_ = 0;
  Cycle tick_ = 0;
  // The tick at which each word reaches the end and, once it is written, all stalls up to then.
  std::vector<Cycle> exits_;
  std::vector<Cycle> stalled_;
  std::vector<Release> releases_;
  std::size_t released_ = 0;
  // The words that had reached the end by the latest step, and by the latest release.
  std::size_t exited_by_step_ = 0;
  std::size_t exited_by_release_ = 0;
  Cycle first_cycle_ = 0;
  std::vector<Cycle> image_ends_;
};

/// Runs them in turn until none gets any further.
void run_flows(std::span<WordFlow> flows, std::span<Channel> channels);

}  // namespace bnnopt
