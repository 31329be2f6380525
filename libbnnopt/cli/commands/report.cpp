#include "bnnopt/flow/report.hpp"

#include "command.hpp"
#include "json.hpp"
#include "text.hpp"

namespace bnnopt::cli {

namespace {

class Report : public Command {
 public:
  Syntax syntax() override {
    return {
        {"report", "Write a study's HTML report, and its trials as CSV and JSON", "study"},
        {{"Input", {positional(option("study", "DIR", folder_, "What 'bnnopt search' wrote"))}}}};
  }

  ExitCode run(Context& context) override {
    const auto files = write_report(context.registry(), folder_, read_study(folder_));
    context.print(context.json() ? report_json(files) : report_note(files));
    return ExitCode::success;
  }

 private:
  std::filesystem::path folder_;
};

}  // namespace

std::unique_ptr<Command> make_report() { return std::make_unique<Report>(); }

}  // namespace bnnopt::cli
