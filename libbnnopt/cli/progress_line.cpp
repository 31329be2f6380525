#include "progress_line.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "text.hpp"

namespace bnnopt::cli {

namespace {

using namespace std::chrono_literals;

constexpr const char* erase_line = "\r\x1b[K";

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressLine::ProgressLine() : is_terminal_(isatty(STDERR_FILENO) == 1) {}

void ProgressLine::show(const Progress& progress) {
  const Clock::time_point now = Clock::now();
  if (progress.stage != first_.stage || progress.fraction < first_.fraction) {
    first_ = progress;
    first_time_ = now;
  }
  if (now < next_draw_) return;
  next_draw_ = now + (is_terminal_ ? 100ms : 5000ms);

  const std::string text = text_of(progress, now);
  // A line that wraps could not be erased.
  const std::string line =
      is_terminal_ ? erase_line + text.substr(0, terminal_width() - 1) : text + '\n';
  std::fputs(line.c_str(), stderr);
  is_drawn_ = is_terminal_;
}

void ProgressLine::clear() noexcept {
  if (is_drawn_) std::fputs(erase_line, stderr);
  is_drawn_ = false;
}

std::string ProgressLine::text_of(const Progress& progress, Clock::time_point now) const {
  constexpr int bar_width = 16;
  const double fraction = std::clamp(progress.fraction, 0.0, 1.0);
  std::string text = progress.stage;
  if (is_terminal_) {
    text += fmt::format(" [{:<{}}]", std::string(static_cast<int>(fraction * bar_width), '#'),
                        bar_width);
  }
  text += fmt::format(" {:3}%", static_cast<int>(100 * fraction));

  const double seconds = std::chrono::duration<double>(now - first_time_).count();
  const double gained = fraction - first_.fraction;
  if (seconds >= 1 && gained > 0) {
    text += fmt::format(", {} left", duration(seconds * (1 - fraction) / gained));
  }
  return progress.detail.empty() ? text : text + ", " + progress.detail;
}

}  // namespace bnnopt::cli
