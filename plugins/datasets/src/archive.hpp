#pragma once

#include <filesystem>
#include <functional>

#include "source.hpp"

namespace bnnopt::datasets {

using MemberVisitor = std::function<void(const std::filesystem::path& name, Source& bytes)>;

/// Whether the name is that of a tar file, compressed or not, or of a zip file.
[[nodiscard]] bool is_archive(const std::filesystem::path& path);

/// Visits each regular file in an archive or a .npz file, in the order stored. Nothing is written
/// to disk.
void for_each_member(const std::filesystem::path& path, const MemberVisitor& visit);

}  // namespace bnnopt::datasets
