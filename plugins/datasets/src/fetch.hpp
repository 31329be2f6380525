#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "bnnopt/data/reader.hpp"

namespace bnnopt::datasets {

struct PublishedFile {
  std::string name;
  /// In lower-case hexadecimal. It is the checksum that all the publishers give.
  std::string md5;
};

struct Publication {
  /// Of the folder that holds the files.
  std::string url;
  std::vector<PublishedFile> files;
};

/// Downloads the files that `folder` lacks or holds damaged, and unpacks those that are archives.
/// It writes nothing until all have arrived.
void download(const Publication& publication, const std::filesystem::path& folder,
              const ProgressCallback& progress);

/// A reader that can fetch its standard sets.
class PublishedReader : public DataReader {
 public:
  void fetch(const std::string& name, const std::filesystem::path& folder,
             const FetchOptions& options, const ProgressCallback& progress) const override;
};

}  // namespace bnnopt::datasets
