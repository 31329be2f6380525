#include "naming.hpp"

#include <unicode/normalizer2.h>
#include <unicode/unistr.h>

#include <cctype>

#include "bnnopt/base/error.hpp"

namespace bnnopt::datasets {

namespace {

std::string normalized(std::string_view text, const icu::Normalizer2* (*form)(UErrorCode&)) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normalizer = form(status);
  if (normalizer == nullptr) throw InternalError("ICU has no tables for normalization");
  std::string result;
  normalizer->normalize(icu::UnicodeString::fromUTF8(text), status).toUTF8String(result);
  return result;
}

bool is_in_word(unsigned char letter) { return std::isalnum(letter) != 0 || letter >= 0x80; }

std::optional<Split> split_called(std::string_view word) {
  word = word.substr(0, word.find_last_not_of("0123456789") + 1);
  if (is_one_of(word, {"train", "training"})) return Split::train;
  if (is_one_of(word, {"val", "valid", "validation", "dev"})) return Split::validation;
  if (is_one_of(word, {"test", "testing", "t10k"})) return Split::test;
  return {};
}

void add_word(std::vector<std::string>& words, std::string_view text) {
  if (text.empty()) return;
  const std::string word = lower_case(text);
  for (const std::size_t cut : {std::size_t{1}, word.size() - 1}) {
    const std::string head = word.substr(0, cut);
    const std::string tail = word.substr(cut);
    if ((is_one_of(head, {"x", "y"}) && split_called(tail)) ||
        (split_called(head) && is_one_of(tail, {"x", "y"}))) {
      words.insert(words.end(), {head, tail});
      return;
    }
  }
  words.push_back(word);
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string result;
  for (const unsigned char letter : text) result += static_cast<char>(std::tolower(letter));
  return result;
}

std::string composed(std::string_view text) {
  return normalized(text, icu::Normalizer2::getNFCInstance);
}

std::string folded(std::string_view text) {
  return normalized(text, icu::Normalizer2::getNFKCCasefoldInstance);
}

std::string extension_of(const std::filesystem::path& path) {
  return lower_case(path.extension().string());
}

std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words;
  std::string word;
  unsigned char previous = 0;
  for (const unsigned char letter : name) {
    const bool is_letter = is_in_word(letter);
    if (!is_letter || (std::isupper(letter) != 0 && std::islower(previous) != 0)) {
      add_word(words, word);
      word.clear();
    }
    if (is_letter) word += static_cast<char>(letter);
    previous = letter;
  }
  add_word(words, word);
  return words;
}

std::string plain(std::string_view name) {
  std::string result = folded(name);
  std::erase_if(result, [](char letter) { return !is_in_word(letter); });
  return result;
}

std::optional<Split> split_of(std::string_view name) {
  std::optional<Split> found;
  for (const std::string& word : words_of(name)) {
    const std::optional<Split> split = split_called(word);
    if (split && found && split != found) return {};
    if (split) found = split;
  }
  return found;
}

}  // namespace bnnopt::datasets
