#include "bnnopt/hardware/device.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <filesystem>
#include <set>

#include "bnnopt/base/error.hpp"
#include "bnnopt/base/files.hpp"
#include "bnnopt/base/names.hpp"

namespace bnnopt {

namespace {

// Leakage follows the size of the die.
double usual_static_watts(const Resources& resources) {
  const Device known;
  return known.static_watts * static_cast<double>(resources.lut) /
         static_cast<double>(known.resources.lut);
}

Device device_with(std::string name, std::string part, const Resources& resources) {
  return {.name = std::move(name),
          .part = std::move(part),
          .resources = resources,
          .static_watts = usual_static_watts(resources)};
}

template <class T>
T value_of(const toml::node& node, std::string_view key, std::string_view wanted) {
  // toml++ would take a truth for a number, and cast any float to an integer.
  const bool is_castable = std::abs(node.value_exact<double>().value_or(0)) < 0x1p63;
  const bool is_wrong = node.is_boolean() || (std::is_integral_v<T> && !is_castable);
  const std::optional<T> value = is_wrong ? std::nullopt : node.value<T>();
  if (!value) throw Error(fmt::format("{} must be {}", key, wanted));
  return *value;
}

// Returns the key as the documentation spells it.
std::string_view set_field(Device& device, std::string_view text, const toml::node& node) {
  constexpr std::array<std::string_view, 8> keys{"dsp",  "lut",  "ff",       "bram18",
                                                 "part", "name", "clock_ns", "static_watts"};
  const std::string_view key = keys[find_name("key", text, keys)];
  const auto kind = std::ranges::find(resource_kinds, key, &ResourceKind::key);
  if (kind != resource_kinds.end()) {
    device.resources.*kind->amount =
        value_of<std::int64_t>(node, key, "a whole number without quotes, such as 1920");
  } else if (key == "part" || key == "name") {
    (key == "part" ? device.part : device.name) = value_of<std::string>(node, key, "quoted text");
  } else {
    (key == "clock_ns" ? device.clock_ns : device.static_watts) =
        value_of<double>(node, key, "a number without quotes, such as 2.5");
  }
  return key;
}

Device read_device(const std::filesystem::path& path) {
  const std::string text = read_file(path);
  Device device;
  std::string place;
  try {
    std::set<std::string_view> given;
    for (const auto& [name, node] : toml::parse(text)) {
      place = fmt::format(", line {}", node.source().begin.line);
      if (const std::string_view key = set_field(device, name, node); !given.insert(key).second)
        throw Error(fmt::format("{} is given twice; remove one", key));
    }
    place.clear();
    for (const std::string_view key : {"part", "dsp", "lut", "ff", "bram18"}) {
      if (!given.contains(key))
        throw Error(fmt::format("{} is missing; give part, dsp, lut, ff and bram18", key));
    }
    if (!given.contains("name") || device.name.empty()) device.name = device.part;
    if (!given.contains("static_watts")) device.static_watts = usual_static_watts(device.resources);
    validate(device);
  } catch (const toml::parse_error& error) {
    throw Error(fmt::format("'{}', line {}: {}; describe the device in TOML, such as dsp = 1920",
                            path.string(), error.source().begin.line, error.description()));
  } catch (const Error& error) {
    throw Error(fmt::format("'{}'{}: {}", path.string(), place, error.what()));
  }
  return device;
}

}  // namespace

void validate(const Device& device) {
  // The part goes into Tcl scripts as it is.
  const auto is_plain = [](unsigned char letter) {
    return letter < 128 && (std::isalnum(letter) != 0 || letter == '-' || letter == '_');
  };
  if (device.part.empty() || device.part[0] == '-' || !std::ranges::all_of(device.part, is_plain)) {
    throw Error(fmt::format("'{}' is not the name of a part; use one such as {}", device.part,
                            Device{}.part));
  }
  if (std::ranges::any_of(device.name, [](unsigned char letter) { return letter < ' '; }))
    throw Error("the device's name holds a control character; use plain text");
  const auto require_within = [](std::string_view key, double value, double least, double most) {
    if (value >= least && value <= most) return;
    throw Error(fmt::format("{} is {}; use {} to {}", key, value, least, most));
  };
  require_within("the clock period in ns", device.clock_ns, 0.5, 100);
  require_within("static_watts", device.static_watts, 0, 1000);
  for (const ResourceKind& kind : resource_kinds)
    require_within(kind.key, static_cast<double>(device.resources.*kind.amount), 0, 1e9);
}

std::vector<Device> known_devices() {
  return {device_with("KU025", "xcku025-ffva1156-2-i", {1152, 145440, 290880, 720}),
          device_with("KU035", "xcku035-ffva1156-2-i", {1700, 203128, 406256, 1080}),
          device_with("KU040", "xcku040-ffva1156-2-i", {1920, 242400, 484800, 1200}),
          device_with("KU060", "xcku060-ffva1156-2-i", {2760, 331680, 663360, 2160}),
          device_with("KU085", "xcku085-flva1517-2-i", {4100, 497520, 995040, 3240}),
          device_with("KU095", "xcku095-ffvb2104-2-i", {768, 537600, 1075200, 3360}),
          Device{}};
}

Device find_device(const std::string& source) {
  std::string part = source;
  for (char& letter : part)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  std::error_code ignored;
  if (part.ends_with(".toml") || std::filesystem::is_regular_file(source, ignored))
    return read_device(source);

  if (!part.starts_with("xc")) part = "xc" + part;
  const std::size_t dash = part.find('-');
  std::vector<std::string> names;
  for (Device device : known_devices()) {
    names.push_back(device.name);
    if (!device.part.starts_with(part.substr(0, dash) + "-")) continue;
    if (dash != std::string::npos) device.part = part;
    validate(device);
    return device;
  }
  throw Error(fmt::format("there is no device '{}'; choose from {}, or describe it in a .toml file",
                          source, fmt::join(names, ", ")));
}

}  // namespace bnnopt
