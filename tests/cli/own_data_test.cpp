// Image files and tables, and the options that describe them.

#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>

#include "datasets/png.hpp"
#include "support/catch.hpp"
#include "support/data_files.hpp"
#include "workspace.hpp"

namespace bnnopt::test {
namespace {

using Json = nlohmann::json;

const std::string recipe = " --epochs 3 --batch-size 20 --threads 1 --quiet ";

struct Program : Workspace {
  [[nodiscard]] Json json_of(const std::string& arguments) const {
    return Json::parse(output(arguments + " --json"));
  }

  [[nodiscard]] std::string probabilities(const std::string& arguments) const {
    succeed("predict " + arguments + " --out p.npy");
    return read("p.npy");
  }
};

// The test images as files, and a model that knows them. The folders sort in another order than the
// classes.
struct Pictures : Program {
  Pictures() {
    constexpr std::array<const char*, stripe_classes> names{"narrow", "middle", "wide"};
    for (int image = 0; image < test_images; ++image) {
      write(fmt::format("images/{}/{}.png", names.at(image % stripe_classes), image),
            picture(image, 0));
    }
    succeed("train mlp --data data --bayes-layers 0 --out a.bnn" + recipe);
  }

  [[nodiscard]] std::string picture(int image, int margin) const {
    std::string pixels;
    for (int row = 0; row < stripe_side; ++row) {
      pixels.append(margin, '\0')
          .append(test_pixels(), (image * stripe_side + row) * stripe_side, stripe_side)
          .append(margin, '\0');
    }
    return png(stripe_side, stripe_side + 2 * margin, Colours::grey, pixels);
  }
};

// `format` lays out a row's length, width and grade.
std::string table(const std::string& header, const std::string& format) {
  std::string text = header + '\n';
  for (int row = 0; row < 100; ++row)
    text +=
        fmt::format(fmt::runtime(format), 10 * (row % 2) + row % 7, 50 + row % 9, row % 2) + '\n';
  return text;
}

TEST_CASE_METHOD(Pictures, "predict classifies image files, in the order given") {
  const std::string predict = "predict a.bnn images/wide/2.png images/narrow/0.png";
  const Json predictions = json_of(predict).at("predictions");
  REQUIRE(predictions.size() == 2);
  CHECK(predictions.at(0).at("file") == "images/wide/2.png");
  CHECK(predictions.at(0).at("class") == "2");
  CHECK(predictions.at(1).at("label") == 0);
  CHECK(predictions.at(1).at("confidence") > 0.9);
  CHECK(predictions.at(1).at("entropy") < 0.4);
  CHECK_THAT(output(predict), ContainsSubstring("images/narrow/0.png  0"));
  refuse(predict + " none.png", "'none.png'");
  refuse("predict a.bnn data/t10k-images-idx3-ubyte", "give PNG or JPEG");
}

TEST_CASE_METHOD(Pictures, "--resize says how an image of another size is made to fit") {
  write("framed.png", picture(1, 7));
  const std::string expected = probabilities("a.bnn images/middle/1.png");
  CHECK(probabilities("a.bnn framed.png --resize crop") == expected);
  CHECK(probabilities("a.bnn framed.png") != expected);
  CHECK(probabilities("a.bnn framed.png") == probabilities("a.bnn framed.png --resize stretch"));
}

TEST_CASE_METHOD(Pictures, "--classes names the outputs of an ONNX file") {
  succeed("export a.bnn --to onnx --deterministic --out a.onnx");
  const std::string model = " a.onnx --input-range 0 255 --classes narrow,middle,wide ";
  CHECK(json_of("evaluate" + model + "--data images").at("accuracy") > 0.9);
  CHECK(json_of("evaluate a.onnx --input-range 0 255 --data images").at("accuracy") < 0.5);
  CHECK(json_of("predict" + model + "images/middle/1.png").at("predictions").at(0).at("class") ==
        "middle");
  refuse("evaluate a.onnx --data images --classes narrow,wide", "2 class names");
  refuse("evaluate a.bnn --data images --classes a,b,c", "holds its own");
}

TEST_CASE_METHOD(Program, "--validation takes the place of held-out images") {
  write("train.csv", table("length,width,label", "{0},{1},{2}"));
  write("few.csv", "label,Width,Length\n0,51,2\n1,55,13\n1,52,12\n");
  const std::string train = "train mlp --data train.csv --out a.bnn" + recipe;
  const Json validation = json_of(train + "--validation few.csv").at("validation");
  CHECK(validation.at("images") == 3);
  CHECK(validation.at("accuracy") == 1);
  refuse(train + "--validation data", "which has splits");
  refuse(train + "--validation few.csv --validation-images 5", "3 validation images already");
}

TEST_CASE_METHOD(Program, "a model finds the columns of a table by their names") {
  write("trees.csv", table("length,width,label", "{0},{1},{2}"));
  write("turned.csv", table("Label;WIDTH;Length", "{2};{1};{0}"));
  write("unlabelled.csv", table("width,remark,length", "{1},tall,{0}"));
  write("short.csv", table("length,height,label", "{0},{1},{2}"));
  succeed("train mlp --data trees.csv --out a.bnn" + recipe);
  const std::string expected = probabilities("a.bnn --data trees.csv");
  CHECK(probabilities("a.bnn --data turned.csv") == expected);
  CHECK(probabilities("a.bnn --data unlabelled.csv") == expected);
  CHECK(output("evaluate a.bnn --data turned.csv") == output("evaluate a.bnn --data trees.csv"));
  refuse("evaluate a.bnn --data short.csv", "lacks the column 'width'");
  refuse("train mlp --data turned.csv --teacher a.bnn --out b.bnn --quiet",
         "the features length, width");
}

TEST_CASE_METHOD(Program, "--label-column goes from a search into its export command") {
  write("trees.csv", table("length,grade,width", "{0},{2},{1}"));
  const std::string search =
      "search mlp --data trees.csv --trials 1 --finalists 0 --min-accuracy 0 --out study" + recipe;
  refuse(search, "give --label-column");
  succeed(search + "--label-column grade");
  const Json trial = Json::parse(read("study/trials.json")).at("trials").at(0);
  CHECK_THAT(trial.at("export").get<std::string>(),
             ContainsSubstring("trees.csv --label-column grade"));
  const std::string evaluate =
      "evaluate " + trial.at("model").get<std::string>() + " --data trees.csv ";
  CHECK(json_of(evaluate + "--label-column 2").at("images") == 20);
  refuse(evaluate + "--label-column width", "is one of the features");
}

}  // namespace
}  // namespace bnnopt::test
