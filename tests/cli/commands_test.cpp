// The commands on good input: their results, and the keys that scripts rely on.

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "bnnopt/data/npy.hpp"
#include "support/catch.hpp"
#include "support/data_files.hpp"
#include "workspace.hpp"

namespace bnnopt::test {
namespace {

using Json = nlohmann::json;

const std::string train = "train lenet5 --data data --epochs 4 --batch-size 20 --threads 1 ";
const std::string search =
    "search lenet5 --data data --epochs 2 --batch-size 20 --threads 1 --finalists 1 --out study ";

Json json_of(const Workspace& workspace, const std::string& arguments) {
  return Json::parse(workspace.output(arguments + " --json"));
}

void require_numbers(const Json& json, std::initializer_list<const char*> keys) {
  for (const char* key : keys) {
    CAPTURE(key);
    REQUIRE(json.at(key).is_number());
  }
}

void require_metrics(const Json& json) {
  require_numbers(json, {"accuracy", "ece", "ape", "nll", "brier", "flop", "flop_cached"});
}

TEST_CASE("Every command has help that names its example") {
  const Workspace workspace;
  const std::string overview = workspace.output("--help");
  for (const std::string command : {"inspect", "train", "evaluate", "predict", "search", "select",
                                    "report", "export", "verify", "fetch"}) {
    CHECK_THAT(overview, ContainsSubstring("\n  " + command));
    CHECK_THAT(workspace.output(command + " --help"), ContainsSubstring("\n  bnnopt " + command));
  }
  CHECK(workspace.output("--version").starts_with("bnnopt 0."));
}

TEST_CASE("inspect gives the cost that the layers add up to") {
  const Workspace workspace;
  constexpr int deterministic = 28 * 28 * 500 + 14 * 14 * 10'000 + 8000;
  const Json cost = json_of(workspace, "inspect lenet5 --samples 3 --exits 1 --seed 1 --threads 1");
  CHECK(cost.at("flop") == 2 * 3 * (deterministic + 1000));
  CHECK(cost.at("flop_cached") == 2 * (deterministic + 3 * 1000));
  CHECK(cost.at("nonzero_weights") == 19'500);
  CHECK(json_of(workspace, "inspect lenet5 --prune 0.5 --pruning uniform").at("nonzero_weights") ==
        9750);
  CHECK(json_of(workspace, "inspect mlp --data data").at("layers").back().at("shape") ==
        Json{1, 1, stripe_classes});
  CHECK_THAT(workspace.output("inspect lenet5"), ContainsSubstring("47,220,000"));
}

TEST_CASE("an ONNX file goes wherever a model does") {
  const Workspace workspace;
  workspace.succeed(train + "--dropout 0 --out a.bnn");
  workspace.succeed("export a.bnn --to onnx --deterministic --out plain");
  const Json ours = json_of(workspace, "evaluate a.bnn --data data");
  const Json theirs =
      json_of(workspace, "evaluate plain/model.onnx --data data --input-range 0 255");
  CHECK(theirs.at("nll").get<double>() == Approx(ours.at("nll").get<double>()).margin(1e-4));
  CHECK(json_of(workspace, "inspect plain/model.onnx").at("flop") == ours.at("flop"));

  workspace.write("x.npy",
                  npy_bytes("'descr': '|u1', 'fortran_order': False, 'shape': (60, 1, 14, 14)",
                            workspace.test_pixels()));
  workspace.succeed("predict plain/model.onnx --input x.npy --out p.npy");
  workspace.succeed("predict plain/model.onnx --data data --input-range 0 255 --out q.npy");
  CHECK(workspace.read("p.npy") == workspace.read("q.npy"));

  const Json study =
      json_of(workspace,
              "search plain/model.onnx --data data --trials 2 --epochs 2 "
              "--batch-size 20 --threads 1 --finalists 0 --min-accuracy 0 --out study");
  CHECK(study.at("best").at("test").at("images") == Workspace::test_images / 2);
  CHECK(json_of(workspace, "select study --data data").at("best") == study.at("best"));
  const Json again = json_of(workspace, "evaluate study/best.bnn --data data --threads 1");
  CHECK(again.at("nll") == study.at("best").at("test").at("nll"));
  CHECK_THAT(again.at("notes").at(0).get<std::string>(), ContainsSubstring("only the other 30"));
  workspace.succeed(
      "export plain/model.onnx --to hls --data data --vendor none --max-dsp 20 --out hls");
  workspace.refuse("train plain/model.onnx --data data --input-range -0.001 0 --out b.bnn",
                   "Preprocessing is the likely cause");
  workspace.refuse("fetch imagenet", "cifar-100");
}

TEST_CASE("exits go from train to evaluate, predict and export") {
  const Workspace workspace;
  const Json cost = json_of(workspace, "inspect lenet5 --exit-after pool1");
  CHECK(cost.at("exits").at(1).at("flop_cached") == cost.at("flop_cached"));
  CHECK(cost.at("sampling").at("flop_single_exit") == cost.at("flop"));
  CHECK_THAT(workspace.output("inspect lenet5 --exits 2"), ContainsSubstring("Eq. 3"));

  const Json trained = json_of(workspace, train + "--exits 2 --exit-threshold 0.5 --out a.bnn");
  CHECK(trained.at("validation").at("exit_threshold") == 0.5);
  const Json early = json_of(workspace, "evaluate a.bnn --data data");
  const Json late = json_of(workspace, "evaluate a.bnn --data data --exit-threshold 1");
  CHECK(early.at("accuracy") > 0.9);
  CHECK(early.at("exits").at(0).at("share") > 0.9);
  CHECK(late.at("exits").at(0).at("share") == 0);
  CHECK(early.at("flop_cached") < late.at("flop_cached"));
  CHECK(json_of(workspace, "predict a.bnn --data data --out p.npy").at("exit_shares").at(0) ==
        early.at("exits").at(0).at("share"));
  const Json exported = json_of(
      workspace, "export a.bnn --to hls --vendor none --max-dsp 20 --exit-rule alone --out hls");
  CHECK(exported.at("exit_threshold") == 0.5);
  CHECK(exported.at("exit_rule") == "alone");
  workspace.refuse("evaluate a.bnn --data data --exit-threshold 95", "from 0 to 1");
}

TEST_CASE("train, evaluate and predict agree on a model") {
  const Workspace workspace;
  // At the usual rate it grows so sure of every image that calibration has nothing to do.
  const Json trained =
      json_of(workspace, train + "--prune 0.5 --dropout 0.2 --learning-rate 3e-4 --out new/a.bnn");
  require_metrics(trained.at("validation"));
  require_numbers(trained, {"seconds", "images_per_second"});
  CHECK(trained.at("platform").is_string());
  CHECK(trained.at("validation").at("accuracy") > 0.9);
  CHECK(json_of(workspace, "inspect new/a.bnn").at("flop") == trained.at("validation").at("flop"));

  const Json scores = json_of(workspace, "evaluate new/a.bnn --data data --ood data --ece-bins 15");
  require_metrics(scores);
  CHECK(scores.at("images") == Workspace::test_images);
  CHECK(scores.at("ece_definition") == "top-label");
  CHECK(scores.at("ece_bins") == 15);
  CHECK(scores.at("ood_auroc").get<double>() == Approx(0.5));
  CHECK(scores.at("ood_fpr95") >= 0.95);
  require_numbers(scores, {"mutual_information", "noise_mutual_information"});
  CHECK(scores.at("temperature") == trained.at("temperature"));
  CHECK(scores.at("raw").at("nll") != scores.at("nll"));
  CHECK(scores.at("intervals").at("accuracy").at(0) < scores.at("accuracy"));
  CHECK_THAT(workspace.output("evaluate new/a.bnn --data data"),
             ContainsSubstring("top label, 10 equal bins"));

  CHECK(json_of(workspace, "predict new/a.bnn --data data --out p.npy").at("images_per_second") >
        0);
  const Array array = read_npy(workspace.path() / "p.npy");
  REQUIRE(array.dims == std::vector{Workspace::test_images, stripe_classes});
  const Tensor probabilities(array.dims, std::get<std::vector<float>>(array.values));
  double right = 0;
  for (int image = 0; image < Workspace::test_images; ++image) {
    const std::span<const float> row = probabilities.row(image);
    CHECK(std::accumulate(row.begin(), row.end(), 0.0) == Approx(1));
    right += std::ranges::max_element(row) - row.begin() == image % stripe_classes ? 1 : 0;
  }
  CHECK(scores.at("accuracy").get<double>() == Approx(right / Workspace::test_images));
}

TEST_CASE("Only the seed changes a model") {
  const Workspace workspace;
  for (const char* rest : {"--out a.bnn", "--out b.bnn", "--seed 1 --out c.bnn"}) {
    workspace.succeed(train + rest);
  }
  CHECK((workspace.read("a.bnn") == workspace.read("b.bnn")));
  CHECK((workspace.read("a.bnn") != workspace.read("c.bnn")));
}

TEST_CASE("Only the seed changes a prediction") {
  const Workspace workspace;
  workspace.succeed(train + "--dropout 0.4 --bayes-layers 3 --out a.bnn");
  workspace.write("x.npy",
                  npy_bytes("'descr': '|u1', 'shape': (60, 14, 14)", workspace.test_pixels()));
  const auto predicted = [&](const std::string& options) {
    workspace.succeed("predict a.bnn --out p.npy " + options);
    return workspace.read("p.npy");
  };
  const std::string usual = predicted("--data data");
  for (const char* options : {"--data data --batch-size 1", "--data data --batch-size 7",
                              "--data data --threads 1", "--input x.npy"}) {
    CAPTURE(options);
    CHECK((predicted(options) == usual));
  }
  CHECK((predicted("--data data --seed 1") != usual));
}

TEST_CASE("Ctrl-C stops training and keeps the earlier model") {
  const Workspace workspace;
  workspace.write("a.bnn", "earlier");
  const auto before = workspace.contents();
  const Outcome outcome = workspace.interrupt(train + "--epochs 100000 --out a.bnn");
  CHECK(outcome.exit_code == 130);
  CHECK(outcome.out.empty());
  CHECK(outcome.err.starts_with("training"));
  CHECK(outcome.err.ends_with("\nbnnopt: interrupted\n"));
  CHECK(outcome.err.find_first_of("\r\x1b") == std::string::npos);
  CHECK(workspace.read("a.bnn") == "earlier");
  CHECK(std::filesystem::remove(workspace.path() / "a.bnn.checkpoint"));
  CHECK((workspace.contents() == before));
}

TEST_CASE("search reports its trials and its front, and resumes") {
  const Workspace workspace;
  const std::string options = "--strategy s4 --min-accuracy 0.5 --scale-range 0.5 0.75 ";
  const Json study = json_of(workspace, search + options + "--trials 3");
  REQUIRE(study.at("trials").size() == 3);
  int number = 0;
  for (const Json& trial : study.at("trials")) {
    CHECK(trial.at("number") == number++);
    REQUIRE(trial.at("state") == "complete");
    const Json& params = trial.at("params");
    require_numbers(params, {"scale", "prune", "dropout", "bayes_layers", "exits"});
    CHECK(params.at("pruning") == "cost-aware");
    CHECK(params.at("scale") >= 0.5);
    CHECK(params.at("scale") <= 0.75);
    require_metrics(trial.at("validation"));
  }
  REQUIRE(study.at("front").at(0) == study.at("best"));
  for (const Json& design : study.at("front")) {
    const Json scores = json_of(
        workspace, "evaluate --data data --threads 1 " + design.at("model").get<std::string>());
    require_metrics(design.at("test"));
    CHECK(design.at("test").at("nll") == scores.at("nll"));
  }

  const Json longer = json_of(workspace, search + options + "--trials 4");
  REQUIRE(longer.at("trials").size() == 4);
  CHECK(longer.at("trials").at(2) == study.at("trials").at(2));
  CHECK_THAT(workspace.output(search + options + "--trials 4"), ContainsSubstring("Pareto front"));
}

TEST_CASE(
    "search takes a preset, ranges and weights from a file, and says if nothing is feasible") {
  const Workspace workspace;
  workspace.write("s.toml",
                  "scale-range = [0.5, 0.5]\npreset = 'paper'\nmin-ape = 1.09\nstrategy = 's4'\n"
                  "weights = {accuracy = 2, aPE = 1}\ntrials = 1\n");
  const Json study = json_of(workspace, search + "--config s.toml");
  CHECK(study.at("trials").at(0).at("params").at("pruning") == "uniform");
  CHECK(study.at("trials").at(0).at("params").at("scale") == 0.5);
  CHECK(study.at("best").is_null());
  CHECK(study.at("front").empty());
  CHECK_THAT(workspace.output(search + "--config s.toml"),
             ContainsSubstring("No design is feasible"));
}

TEST_CASE("select chooses from a study under another goal, and changes no file") {
  const Workspace workspace;
  const std::string command =
      search +
      "--strategy pareto --min-accuracy 0.4 --samples-range 2 6 --search-method grid --trials 4";
  const Json study = json_of(workspace, command);
  CHECK_THAT(workspace.output(command), ContainsSubstring("sites  samples"));
  const auto before = workspace.contents();
  CHECK(json_of(workspace, "select study").at("front") == study.at("front"));

  const Json cheapest = json_of(workspace, "select study --weights cost=1 --data data --threads 1");
  CHECK(cheapest.at("limits") == study.at("limits"));
  const Json& best = cheapest.at("best");
  for (const Json& design : study.at("front")) {
    CHECK(best.at("validation").at("flop_cached") <= design.at("validation").at("flop_cached"));
  }
  const Json scores =
      json_of(workspace, "evaluate --data data --threads 1 " + best.at("model").get<std::string>() +
                             " --samples " + best.at("params").at("samples").dump());
  CHECK(best.at("test").at("nll") == scores.at("nll"));
  CHECK(json_of(workspace, "select study --strategy s2").at("limits").at("min_accuracy").is_null());
  CHECK_THAT(workspace.output("select study --max-cost 1"), ContainsSubstring("The nearest is"));
  workspace.refuse("select study --min-accuracy 95", "a fraction");
  workspace.refuse("select data", "holds no study");
  CHECK((workspace.contents() == before));
}

TEST_CASE(
    "search takes unfamiliar data, and a budget for latency that its export commands repeat") {
  const Workspace workspace;
  workspace.refuse(search + "--max-dsp 30", "only with --cost latency");
  const Json best = json_of(workspace, search +
                                           "--cost latency --max-dsp 30 --strategy s1 "
                                           "--min-accuracy 0 --trials 1 --ood data")
                        .at("best");
  CHECK(best.at("test").at("latency_cycles") >= 14 * 14);
  CHECK(best.at("test").at("ood_auroc") == Approx(0.5).margin(0.1));
  CHECK_THAT(workspace.read("study/trials.csv"), ContainsSubstring("--max-dsp 30"));
}

TEST_CASE("search says when its time budget has cut the epochs") {
  const Workspace workspace;
  CHECK_THAT(workspace.output("search mlp --data data --epochs 100000 --threads 1 --trials 1 "
                              "--finalists 0 --minutes 0.05 --out study"),
             ContainsSubstring("--minutes cut the epochs"));
}

TEST_CASE("search ends with a report, which report writes again from the folder alone") {
  const Workspace workspace;
  const std::string options = "--strategy s4 --min-accuracy 0.5 --samples 4 ";
  CHECK_THAT(workspace.output(search + options + "--trials 2"),
             ContainsSubstring("study/report.html"));
  const Json study = json_of(workspace, search + options + "--trials 3");
  const std::string table = workspace.read("study/trials.csv");
  const std::filesystem::path data = workspace.path() / "data";
  std::filesystem::rename(data, workspace.path() / "away");
  workspace.write("study/trials.csv", "");
  CHECK(json_of(workspace, "report study").at("files").at(0) == "study/report.html");
  CHECK(workspace.read("study/trials.csv") == table);

  const Json report = Json::parse(workspace.read("study/trials.json"));
  CHECK(report.at("winners") == study.at("winners"));
  CHECK(report.at("best").at("test") == study.at("best").at("test"));
  CHECK(report.at("finalists").at(0).at("validation").contains("diagrams"));
  CHECK(report.at("settings").at("network") == "lenet5");
  std::filesystem::rename(workspace.path() / "away", data);
  const std::string command = report.at("best").at("export");
  CHECK(json_of(workspace, command.substr(command.find(' '))).at("samples") == 4);

  workspace.refuse("report data", "'data'");
  workspace.refuse("report nowhere", "'nowhere'");
}

TEST_CASE("export keeps to its budget, and verify finds the project exact", "[.simulation]") {
  const Workspace workspace;
  workspace.succeed(train + "--scale 0.3 --prune 0.5 --out a.bnn");
  const Json estimate = json_of(workspace,
                                "export a.bnn --to hls --data data --max-dsp 60 --engines 2 "
                                "--threads 1 --vendor none --out hls");
  require_numbers(estimate, {"latency_cycles", "dsp", "lut", "ff", "bram18"});
  CHECK(estimate.at("dsp") <= 60);
  CHECK(estimate.at("engines") == 2);
  CHECK(estimate.at("source") == "estimated");

  const Json simulation =
      json_of(workspace, "verify hls --data data --images 12 --dropout 0.1 --compare-float");
  const Json& comparison = simulation.at("comparison");
  CHECK(comparison.at("images") == Workspace::test_images);
  for (const char* metric : {"accuracy", "ece", "ape"})
    CHECK(comparison.at("fixed").at(metric) ==
          Approx(comparison.at("float").at(metric)).margin(0.02));
  CHECK(simulation.at("images") == 12);
  CHECK(simulation.at("mismatches") == 0);
  CHECK(simulation.at("accuracy") > 0.6);
}

}  // namespace
}  // namespace bnnopt::test
