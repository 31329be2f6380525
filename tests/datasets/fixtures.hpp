#pragma once

#include <archive.h>
#include <archive_entry.h>

#include <map>

#include "bnnopt/base/files.hpp"
#include "bnnopt/flow/load.hpp"
#include "bnnopt/plugins/datasets.hpp"

namespace bnnopt::test {

namespace fs = std::filesystem;
using Files = std::map<std::string, std::string>;
using Floats = std::vector<float>;
using Labels = std::vector<int>;
using Names = std::vector<std::string>;

inline Data load(const fs::path& source, const ReadOptions& options = {}) {
  Registry registry;
  register_datasets(registry);
  return load_data(registry, source, options);
}

inline void write_all(const fs::path& folder, const Files& files) {
  for (const auto& [name, bytes] : files) write_file(folder / name, bytes);
}

inline std::string packed(const Files& files, int format, int filter) {
  std::size_t room = 1U << 14U;
  for (const auto& [name, content] : files) room += 2048 + 2 * (name.size() + content.size());
  std::string bytes(room, '\0');
  std::size_t size = 0;
  archive* writer = archive_write_new();
  archive_write_set_format(writer, format);
  archive_write_add_filter(writer, filter);
  archive_write_open_memory(writer, bytes.data(), bytes.size(), &size);
  for (const auto& [name, content] : files) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, std::ssize(content));
    if (archive_write_header(writer, entry) >= ARCHIVE_WARN)
      archive_write_data(writer, content.data(), content.size());
    archive_entry_free(entry);
  }
  archive_write_close(writer);
  archive_write_free(writer);
  return bytes.substr(0, size);
}

inline std::string gzipped(const std::string& bytes) {
  return packed({{"data", bytes}}, ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_GZIP);
}

inline std::vector<float> pixels_of(const Dataset& data, int image) {
  std::vector<float> values(data.shape().size());
  data.read(image, values);
  return values;
}

inline Labels labels_of(const Dataset& data) {
  return {data.labels().begin(), data.labels().end()};
}

inline Names classes_of(const Dataset& data) { return data.description().class_names; }

}  // namespace bnnopt::test
