#include "mutators.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <optional>

namespace bnnopt::fuzz {

namespace {

const auto& any_of(const auto& list, Random& random) {
  return list[random.below(static_cast<int>(std::size(list)))];
}

// Small, or at the edge of a type or of one of our limits.
std::int64_t any_integer(Random& random) {
  if (random.below(3) > 0) return random.below(10) - 2;
  const std::uint64_t edge = (std::uint64_t{1} << random.below(64)) - random.below(2);
  return static_cast<std::int64_t>(random.below(4) == 0 ? -edge : edge);
}

std::vector<std::string_view> runs_of(std::string_view text, std::string_view letters) {
  std::vector<std::string_view> runs;
  for (std::size_t at = 0; (at = text.find_first_of(letters, at)) != std::string_view::npos;)
    at += runs.emplace_back(text.substr(at, text.find_first_not_of(letters, at) - at)).size();
  return runs;
}

// Each starts with `mark`, and ends before the next.
std::vector<std::string_view> pieces_of(std::string_view text, char mark) {
  std::vector<std::string_view> pieces;
  for (std::size_t at = text.find(mark); at < text.size();)
    at += pieces.emplace_back(text.substr(at, text.find(mark, at + 1) - at)).size();
  return pieces;
}

enum WireType : std::uint64_t { varint = 0, eight_bytes = 1, sized = 2, four_bytes = 5 };

struct Field {
  /// Its number and its `WireType`.
  std::uint64_t tag;
  /// Without the size of a `sized` one.
  std::string value;
};
using Fields = std::vector<Field>;

std::string varint_of(std::uint64_t number) {
  std::string bytes;
  for (; number >= 128; number /= 128) bytes += static_cast<char>(number % 128 + 128);
  return bytes + static_cast<char>(number);
}

std::optional<std::uint64_t> take_varint(std::string_view& bytes) {
  std::uint64_t number = 0;
  for (unsigned shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const std::uint64_t byte = static_cast<unsigned char>(bytes.front());
    bytes.remove_prefix(1);
    number |= byte % 128 << shift;
    if (byte < 128) return number;
  }
  return {};
}

// None unless `bytes` are a message.
Fields fields_of(std::string_view bytes) {
  Fields fields;
  while (!bytes.empty()) {
    const std::uint64_t tag = take_varint(bytes).value_or(0);
    std::optional<std::uint64_t> size;
    if (std::string_view after = bytes; tag % 8 == varint && take_varint(after))
      size = bytes.size() - after.size();
    if (tag % 8 == sized) size = take_varint(bytes);
    if (tag % 8 == eight_bytes) size = 8;
    if (tag % 8 == four_bytes) size = 4;
    if (tag < 8 || !size || *size > bytes.size()) return {};
    fields.push_back({tag, std::string(bytes.substr(0, *size))});
    bytes.remove_prefix(*size);
  }
  return fields;
}

// One of the fields of `message` that have this tag, or nothing.
std::string any_value(const std::string& message, std::uint64_t tag, Random& random) {
  Fields fields = fields_of(message);
  std::erase_if(fields, [&](const Field& field) { return field.tag != tag; });
  return fields.empty() ? "" : any_of(fields, random).value;
}

template <class Number>
void overwrite(std::string& bytes, Number number, Random& random) {
  const auto count = static_cast<int>(bytes.size() / sizeof number);
  if (count == 0) return;
  const auto raw = std::bit_cast<std::array<char, sizeof number>>(number);
  std::ranges::copy(raw, &bytes[random.below(count) * sizeof number]);
}

void mutate_value(Field& field, Random& random) {
  using Limits = std::numeric_limits<float>;
  constexpr std::array reals{0.0F,
                             1.0F,
                             -1.0F,
                             0.5F,
                             6.0F,
                             Limits::max(),
                             Limits::lowest(),
                             Limits::denorm_min(),
                             Limits::infinity(),
                             Limits::quiet_NaN()};
  if (field.tag % 8 == varint) {
    field.value = varint_of(any_integer(random));
  } else if (field.value.size() % 8 == 0 && random.below(3) > 0) {
    overwrite(field.value, any_integer(random), random);
  } else {
    overwrite(field.value, any_of(reals, random), random);
  }
}

// `donor` is another message of the same type.
void mutate_fields(std::string& message, const std::string& donor, Random& random) {
  Fields fields = fields_of(message);
  // The largest of two is more often the graph, or a node, than a name.
  const auto chosen =
      std::max(fields.begin() + random.below(static_cast<int>(fields.size())),
               fields.begin() + random.below(static_cast<int>(fields.size())),
               [](auto one, auto other) { return one->value.size() < other->value.size(); });
  const Fields given = fields_of(donor);
  const std::string sibling =
      any_value(random.below(2) == 0 ? donor : message, chosen->tag, random);
  const bool is_message = chosen->tag % 8 == sized && !fields_of(chosen->value).empty();
  const int step = random.below(is_message ? 24 : 8);
  if (step == 0) {
    fields.erase(chosen);
  } else if (step == 1 && !given.empty()) {
    fields.insert(chosen, any_of(given, random));
  } else if (step < 4 && !sibling.empty()) {
    chosen->value = sibling;
  } else if (is_message) {
    mutate_fields(chosen->value, sibling, random);
  } else {
    mutate_value(*chosen, random);
  }
  message.clear();
  for (const auto& [tag, value] : fields)
    message += varint_of(tag) + (tag % 8 == sized ? varint_of(value.size()) : "") + value;
}

}  // namespace

void mutate_text(std::string& text, Random& random) {
  constexpr std::array oddities{"0.5",    "-0.0", "1e-320", "1e30", "3.5e38", "1e308",
                                "-1e308", "null", "true",   "\"\"", "[]",     "{}",
                                "nan",    "inf",  "",       "1,1"};
  const int step = random.below(8);
  const std::vector<std::string_view> places =
      step < 4 ? runs_of(text, "0123456789.")
               : pieces_of(text, step < 6 ? '"' : any_of(std::string_view(",\n"), random));
  if (places.empty()) return;
  const std::string_view place = any_of(places, random);
  std::string replacement(any_of(places, random));
  if (step < 3) replacement = std::to_string(any_integer(random));
  if (step == 3) replacement = any_of(oddities, random);
  if (step == 6) replacement += place;
  if (step == 7) replacement.clear();
  text.replace(place.data() - text.data(), place.size(), replacement);
}

void mutate_protobuf(std::string& message, const Seeds& donors, Random& random) {
  if (!fields_of(message).empty()) mutate_fields(message, any_of(donors, random), random);
}

}  // namespace bnnopt::fuzz
