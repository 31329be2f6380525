// The options of export for devices and widths, and the report of its folder.

#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "workspace.hpp"

namespace bnnopt::test {
namespace {

using Json = nlohmann::json;

struct Exporting : Workspace {
  const std::string command = "export a.bnn --to hls --vendor none --threads 1 --out hls ";

  Exporting() {
    succeed(
        "train lenet5 --data data --epochs 4 --batch-size 20 --threads 1 --scale 0.3 --out a.bnn");
  }
  [[nodiscard]] Json design(const std::string& options) const {
    return Json::parse(output(command + options + " --json"));
  }
};

TEST_CASE_METHOD(Exporting, "export takes a device, a latency and widths by layer") {
  write("board.toml",
        "part = 'xc7z020clg400-1'\ndsp = 220\nlut = 53200\nff = 106400\nbram18 = 280");
  write("options.toml", "device = 'board.toml'\nlayer-weight-bits = {conv1 = 5, conv2 = 6}");
  const Json json = design("--config options.toml --clock-ns 10 --max-latency 5000");
  CHECK(json.at("budget").at("dsp") == 110);
  CHECK(json.at("latency_cycles") <= 5000);
  CHECK(json.at("latency_microseconds") == Approx(json.at("latency_cycles").get<double>() / 100));
  CHECK(json.at("stages").at(1).at("weight_bits") == 5);
  CHECK_THAT(read("hls/project.tcl"),
             ContainsSubstring("set_part xc7z020clg400-1\ncreate_clock -period 10\n"));
  CHECK(design("--integer-bits 6").at("stages").at(1).at("weight_type") == "fixed<16,6>");

  refuse(command + "--device ku9", "choose from KU025");
  refuse(command + "--layer-weight-bits conv9=8", "choose from conv1");
  refuse(command + "--layer-weight-bits 8", "write it like conv1=8");
  refuse(command + "--clock-ns 181", "the clock period in ns is 181");
  refuse(command + "--explore-bits", "has a training split");
  CHECK_THAT(run(command + "--weight-bits 4 --integer-bits 10").err,
             ContainsSubstring("round to 0"));
  refuse(command + "--data data --explore-bits", "finer than");
}

TEST_CASE_METHOD(Exporting, "verify reads the training images only to compare with float") {
  succeed(command + "--max-dsp 20");
  write("data/train-images-idx3-ubyte", read("data/train-images-idx3-ubyte").substr(0, 100));
  // The number of images is checked after the data is read, and before anything is compiled.
  refuse("verify hls --data data --images 0", "images is 0");
  refuse("verify hls --data data --images 0 --compare-float", "train-images-idx3-ubyte");
}

TEST_CASE_METHOD(Exporting, "an ONNX export refuses what is for hardware, and names it") {
  for (const std::string option : {"--max-dsp 20", "--device KU040", "--weight-bits 8",
                                   "--explore-bits", "--ece-margin 0.1", "--vendor hls"}) {
    refuse("export a.bnn --to onnx --out a.onnx " + option,
           option.substr(0, option.find(' ')) + " is for an accelerator");
  }
  refuse(command + "--deterministic", "is for --to onnx");
  refuse("export a.bnn --to vhdl --out a", "hls, verilog, onnx");
  succeed("export a.bnn --to ONNX --out a.onnx --samples 4 --seed 1 --threads 1");
}

TEST_CASE_METHOD(Exporting, "test images that chose an ONNX model's widths are not scored again") {
  succeed("export a.bnn --to onnx --deterministic --out a.onnx");
  const std::string imported =
      "export a.onnx --to hls --vendor none --threads 1 --data data --max-dsp 20 --out hls";
  const auto scored = [&] {
    return Json::parse(output("evaluate hls/model.bnn --data data --json")).at("images");
  };
  succeed(imported);
  CHECK(scored() == test_images);
  const Json json = Json::parse(output(imported + " --accuracy-margin 0.2 --bit-trials 1 --json"));
  CHECK(json.at("widths").at("validation").at("images") == test_images / 2);
  CHECK(scored() == test_images / 2);
}

TEST_CASE_METHOD(Exporting, "a margin narrows the widths, and the folder has a report") {
  const Json widths =
      design("--data data --accuracy-margin 0.2 --ece-margin 0.2 --bit-trials 7").at("widths");
  CHECK(widths.at("trials") == 7);
  CHECK(widths.at("layer_weight_bits").at("conv2") < 16);

  const std::string page = read("hls/report.html");
  std::filesystem::remove(path() / "hls/report.html");
  succeed("report hls");
  CHECK(read("hls/report.html") == page);
  write("hls/design.json", "[");
  refuse("report hls", "design.json' is damaged");
}

}  // namespace
}  // namespace bnnopt::test
