#pragma once

#include <nlohmann/json.hpp>

#include <concepts>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bnnopt/base/names.hpp"

namespace bnnopt {

/// Specialize it for a type that has no `to_json` and `from_json`.
template <class Value, class = void>
struct CheckedSerializer : nlohmann::adl_serializer<Value> {};

template <std::integral Integer>
  requires(!std::same_as<Integer, bool>)
struct CheckedSerializer<Integer> {
  static void to_json(auto& json, Integer value) { nlohmann::to_json(json, value); }

  template <class Json>
  static void from_json(const Json& json, Integer& value) {
    const auto take = [&](const auto* number) {
      if (number == nullptr || !std::in_range<Integer>(*number)) return false;
      value = static_cast<Integer>(*number);
      return true;
    };
    if (json.is_number_unsigned() ? take(json.template get_ptr<const std::uint64_t*>())
                                  : take(json.template get_ptr<const std::int64_t*>()))
      return;
    constexpr int number_overflow = 406;
    throw Json::out_of_range::create(number_overflow, "a whole number is missing or out of range",
                                     nullptr);
  }
};

/// By name, so that the order of the values may change. An unknown name throws `Error`.
template <NamedEnum Enum>
struct CheckedSerializer<Enum> {
  static void to_json(auto& json, Enum value) { json = name_of(value); }
  static void from_json(const auto& json, Enum& value) {
    value = from_name<Enum>("name", json.template get<std::string>());
  }
};

template <class Value>
struct CheckedSerializer<std::optional<Value>> {
  static void to_json(auto& json, const std::optional<Value>& value) {
    if (value) json = *value;
  }
  static void from_json(const auto& json, std::optional<Value>& value) {
    value = json.is_null() ? std::nullopt : std::optional(json.template get<Value>());
  }
};

/// For reading files. Asked for an int, nlohmann::json casts whatever number it holds, so that 2.5
/// and 4294967298 become 2, and 1e30 is undefined. This throws a `CheckedJson::exception`.
using CheckedJson = nlohmann::basic_json<std::map, std::vector, std::string, bool, std::int64_t,
                                         std::uint64_t, double, std::allocator, CheckedSerializer>;

/// Bytes that are not UTF-8, which a message may quote, are replaced.
[[nodiscard]] inline std::string one_line(const CheckedJson& json) {
  return json.dump(-1, ' ', false, CheckedJson::error_handler_t::replace);
}

}  // namespace bnnopt

// nlohmann's own macros of this kind serve only nlohmann::json.
#define BNNOPT_JSON_CONVERSIONS(Type, READ, ...)                                          \
  inline void to_json(CheckedJson& nlohmann_json_j, const Type& nlohmann_json_t) {        \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))              \
  }                                                                                       \
  inline void from_json(const CheckedJson& nlohmann_json_j,                               \
                        Type& nlohmann_json_t) { /* NOLINT(bugprone-macro-parentheses) */ \
    [[maybe_unused]] const Type nlohmann_json_default_obj{};                              \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(READ, __VA_ARGS__))                          \
  }

/// Stores a struct as an object of these fields.
#define BNNOPT_JSON_FIELDS(Type, ...) BNNOPT_JSON_CONVERSIONS(Type, NLOHMANN_JSON_FROM, __VA_ARGS__)
/// The same, but a field that the object lacks keeps its default.
#define BNNOPT_JSON_OPTIONAL_FIELDS(Type, ...) \
  BNNOPT_JSON_CONVERSIONS(Type, NLOHMANN_JSON_FROM_WITH_DEFAULT, __VA_ARGS__)
