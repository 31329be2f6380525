#include "archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <limits>

#include "naming.hpp"

namespace bnnopt::datasets {

namespace {

namespace fs = std::filesystem;

// libarchive ignores gzip's checksum, so it gets its bytes from a FileSource, which does not.
class Archive {
 public:
  explicit Archive(const fs::path& path) : file_(path) {
    if (extension_of(path) == ".npz") {
      // A zip file's index is at its end, so this tells a truncated one at once, and can skip.
      archive_read_support_format_zip_seekable(handle_.get());
      check(archive_read_open_filename(handle_.get(), path.c_str(), buffer_.size()));
      is_streamed_ = false;
      return;
    }
    archive_read_support_filter_xz(handle_.get());
    archive_read_support_filter_bzip2(handle_.get());
    archive_read_support_format_tar(handle_.get());
    archive_read_support_format_zip_streamable(handle_.get());
    check(archive_read_open(handle_.get(), this, nullptr, supply, nullptr));
  }

  /// Null after the last.
  archive_entry* next_member() {
    archive_entry* entry = nullptr;
    if (check(archive_read_next_header(handle_.get(), &entry)) != ARCHIVE_EOF) return entry;
    while (is_streamed_ && file_.read(buffer_) > 0) {
    }
    return nullptr;
  }

  std::size_t read(std::span<std::uint8_t> bytes) {
    const la_ssize_t count = archive_read_data(handle_.get(), bytes.data(), bytes.size());
    if (count < 0) fail();
    return count;
  }

  [[nodiscard]] double capacity_of(archive_entry* entry) const {
    if (archive_entry_size_is_set(entry) == 0) return std::numeric_limits<double>::infinity();
    const auto claimed = static_cast<double>(archive_entry_size(entry));
    return is_streamed_ ? claimed : std::min(claimed, file_.capacity() * max_deflate_ratio);
  }

 private:
  static la_ssize_t supply(archive* /*handle*/, void* context, const void** block) noexcept {
    auto& self = *static_cast<Archive*>(context);
    *block = self.buffer_.data();
    try {
      return static_cast<la_ssize_t>(self.file_.read(self.buffer_));
    } catch (...) {
      self.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  int check(int status) {
    if (status != ARCHIVE_OK && status != ARCHIVE_EOF && status != ARCHIVE_WARN) fail();
    return status;
  }

  [[noreturn]] void fail() {
    if (failure_) std::rethrow_exception(failure_);
    const char* cause = archive_error_string(handle_.get());
    throw file_.damaged(fmt::format("it is not a whole archive ({})", cause ? cause : "truncated"));
  }

  FileSource file_;
  std::vector<std::uint8_t> buffer_ = std::vector<std::uint8_t>(1U << 20U);
  bool is_streamed_ = true;
  std::exception_ptr failure_;
  std::unique_ptr<archive, int (*)(archive*)> handle_{archive_read_new(), archive_read_free};
};

class Member : public Source {
 public:
  Member(std::string name, Archive& archive, double capacity)
      : Source(std::move(name)), archive_(archive), capacity_(capacity) {}
  std::size_t read(std::span<std::uint8_t> bytes) override { return archive_.read(bytes); }
  [[nodiscard]] double capacity() const override { return capacity_; }

 private:
  Archive& archive_;
  double capacity_;
};

}  // namespace

bool is_archive(const fs::path& path) {
  return is_one_of(extension_of(path), {".tar", ".tgz", ".zip"}) ||
         extension_of(path.stem()) == ".tar";
}

void for_each_member(const fs::path& path, const MemberVisitor& visit) {
  Archive archive(path);
  while (archive_entry* entry = archive.next_member()) {
    const char* name = archive_entry_pathname(entry);
    if (name == nullptr || archive_entry_filetype(entry) != AE_IFREG) continue;
    Member member(fmt::format("{}:{}", path.string(), name), archive, archive.capacity_of(entry));
    visit(name, member);
  }
}

}  // namespace bnnopt::datasets
