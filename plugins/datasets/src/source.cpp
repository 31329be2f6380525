#include "source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <system_error>

namespace bnnopt::datasets {

namespace {

namespace fs = std::filesystem;

constexpr unsigned buffer_bytes = 1U << 18U;
constexpr double max_deflate_ratio = 1032;

bool looks_like_html(std::span<const std::uint8_t> start) {
  std::string text;
  for (const std::uint8_t letter : start) text += static_cast<char>(std::tolower(letter));
  return text.find("<html") != std::string::npos || text.find("<!doctype") != std::string::npos;
}

}  // namespace

Error Source::damaged(std::string_view cause) const {
  return Error{fmt::format("cannot read '{}': {}; download or copy it again", name_, cause)};
}

FileSource::FileSource(const fs::path& path)
    : Source(path.string()), file_(gzopen(path.c_str(), "rbe"), gzclose) {
  if (!file_) throw damaged(std::generic_category().message(errno));
  gzbuffer(file_.get(), buffer_bytes);
  std::vector<std::uint8_t> start(256);
  start.resize(FileSource::read(start));
  if (start.empty()) throw damaged("it is empty");
  if (looks_like_html(start)) throw damaged("it looks like HTML, as a failed download does");
  capacity_ = static_cast<double>(fs::file_size(path)) *
              (gzdirect(file_.get()) == 1 ? 1 : max_deflate_ratio);
  gzrewind(file_.get());
}

std::size_t FileSource::read(std::span<std::uint8_t> bytes) {
  const std::size_t count = gzfread(bytes.data(), 1, bytes.size(), file_.get());
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) throw damaged(std::generic_category().message(errno));
  if (status == Z_BUF_ERROR) throw damaged("it is truncated");
  if (status != Z_OK) throw damaged("its compressed data is damaged");
  return count;
}

std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  if (!fs::is_directory(folder)) return files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.is_regular_file() && !entry.path().filename().string().starts_with('.')) {
      files.push_back(entry);
    }
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace bnnopt::datasets
