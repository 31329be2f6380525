#include "bnnopt/base/files.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <random>
#include <system_error>

#include "base/durable.hpp"
#include "bnnopt/base/error.hpp"

namespace bnnopt {

namespace {

namespace fs = std::filesystem;

std::string last_error() { return std::generic_category().message(errno); }

Error cannot_write(const fs::path& path, std::string_view cause) {
  return Error{fmt::format("cannot write '{}': {}; choose another path", path.string(), cause)};
}

bool write_new(const fs::path& path, std::string_view bytes, fs::file_status replaced) {
  std::FILE* file = std::fopen(path.c_str(), "wbxe");
  if (file == nullptr) return false;
  if (fs::exists(replaced)) fchmod(fileno(file), static_cast<mode_t>(replaced.permissions()));
  const bool written = write_and_sync(fileno(file), bytes);
  return std::fclose(file) == 0 && written;
}

}  // namespace

std::string read_file(const fs::path& path) {
  std::error_code error;
  const auto size = fs::file_size(path, error);
  std::string bytes(error ? 0 : size, '\0');
  if (error || !std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    throw Error(fmt::format("cannot read '{}': {}; check the path", path.string(),
                            error ? error.message() : last_error()));
  }
  return bytes;
}

void require_writable(const fs::path& path) {
  std::error_code ignored;
  if (!path.has_filename() || (fs::exists(path, ignored) && !fs::is_regular_file(path, ignored))) {
    throw cannot_write(path, "it does not name a regular file");
  }
  fs::path folder = fs::absolute(path).parent_path();
  while (!fs::exists(folder, ignored)) folder = folder.parent_path();
  if (!fs::is_directory(folder, ignored)) {
    throw cannot_write(path, fmt::format("'{}' is not a folder", folder.string()));
  }
  if (access(folder.c_str(), W_OK | X_OK) != 0) throw cannot_write(path, last_error());
}

void write_file(const fs::path& path, std::string_view bytes) {
  require_writable(path);
  std::error_code error;
  // Renaming onto a link would replace the link, and leave its file as it was.
  const fs::path target = fs::weakly_canonical(fs::absolute(path), error);
  if (!error) fs::create_directories(target.parent_path(), error);
  if (error) throw cannot_write(path, error.message());

  // The id of a thread is not unique in a folder that several machines share.
  const fs::path partial =
      fmt::format("{}.{:08x}{}", target.string(), std::random_device()(), partial_extension);
  if (!write_new(partial, bytes, fs::status(target, error)) ||
      std::rename(partial.c_str(), target.c_str()) != 0) {
    const std::string cause = last_error();
    fs::remove(partial, error);
    throw Error(
        fmt::format("cannot write '{}': {}; mend that and try again", path.string(), cause));
  }
  sync_folder(target.parent_path());
}

}  // namespace bnnopt
