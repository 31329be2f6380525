#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "bnnopt/base/error.hpp"
#include "bnnopt/base/progress.hpp"
#include "bnnopt/search/trial.hpp"

namespace bnnopt {

/// Runs trials, here or elsewhere. One thread drives it.
class Executor {
 public:
  /// Cancels what is still running.
  virtual ~Executor() = default;

  /// The most trials that may be running at once.
  [[nodiscard]] virtual int capacity() const = 0;
  virtual void start(Trial trial) = 0;
  /// The next trial to end, complete or failed, or nothing if none is running. Meanwhile `progress`
  /// sees the running trials' mean fraction. Once it returns false they are cancelled, and only
  /// those that end in spite of that are still returned.
  [[nodiscard]] virtual std::optional<Trial> wait(const ProgressCallback& progress) = 0;
};

/// A fault for which a trial's point is not to blame, such as a full disk. It ends the search and
/// leaves the trial to be run again.
class SearchFault : public Error {
 public:
  using Error::Error;
};

/// Returns the metrics of `trial.params`. Any exception but `Cancelled` and `SearchFault` makes it
/// a failed trial.
using TrialFunction = std::function<NamedValues(const Trial& trial, const ProgressCallback&)>;

/// Runs trials in this process: with one worker on the thread that waits, else each on a thread of
/// its own. Throws `Error` unless `workers` is from 1 to 1,024.
[[nodiscard]] std::unique_ptr<Executor> make_local_executor(int workers, TrialFunction function);

}  // namespace bnnopt
