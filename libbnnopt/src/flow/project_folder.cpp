#include "flow/project_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/checked_json.hpp"
#include "base/checksum.hpp"
#include "bnnopt/base/error.hpp"
#include "bnnopt/base/files.hpp"
#include "bnnopt/base/temporary_folder.hpp"
#include "bnnopt/ir/model_file.hpp"

namespace bnnopt {

namespace {

namespace fs = std::filesystem;
using Json = CheckedJson;
using Checksums = std::map<std::string, std::uint32_t>;

constexpr int format_version = 1;
constexpr const char* manifest_name = "bnnopt.json";
constexpr const char* model_name = "model.bnn";

std::uint32_t checksum(const std::string& bytes) { return Checksum().add(bytes).value(); }

// Unlike fs::exists, true for a link that leads nowhere.
bool is_taken(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

auto from_manifest(const fs::path& folder, auto&& read) {
  const fs::path path = folder / manifest_name;
  if (!is_taken(path)) {
    throw Error(fmt::format("'{}' has no {}; name a folder that export has written",
                            folder.string(), manifest_name));
  }
  try {
    const Json json = Json::parse(read_file(path));
    if (const int version = json.at("format_version"); version > format_version) {
      throw Error(
          fmt::format("'{}' has format version {}; use a newer bnnopt", path.string(), version));
    }
    return read(json);
  } catch (const Json::exception& error) {
    throw Error(
        fmt::format("'{}' is damaged ({}); export to a new folder", path.string(), error.what()));
  }
}

// The files of an earlier export, without its manifest.
Checksums generated_files(const fs::path& folder) {
  if (!has_manifest(folder)) return {};
  return from_manifest(folder, [&](const Json& json) {
    auto files = json.at("files").get<Checksums>();
    for (const auto& [name, unused] : files) {
      if (fs::path(name).is_absolute() || std::ranges::count(fs::path(name), "..") > 0) {
        throw Error(fmt::format("'{}' lists '{}', which is outside it; export to a new folder",
                                folder.string(), name));
      }
    }
    return files;
  });
}

std::string manifest_text(const Manifest& manifest, const ProjectFiles& files) {
  Json json{{"format_version", format_version},
            {"emitter", manifest.emitter},
            {"samples", manifest.samples}};
  // For the program that feeds the accelerator.
  json["mean"] = manifest.model.preprocessing.mean;
  json["deviation"] = manifest.model.preprocessing.deviation;
  json["class_names"] = manifest.model.class_names;
  for (const auto& [type, weight_bits, weight_integer_bits] : manifest.formats) {
    json["formats"].push_back({{"bits", type.bits},
                               {"integer_bits", type.integer_bits},
                               {"signed", type.is_signed},
                               {"weight_bits", weight_bits}});
    if (weight_integer_bits) json["formats"].back()["weight_integer_bits"] = *weight_integer_bits;
  }
  for (const auto& [name, bytes] : files) json["files"][name] = checksum(bytes);
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

// Renames and new folders, all undone unless they are kept.
class Transaction {
 public:
  Transaction() = default;
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() {
    std::error_code ignored;
    for (; !steps_.empty(); steps_.pop_back()) {
      const Step& step = steps_.back();
      if (step.from.empty()) {
        fs::remove(step.to, ignored);
      } else {
        fs::rename(step.to, step.from, ignored);
      }
    }
  }

  void create(const fs::path& folder) {
    if (fs::is_directory(folder)) return;
    create(folder.parent_path());
    if (fs::create_directory(folder)) steps_.push_back({{}, folder});
  }
  void move(const fs::path& from, const fs::path& to) {
    create(to.parent_path());
    fs::rename(from, to);
    steps_.push_back({from, to});
  }
  void keep() { steps_.clear(); }

 private:
  struct Step {
    fs::path from;
    fs::path to;
  };
  std::vector<Step> steps_;
};

void replace_files(const fs::path& folder, ProjectFiles files, const Manifest& manifest) {
  Transaction creation;
  creation.create(folder);
  const TemporaryFolder staging(folder);
  save_model(manifest.model, staging / model_name);
  files[model_name] = read_file(staging / model_name);
  std::string text = manifest_text(manifest, files);
  files[manifest_name] = std::move(text);
  for (const auto& [name, bytes] : files) write_file(staging / "new" / name, bytes);

  Checksums earlier = generated_files(folder);
  earlier.try_emplace(manifest_name);
  Transaction exchange;
  for (const auto& [name, unused] : earlier) {
    if (is_taken(folder / name)) exchange.move(folder / name, staging / "old" / name);
  }
  for (const auto& [name, unused] : files) {
    if (is_taken(folder / name)) {
      throw Error(fmt::format("'{}' is not from an export; move it, or choose another folder",
                              (folder / name).string()));
    }
    exchange.move(staging / "new" / name, folder / name);
  }
  exchange.keep();
  creation.keep();
}

}  // namespace

bool has_manifest(const fs::path& folder) { return is_taken(folder / manifest_name); }

void require_replaceable(const fs::path& folder) {
  if (folder.empty()) throw Error("the project's folder has no name; give one");
  require_writable(folder / manifest_name);
  std::error_code ignored;
  if (is_taken(folder) && !fs::is_empty(folder, ignored) && !has_manifest(folder)) {
    throw Error(fmt::format("'{}' holds files that are not from an export; choose a new folder",
                            folder.string()));
  }
  for (const auto& [name, sum] : generated_files(folder)) {
    if (is_taken(folder / name) && checksum(read_file(folder / name)) != sum) {
      throw Error(fmt::format("'{}' was edited after its export; remove it, or choose a new folder",
                              (folder / name).string()));
    }
  }
}

void write_project(const fs::path& folder, ProjectFiles files, const Manifest& manifest) {
  require_replaceable(folder);
  try {
    replace_files(fs::absolute(folder), std::move(files), manifest);
  } catch (const fs::filesystem_error& error) {
    throw Error(fmt::format("cannot write '{}': {}; choose another folder", error.path1().string(),
                            error.code().message()));
  }
}

Manifest read_manifest(const fs::path& folder) {
  return from_manifest(folder, [&](const Json& json) {
    Manifest manifest{.emitter = json.at("emitter"), .samples = json.at("samples")};
    for (const Json& format : json.at("formats")) {
      manifest.formats.push_back(
          {{format.at("bits"), format.at("integer_bits"), format.at("signed")},
           format.at("weight_bits")});
      if (format.contains("weight_integer_bits"))
        manifest.formats.back().weight_integer_bits = format.at("weight_integer_bits").get<int>();
    }
    manifest.model = load_model(folder / model_name);
    return manifest;
  });
}

}  // namespace bnnopt
