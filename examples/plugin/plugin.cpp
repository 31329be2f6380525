// A plugin to load at run time, with a data reader, an evaluator and a reporter:
//
//   bnnopt search mlp --data my.points --evaluator reference --plugin example_plugin.so --out study

#include <bnnopt/base/files.hpp>
#include <bnnopt/data/reader.hpp>
#include <bnnopt/flow/report.hpp>
#include <bnnopt/learn/reference.hpp>
#include <bnnopt/plugin/descriptor.hpp>
#include <sstream>

using namespace bnnopt;

namespace {

class PointReader final : public DataReader {
 public:
  [[nodiscard]] std::string format() const override { return "a .points file"; }

  [[nodiscard]] bool accepts(const std::filesystem::path& path) const override {
    return path.extension() == ".points";
  }

  [[nodiscard]] Data read(const std::filesystem::path& path,
                          const ReadOptions& /*options*/) const override {
    std::istringstream text(read_file(path));
    std::vector<float> values;
    std::vector<int> labels;
    for (std::string line; std::getline(text, line);) {
      float x = 0;
      float y = 0;
      bool inside = false;
      if (!(std::istringstream(line) >> x >> y >> inside)) {
        throw Error("'" + path.string() + "' has the line '" + line + "'; write x, y and 0 or 1");
      }
      values.insert(values.end(), {x, y});
      labels.push_back(inside ? 1 : 0);
    }
    const Dataset::Description points{.shape = {.channels = 2}, .class_names = {"out", "in"}};
    return {.train = Dataset(points, values, labels), .undivided = true};
  }
};

class MarkdownReporter final : public Reporter {
 public:
  [[nodiscard]] std::string file_name() const override { return "trials.md"; }

  [[nodiscard]] std::string render(const ExploreSummary& summary) const override {
    std::ostringstream table;
    table << "| Trial | Accuracy | FLOP |\n|--:|--:|--:|\n";
    for (const DesignResult& trial : summary.trials) {
      if (trial.state != TrialState::complete) continue;
      table << "| " << trial.number << " | " << trial.validation.accuracy << " | "
            << trial.validation.flop_cached << " |\n";
    }
    return table.str();
  }
};

void register_example(Registry& registry) {
  registry.readers.add("points", std::make_shared<PointReader>());
  // The interpreter that defines what backends must compute.
  registry.evaluators.add("reference", make_reference_evaluator);
  registry.reporters.add("markdown", std::make_shared<MarkdownReporter>());
}

}  // namespace

BNNOPT_PLUGIN("example", register_example)
