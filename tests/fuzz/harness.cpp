#include "harness.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <utility>

#include "bnnopt/base/temporary_folder.hpp"

namespace bnnopt::fuzz {

namespace {

constexpr std::string_view mark = "\n-----\n";

std::string with_zeros(std::string_view part) {
  std::string bytes;
  for (std::size_t at = 0; (at = part.find(zeros)) != std::string_view::npos;) {
    bytes.append(part.substr(0, at)).append(1024, '\0');
    part.remove_prefix(at + zeros.size());
  }
  return bytes.append(part);
}

}  // namespace

int Input::choice(int count) {
  if (empty()) return 0;
  const auto digit = static_cast<unsigned char>(rest_.front() - '0');
  rest_.remove_prefix(1);
  return digit % count;
}

std::string Input::part() {
  const std::string_view part = rest_.substr(0, rest_.find(mark));
  rest_.remove_prefix(std::min(rest_.size(), part.size() + mark.size()));
  return with_zeros(part);
}

std::string Input::rest() { return with_zeros(std::exchange(rest_, {})); }

std::string joined(std::initializer_list<std::string_view> parts) {
  return fmt::to_string(fmt::join(parts, mark));
}

const std::vector<Harness>& harnesses() {
  static const std::vector all{model_harness(),    journal_harness(), onnx_harness(),
                               numpy_harness(),    csv_harness(),     idx_harness(),
                               cifar_harness(),    svhn_harness(),    picture_harness(),
                               training_harness(), fields_harness()};
  return all;
}

std::string refusal_of(const Harness& harness, std::string_view input) {
  const TemporaryFolder folder;
  try {
    harness.read(Input(input), folder.path());
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

void put(const fs::path& path, std::string_view bytes) {
  fs::create_directories(path.parent_path());
  if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush))
    throw InternalError(fmt::format("cannot write '{}'", path.string()));
}

}  // namespace bnnopt::fuzz
