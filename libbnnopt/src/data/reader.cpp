#include "bnnopt/data/reader.hpp"

#include "bnnopt/base/error.hpp"

namespace bnnopt {

void DataReader::fetch(const std::string& name, const std::filesystem::path& folder,
                       const FetchOptions& /*options*/,
                       const ProgressCallback& /*progress*/) const {
  throw Error("the reader of " + name + " cannot download it; copy its files into '" +
              folder.string() + "'");
}

std::vector<std::uint8_t> DataReader::read_images(std::span<const std::filesystem::path> /*files*/,
                                                  const Shape& /*shape*/, Resize /*resize*/) const {
  throw InternalError("a reader accepts image files, but does not read them");
}

}  // namespace bnnopt
