#pragma once

#include <algorithm>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What people call their files, folders, arrays and columns.
namespace bnnopt::datasets {

enum class Split { train, validation, test };

[[nodiscard]] std::string lower_case(std::string_view text);

/// In Unicode's composed form, since macOS stores accents apart. What is not UTF-8 becomes U+FFFD.
[[nodiscard]] std::string composed(std::string_view text);

/// What texts share that differ only in letter case or letter width, in any script.
[[nodiscard]] std::string folded(std::string_view text);

/// In lower case, with its dot.
[[nodiscard]] std::string extension_of(const std::filesystem::path& path);

/// In lower case. "X_train", "xTrain" and "Xtrain" all give "x" and "train".
[[nodiscard]] std::vector<std::string> words_of(std::string_view name);

/// The words, folded and run together, so that "Class name" and "class_name" are one.
[[nodiscard]] std::string plain(std::string_view name);

/// The split that one of its words names. None if they name several.
[[nodiscard]] std::optional<Split> split_of(std::string_view name);

[[nodiscard]] inline bool is_one_of(std::string_view word,
                                    std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

}  // namespace bnnopt::datasets
