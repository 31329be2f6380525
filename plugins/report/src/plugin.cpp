#include "bnnopt/plugins/report.hpp"

#include <nlohmann/json.hpp>
#include <utility>

#include "bnnopt/flow/report.hpp"
#include "formats.hpp"

namespace bnnopt {

namespace {

using reporting::Json;

// The working folder's name need not be UTF-8.
std::string text_of(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string json_of(const Json& study) { return text_of(study, 2) + '\n'; }

// A page's scripts draw its data, and put the strings only into text nodes.
std::string filled(std::string page, std::string_view slot, const Json& json) {
  // With no '<', nothing in it can end the element that holds it.
  std::string data;
  for (const char letter : text_of(json, -1)) {
    data += letter == '<' ? R"(\u003c)" : std::string(1, letter);
  }
  return page.replace(page.find(slot), slot.size(), data);
}

// Writing JSON takes a call for each level, so a file of brackets would overflow the stack.
bool require_shallow(int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
  constexpr int max_depth = 64;
  if (depth > max_depth) throw Error("it is nested too deeply");
  return true;
}

std::string page_of(const Json& study) {
  return filled(
#include "page.inc"
      , "{{study}}", study);
}

class StudyReporter : public Reporter {
 public:
  using Format = std::string (*)(const Json&);

  StudyReporter(std::string file_name, Format format)
      : file_name_(std::move(file_name)), format_(format) {}

  [[nodiscard]] std::string file_name() const override { return file_name_; }
  [[nodiscard]] std::string render(const ExploreSummary& summary) const override {
    return format_(reporting::study_of(summary));
  }

 private:
  std::string file_name_;
  Format format_;
};

class HtmlReporter : public StudyReporter {
 public:
  HtmlReporter() : StudyReporter("report.html", page_of) {}

  [[nodiscard]] std::optional<std::string> render_accelerator(
      const std::string& json) const override {
    const Json design = Json::parse(json, require_shallow, false);
    if (!design.contains("stages")) throw Error("it is not the JSON of an accelerator");
    return filled(
#include "accelerator.inc"
        , "{{design}}", design);
  }
};

}  // namespace

void register_report(Registry& registry) {
  registry.reporters.add("html", std::make_shared<HtmlReporter>());
  registry.reporters.add("csv", std::make_shared<StudyReporter>("trials.csv", reporting::csv_of));
  registry.reporters.add("json", std::make_shared<StudyReporter>("trials.json", json_of));
}

}  // namespace bnnopt
