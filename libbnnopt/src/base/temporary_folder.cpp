#include "bnnopt/base/temporary_folder.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstdlib>
#include <string>
#include <system_error>

#include "bnnopt/base/error.hpp"

namespace bnnopt {

TemporaryFolder::TemporaryFolder(const std::filesystem::path& parent) {
  std::string pattern = std::filesystem::absolute(parent) / ".bnnopt-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    throw Error(fmt::format("cannot create a folder in '{}': {}; choose another place",
                            parent.string(), std::generic_category().message(errno)));
  }
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace bnnopt
