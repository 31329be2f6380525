#include <fmt/format.h>

#include "bnnopt/flow/load.hpp"
#include "command.hpp"
#include "json.hpp"

namespace bnnopt::cli {

namespace {

class Fetch : public Command {
 public:
  Syntax syntax() override {
    return {{"fetch", "Download and check a standard data set", "cifar-10"},
            {{"Input",
              {positional(option("name", "NAME", name_,
                                 "mnist, fashion-mnist, cifar-10, cifar-100 or svhn")),
               option("mirror", "URL", options_.mirror,
                      "A folder with the same files [the publisher's]")}}}};
  }

  ExitCode run(Context& context) override {
    const std::filesystem::path folder =
        fetch_data(context.registry(), name_, options_, context.progress());
    context.print(context.json() ? fetch_json(folder)
                                 : fmt::format("The data is in {}. Use it as --data {}.\n",
                                               folder.string(), folder.filename().string()));
    return ExitCode::success;
  }

 private:
  std::string name_;
  FetchOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_fetch() { return std::make_unique<Fetch>(); }

}  // namespace bnnopt::cli
