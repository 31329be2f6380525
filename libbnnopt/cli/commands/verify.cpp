#include <fmt/format.h>

#include "bnnopt/flow/deploy.hpp"
#include "bnnopt/flow/load.hpp"
#include "command.hpp"
#include "json.hpp"
#include "shared_options.hpp"
#include "text.hpp"

namespace bnnopt::cli {

namespace {

std::string text_of(const VerifySummary& summary) {
  std::vector<Row> rows{{"images", grouped(summary.images), "simulated"},
                        {"mismatches", grouped(summary.mismatches), "images with any bit wrong"},
                        {"accuracy", percent(summary.accuracy), "of the simulated project"}};
  if (summary.latency_cycles) {
    rows.push_back({"latency", grouped(*summary.latency_cycles), "cycles, simulated"});
  }
  return fmt::format("{}\nThe project {} the integer emulator.\n", table("<><", rows),
                     summary.mismatches == 0 ? "gives the same bits as" : "DIFFERS from");
}

class Verify : public Command {
 public:
  Syntax syntax() override {
    return {{"verify", "Simulate an exported project and compare it with the emulator",
             "accelerator --data fashion-mnist --images 200"},
            {{"Input",
              {positional(option("project", "DIR", folder_, "What 'bnnopt export' wrote")),
               required(data_option(data_)),
               option("images", "N", options_.images, "Test images to simulate")}},
             {"Simulation",
              {option("samples", "S", options_.samples, "Samples per image [as exported]"),
               seed_option(options_.seed), threads_option(options_.threads)}}}};
  }

  ExitCode run(Context& context) override {
    const Dataset data = load_test_split(context.registry(), data_);
    const VerifySummary summary =
        verify_project(context.registry(), folder_, data, options_, context.progress());
    context.print(context.json() ? verify_json(summary) : text_of(summary));
    return summary.mismatches == 0 ? ExitCode::success : ExitCode::failure;
  }

 private:
  std::filesystem::path folder_;
  std::string data_;
  VerifyOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_verify() { return std::make_unique<Verify>(); }

}  // namespace bnnopt::cli
