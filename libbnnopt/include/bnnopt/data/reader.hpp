#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "bnnopt/data/dataset.hpp"

namespace bnnopt {

/// Readers refuse a file whose header claims more, before they allocate anything.
inline constexpr std::int64_t max_data_bytes = std::int64_t{16} << 30;

struct ReadOptions {
  /// If false, a reader may save time by leaving `Data::train` empty.
  bool needs_train = true;
};

/// A published data set that users may call by its name.
struct StandardSet {
  /// Also the name of its folder, such as "fashion-mnist".
  std::string name;
  /// How to get its files, as an instruction that "into FOLDER" can follow.
  std::string how_to_get;
};

/// Reads one format of data sets. Any thread may call it.
class DataReader {
 public:
  virtual ~DataReader() = default;

  /// What it reads, for messages, such as "a folder of IDX files".
  [[nodiscard]] virtual std::string format() const = 0;
  /// Whether the file or folder is meant for this reader. It looks at names only, so that `read`
  /// gets to explain what is wrong with a damaged or incomplete set.
  [[nodiscard]] virtual bool accepts(const std::filesystem::path& path) const = 0;
  /// Throws an `Error` that names the file at fault.
  [[nodiscard]] virtual Data read(const std::filesystem::path& path,
                                  const ReadOptions& options) const = 0;
  /// The sets that are published in this format.
  [[nodiscard]] virtual std::vector<StandardSet> standard_sets() const { return {}; }
};

}  // namespace bnnopt
