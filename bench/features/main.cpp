// Times each feature on one thread, through the API and through the program.
//
//   bench_features CIFAR [FILTER]
//
// FILTER is a regular expression that picks rows, such as "large export".

#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <iterator>
#include <regex>
#include <set>
#include <sstream>

#include "../job.hpp"
#include "bnnopt/analysis/cost.hpp"
#include "bnnopt/base/files.hpp"
#include "bnnopt/base/process.hpp"
#include "bnnopt/base/temporary_folder.hpp"
#include "bnnopt/flow/deploy.hpp"
#include "bnnopt/flow/predict.hpp"
#include "bnnopt/flow/report.hpp"
#include "bnnopt/ir/model_file.hpp"

namespace {

using namespace bnnopt;
namespace fs = std::filesystem;

constexpr Execution one_thread{.threads = 1};
constexpr int validation_images = 500;
constexpr int verified_images = 4;

struct Workload {
  std::string name;
  std::string network;
  std::string data;
  Design design;
  double epochs;
  std::int64_t max_latency_cycles;
  std::string searched_network;
  std::string searched_data;
  int trials;
  bool verifies;
};

struct Feature {
  std::string name;
  /// The feature whose call of the API leaves what this one starts from.
  std::string needs;
  std::string arguments;
  std::function<void()> call;
};

// Of this process and of the children that it has waited for.
double cpu_seconds() {
  double seconds = 0;
  for (const auto who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    getrusage(who, &usage);
    for (const timeval& time : {usage.ru_utime, usage.ru_stime})
      seconds += static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  }
  return seconds;
}

// Two cells of the table.
std::string timed(const std::function<void()>& work) {
  const double cpu = cpu_seconds();
  const auto start = std::chrono::steady_clock::now();
  work();
  const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - start;
  return fmt::format("{:.2f} | {:.2f}", wall.count(), cpu_seconds() - cpu);
}

void run_program(const std::string& arguments) {
  std::istringstream words(arguments);
  std::vector<std::string> command{BNNOPT_PROGRAM};
  command.insert(command.end(), std::istream_iterator<std::string>(words), {});
  if (Process(command, ".", "log").wait() != 0) throw Error(read_file("log"));
}

// A table on which a trial takes milliseconds, so that the study's own work shows.
void write_table(const fs::path& path) {
  Random random(0);
  std::string text = "x,y,z,label\n";
  for (int row = 0; row < 600; ++row) {
    const double x = random.normal();
    const double y = random.normal();
    const double z = random.normal();
    text += fmt::format("{},{},{},{}\n", x, y, z, x + y * z > 0 ? 1 : 0);
  }
  write_file(path, text);
}

// Works in the current folder. The program starts from the files that the API has written.
class Session {
 public:
  Session(const Registry& registry, Workload work) : registry_(registry), work_(std::move(work)) {
    add_learning();
    add_search();
    for (const std::string emitter : {"hls", "verilog"}) add_hardware(emitter);
  }

  void print_rows(const std::regex& filter) {
    for (const Feature& feature : features_) {
      if (!std::regex_search(work_.name + ' ' + feature.name, filter)) continue;
      provide(feature.needs);
      const std::string api = timed([&] { provide(feature.name); });
      const std::string program = timed([&] { run_program(feature.arguments); });
      fmt::print("| {} | {} | {} | {} |\n", work_.name, feature.name, api, program);
      std::fflush(stdout);
    }
  }

 private:
  void provide(const std::string& name) {
    if (name.empty() || !done_.insert(name).second) return;
    const Feature& feature = *std::ranges::find(features_, name, &Feature::name);
    provide(feature.needs);
    feature.call();
  }

  void add(const std::string& name, const std::string& needs, const std::string& arguments,
           const auto& call) {
    features_.push_back({name, needs, arguments, [call] { static_cast<void>(call()); }});
  }

  void add_learning() {
    const std::string design = fmt::format("{} --scale {} --prune {}", work_.network,
                                           work_.design.scale, work_.design.prune);
    add("load data", "", "inspect mlp --data data", [&] { data_ = load_data(registry_, "data"); });
    add("inspect", "", "inspect " + design,
        [&] { return cost_of(preview(load_network(work_.network), work_.design).graph); });
    add("train", "load data",
        fmt::format("train {} --data data --epochs {} --validation-images {} --threads 1 --out "
                    "again.bnn",
                    design, work_.epochs, validation_images),
        [&] {
          model_ = train(registry_, load_network(work_.network, data_),
                         make_splits(data_, validation_images),
                         {.design = work_.design,
                          .recipe = {.epochs = work_.epochs},
                          .execution = one_thread})
                       .model;
          save_model(model_, "model.bnn");
        });
    add("evaluate", "train", "evaluate model.bnn --data data --threads 1",
        [&] { return evaluate(registry_, model_, test_set(data_), {.execution = one_thread}); });
    add("predict", "train", "predict model.bnn --data data --threads 1 --out p.npy", [&] {
      return predict(registry_, model_, preprocessed(data_.test, model_.preprocessing),
                     {.execution = one_thread});
    });
    add("export ONNX", "train", "export model.bnn --to onnx --deterministic --out again.onnx", [&] {
      return export_model(registry_, model_, "onnx", "model.onnx", {.deterministic = true});
    });
    add("import ONNX", "export ONNX", "inspect model.onnx",
        [&] { return open_model(registry_, "model.onnx"); });
  }

  void add_search() {
    constexpr double epochs = 0.1;
    add("search", "",
        fmt::format("search {} --data {} --trials {} --epochs {} --finalists 1 --validation-images "
                    "{} --strategy pareto --search-method random --threads 1 --out again",
                    work_.searched_network, work_.searched_data, work_.trials, epochs, 100),
        [&] {
          const Data data = load_data(registry_, work_.searched_data);
          const ExploreSummary summary =
              explore(registry_, load_network(work_.searched_network, data), make_splits(data, 100),
                      {.folder = "study",
                       .goal = {.strategy = Strategy::pareto},
                       .trials = work_.trials,
                       .training = {.recipe = {.epochs = epochs}, .execution = one_thread},
                       .finalists = 1,
                       .optimizer = "random"});
          return write_report(registry_, "study", summary);
        });
    add("select", "search", "select study --strategy s2",
        [] { return read_study("study", Goal{.strategy = Strategy::s2}); });
    add("report", "search", "report study",
        [&] { return write_report(registry_, "study", read_study("study")); });
  }

  void add_hardware(const std::string& emitter) {
    const std::string name = "export " + emitter;
    const std::string arguments =
        fmt::format("export model.bnn --data data --to {0} --vendor none --out {0}-again", emitter);
    add(name, "train", arguments, [&, emitter] {
      return export_project(registry_, model_, data_.train, emitter, {.emitter = emitter});
    });
    if (emitter == "verilog") {
      add(name + ", max-latency", "train",
          fmt::format("{}-2 --max-latency {}", arguments, work_.max_latency_cycles), [&, emitter] {
            return export_project(
                registry_, model_, data_.train, "smallest",
                {.emitter = emitter, .plan = {.max_latency_cycles = work_.max_latency_cycles}});
          });
    }
    if (!work_.verifies) return;
    add("verify " + emitter, name,
        fmt::format("verify {} --data data --images {} --threads 1", emitter, verified_images),
        [&, emitter] {
          return verify_project(registry_, emitter, data_.test,
                                {.images = verified_images, .threads = 1});
        });
  }

  const Registry& registry_;
  Workload work_;
  std::vector<Feature> features_;
  std::set<std::string> done_;
  Data data_;
  Model model_;
};

void run(const std::vector<std::string>& args) {
  if (args.empty() || args.size() > 2) throw Error("usage: bench_features CIFAR [FILTER]");
  const std::regex filter(args.size() == 2 ? args[1] : "");
  const std::vector<Workload> workloads{{.name = "small",
                                         .network = "lenet5",
                                         .data = data_folders().back() / "fashion-mnist",
                                         .design = {.scale = 0.5, .prune = 0.9},
                                         .epochs = 0.1,
                                         .max_latency_cycles = 20'000,
                                         .searched_network = "lenet5",
                                         .searched_data = "data",
                                         .trials = 2,
                                         .verifies = true},
                                        {.name = "large",
                                         .network = "resnet18",
                                         .data = fs::absolute(args[0]),
                                         .design = {.scale = 0.5, .prune = 0.95},
                                         .epochs = 0.005,
                                         .max_latency_cycles = 200'000,
                                         .searched_network = "mlp",
                                         .searched_data = "table.csv",
                                         .trials = 300}};
  Registry registry;
  load_plugins(registry);
  fmt::print(
      "| Input | Feature | API, wall | API, CPU | Program, wall | Program, CPU |\n"
      "|---|---|--:|--:|--:|--:|\n");
  const fs::path start = fs::current_path();
  for (const Workload& work : workloads) {
    const TemporaryFolder folder;
    fs::current_path(folder.path());
    // So that no argument holds a space.
    fs::create_symlink(work.data, "data");
    write_table("table.csv");
    Session(registry, work).print_rows(filter);
    fs::current_path(start);
  }
}

}  // namespace

int main(int argc, char** argv) { return bnnopt::bench::run_main(argc, argv, run); }
