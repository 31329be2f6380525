#pragma once

#include <functional>
#include <stdexcept>
#include <string>

namespace bnnopt {

struct Progress {
  /// What is running, such as "training".
  std::string stage;
  /// Share of the stage that is done, in [0, 1].
  double fraction = 0;
  /// The latest figures, for people to read.
  std::string detail;
};

/// Called on the thread that made the long call. Return false to cancel. May be empty.
using ProgressCallback = std::function<bool(const Progress&)>;

/// Thrown by a long call whose callback returned false.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("cancelled") {}
};

/// Reports `progress`, and throws `Cancelled` if the callback asks for that.
inline void report(const ProgressCallback& callback, const Progress& progress) {
  if (callback && !callback(progress)) throw Cancelled();
}

}  // namespace bnnopt
