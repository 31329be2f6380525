#include "source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "naming.hpp"

namespace bnnopt::datasets {

namespace {

namespace fs = std::filesystem;

constexpr unsigned buffer_bytes = 1U << 18U;

bool looks_like_html(std::span<const std::uint8_t> start) {
  const std::string text = lower_case(std::string(start.begin(), start.end()));
  return text.find("<html") != std::string::npos || text.find("<!doctype") != std::string::npos;
}

std::vector<fs::path> entries_in(const fs::path& folder, bool are_folders) {
  std::vector<fs::path> paths;
  if (!fs::is_directory(folder)) return paths;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if ((are_folders ? entry.is_directory() : entry.is_regular_file()) && !is_hidden(entry))
      paths.push_back(entry);
  }
  std::ranges::sort(paths);
  return paths;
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
  size_ = static_cast<double>(fs::file_size(path));
  capacity_ = size_ * (gzdirect(file_.get()) == 1 ? 1 : max_deflate_ratio);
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

double FileSource::fraction() const {
  return std::clamp(static_cast<double>(gzoffset(file_.get())) / size_, 0.0, 1.0);
}

std::vector<fs::path> files_in(const fs::path& folder) { return entries_in(folder, false); }

std::vector<fs::path> folders_in(const fs::path& folder) { return entries_in(folder, true); }

bool is_hidden(const fs::path& path) {
  const std::string name = path.filename().string();
  return name.starts_with('.') || name.starts_with("~$") || name == "__MACOSX" || name == "@eaDir";
}

}  // namespace bnnopt::datasets
