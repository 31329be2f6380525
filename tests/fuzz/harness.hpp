#pragma once

#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "bnnopt/base/error.hpp"
#include "bnnopt/base/random.hpp"

namespace bnnopt::fuzz {

namespace fs = std::filesystem;
using Seeds = std::vector<std::string>;

/// What the fuzzer has made. A harness takes choices and parts from its start.
class Input {
 public:
  explicit Input(std::string_view bytes) : rest_(bytes) {}

  /// In [0, count), from one byte. A seed writes it as a digit.
  int choice(int count);
  /// Up to the next of the marks that `joined` writes.
  std::string part();
  std::string rest();
  [[nodiscard]] bool empty() const { return rest_.empty(); }

 private:
  std::string_view rest_;
};

/// The input that has these parts.
[[nodiscard]] std::string joined(std::initializer_list<std::string_view> parts);

/// In a part, it stands for 1024 zero bytes, so that the fuzzer does not spend its time on pixels.
inline const std::string zeros = "<KiB>";

struct Harness {
  std::string_view name;
  /// Inputs that `read` takes without an error.
  Seeds (*seeds)();
  /// Makes files of `input` in the empty `folder`, has the parser read them, and uses the result.
  /// It may throw `Error`. Any other exception is a finding.
  void (*read)(Input input, const fs::path& folder);
  /// A change that respects the format's syntax, to take turns with libFuzzer's own. May be null.
  void (*mutate)(std::string& input, Random& random) = nullptr;
};

[[nodiscard]] const std::vector<Harness>& harnesses();

/// Runs `harness` in a new folder. Returns the message of its `Error`, which is empty for none.
std::string refusal_of(const Harness& harness, std::string_view input);

/// Unlike `write_file`, it does not wait for the disk.
void put(const fs::path& path, std::string_view bytes);

/// Runs `use` on what a parser has accepted, which must not fail, not even with an `Error`.
void require_usable(auto&& use) {
  try {
    use();
  } catch (const Error& error) {
    throw InternalError(std::string("it was accepted, but: ") + error.what());
  }
}

[[nodiscard]] Harness cifar_harness();
[[nodiscard]] Harness csv_harness();
[[nodiscard]] Harness fields_harness();
[[nodiscard]] Harness idx_harness();
[[nodiscard]] Harness journal_harness();
[[nodiscard]] Harness model_harness();
[[nodiscard]] Harness numpy_harness();
[[nodiscard]] Harness onnx_harness();
[[nodiscard]] Harness picture_harness();
[[nodiscard]] Harness svhn_harness();
[[nodiscard]] Harness training_harness();

}  // namespace bnnopt::fuzz
