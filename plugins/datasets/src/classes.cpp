#include "classes.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "bnnopt/base/error.hpp"

namespace bnnopt::datasets {

namespace {

constexpr std::size_t max_classes = 100'000;
// Floats hold every whole number below this.
constexpr double label_limit = 1U << 24U;

// What names share that differ only in letter case, letter width, a full stop or outer spaces.
std::string likeness_of(const std::string& name) {
  std::string likeness = folded(name);
  likeness.erase(likeness.find_last_not_of(". ") + 1);
  likeness.erase(0, likeness.find_first_not_of(' '));
  const auto starts_letter = [](unsigned char byte) { return byte < 0x80 || byte >= 0xc0; };
  // Sets of handwritten letters have both "A" and "a".
  return std::ranges::count_if(likeness, starts_letter) > 1 ? likeness : name;
}

bool is_number(const std::string& name) {
  const std::size_t start = name.starts_with('-') ? 1 : 0;
  return name.size() > start && name.size() < 10 &&
         name.find_first_not_of("0123456789", start) == std::string::npos;
}

class Names {
 public:
  const std::string& add(const Part& part, std::size_t sample) {
    const std::string& label = part.labels[sample];
    if (const auto known = names_.find(label); known != names_.end()) return known->second;
    const std::string place = part.place_of(sample);
    const std::string name = class_name(label, place);
    const First& first = firsts_.emplace(likeness_of(name), First{name, place}).first->second;
    if (first.name != name) {
      throw Error(
          fmt::format("{} has the class '{}', but {} has '{}'; spell them alike, or "
                      "further apart if they are two",
                      first.place, first.name, place, name));
    }
    if (firsts_.size() > max_classes) {
      throw Error(fmt::format("'{}' has over {} classes; check that its labels are classes",
                              part.origin, max_classes));
    }
    return names_[label] = name;
  }

 private:
  struct First {
    std::string name;
    std::string place;
  };

  std::map<std::string, std::string> names_;
  std::map<std::string, First> firsts_;
};

}  // namespace

std::vector<std::string> classes_in(Parts& parts, ClassOrder order) {
  Names names;
  std::set<std::string> all;
  for (auto& [split, part] : parts) {
    for (std::size_t sample = 0; sample < part.labels.size(); ++sample)
      part.labels[sample] = names.add(part, sample);
    const auto is_known = [&](const std::string& label) { return all.contains(label); };
    if (!all.empty() && std::ranges::none_of(part.labels, is_known)) {
      throw Error(
          fmt::format("'{}' has none of the classes of '{}', such as '{}'; label all "
                      "splits alike",
                      part.origin, parts.begin()->second.origin, *all.begin()));
    }
    all.insert(part.labels.begin(), part.labels.end());
  }
  std::vector<std::string> classes(all.begin(), all.end());
  if (order == ClassOrder::by_value && std::ranges::all_of(classes, is_number))
    std::ranges::sort(classes, {}, [](const std::string& name) { return std::stoi(name); });
  return classes;
}

std::string class_name(const std::string& text, const std::string& place) {
  std::string name = composed(text);
  if (name.find("\uFFFD") != std::string::npos)
    throw Error(fmt::format("{} has a class whose name is not UTF-8; save it as UTF-8", place));
  if (std::ranges::any_of(text, [](unsigned char letter) { return letter < ' '; })) {
    throw Error(
        fmt::format("{} has a line break or a control character in the name of a class; "
                    "remove it",
                    place));
  }
  return name;
}

std::string numbered_class(double label, const Part& part) {
  if (label == std::floor(label) && std::abs(label) < label_limit)
    return std::to_string(static_cast<int>(label));
  throw Error(
      fmt::format("{} has the label {:g}; bnnopt classifies, so use names or small whole "
                  "numbers",
                  part.place_of(part.labels.size()), label));
}

}  // namespace bnnopt::datasets
