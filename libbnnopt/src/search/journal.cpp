#include "search/journal.hpp"

#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "base/checksum.hpp"
#include "base/durable.hpp"
#include "bnnopt/base/error.hpp"
#include "bnnopt/base/files.hpp"

namespace bnnopt {

namespace {

constexpr std::string_view line_start = R"({"crc32":")";

std::string line_of(std::string_view record) {
  return fmt::format("{}{}\",\"record\":{}}}\n", line_start, Checksum().add(record).text(), record);
}

Error cannot_write(const std::filesystem::path& path) {
  return Error{fmt::format("cannot write '{}': {}; mend that and run the search again",
                           path.string(), std::generic_category().message(errno))};
}

}  // namespace

Journal::Journal(std::filesystem::path path, Access access)
    : path_(std::move(path)),
      file_(access == Access::write ? std::fopen(path_.c_str(), "abe") : nullptr, std::fclose) {
  if (access == Access::write && !file_) throw cannot_write(path_);
  if (file_ && flock(fileno(file_.get()), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) throw cannot_write(path_);
    throw Error(fmt::format("another search is using '{}'; wait for it, or choose another folder",
                            path_.parent_path().string()));
  }

  const std::string bytes = read_file(path_);
  const std::size_t after_record = std::string_view("}\n").size();
  const std::size_t frame = line_of("").size();
  std::string_view rest = bytes;
  while (rest.find('\n') != std::string_view::npos) {
    const std::string_view line = rest.substr(0, rest.find('\n') + 1);
    if (line.size() < frame) throw_damaged(records_.size());
    const std::string_view record = line.substr(frame - after_record, line.size() - frame);
    if (line != line_of(record)) throw_damaged(records_.size());
    records_.emplace_back(record);
    size_ += line.size();
    rest.remove_prefix(line.size());
  }
  // Without one whole line, only its start shows that the file is ours to write over.
  if (size_ == 0 && !line_start.starts_with(rest.substr(0, line_start.size()))) throw_damaged(0);
}

void Journal::append(std::string_view record) {
  const std::string line = line_of(record);
  const int file = fileno(file_.get());
  if (ftruncate(file, static_cast<off_t>(size_)) != 0 || !write_and_sync(file, line))
    throw cannot_write(path_);
  if (size_ == 0) sync_folder(path_.parent_path());
  size_ += line.size();
}

void Journal::throw_damaged(std::size_t record) const {
  throw Error(
      fmt::format("line {} of '{}' is damaged or not from bnnopt; restore the file, delete that "
                  "line and all after it, or choose another folder",
                  record + 1, path_.string()));
}

}  // namespace bnnopt
