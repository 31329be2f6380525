#include <fmt/format.h>

#include "fixtures.hpp"
#include "support/refusal.hpp"
#include "support/scratch_folder.hpp"

namespace bnnopt::test {
namespace {

Data load_text(const std::string& text, const ReadOptions& options = {}) {
  const ScratchFolder folder;
  write_file(folder / "table.CSV", text);
  return load(folder / "table.CSV", options);
}

std::string replaced(std::string text, const std::string& old, const std::string& with) {
  for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += with.size())
    text.replace(at, old.size(), with);
  return text;
}

const std::string header = "length,width,kind\n";
const std::string rows = "5.1,3,oak\n0.25,-1.5,ash\n1234.5,2,oak\n7,0.5,elm\n";
const std::string clean = header + rows;

TEST_CASE("A table gives the same data however a spreadsheet saves it") {
  const std::string semicolons = replaced(clean, ",", ";");
  const std::vector<std::string> spellings{
      clean,
      rows,
      "\xef\xbb\xbf" + rows,
      gzipped(clean),
      replaced(clean, "\n", "\r\n"),
      replaced(clean, "\n", "\r"),
      clean.substr(0, clean.size() - 1),
      replaced(clean, ",", "\t"),
      replaced(clean, ",", " , "),
      replaced(clean, "\n", ",\n,,,\n \n"),
      "," + replaced(clean, "\n", "\n,"),
      "sep=;\n" + semicolons,
      replaced(semicolons, ".", ","),
      replaced(replaced(rows, ",", ";"), ".", ","),
      "Trees,,\nExported,2024-01-31,\n,,\n" + clean,
      "Trees of 2024\n\n" + rows,
      "\"Length, in\n\"\"cm\"\"\",\"Gr\xf6\xdf"
      "e\",\"LABEL\"\n" +
          replaced(rows, "5.1", "\"+51e-1\""),
      "0,1,label\n" + rows,
      "length,\"width\n\",kind\n" + rows,
      ",length,width,kind\n9,5.1,3,oak\n4,0.25,-1.5,ash\n2,1234.5,2,oak\n7,7,0.5,elm\n",
      "Nr,length,width,kind\n1,5.1,3,oak\n2,0.25,-1.5,ash\n3,1234.5,2,oak\n4,7,0.5,elm\n",
      "Class,TreeId,length,width\noak,a,5.1,3\nash,b,0.25,-1.5\noak,c,1234.5,2\nelm,d,7,0.5\n"};
  for (const std::string& text : spellings) {
    CAPTURE(text);
    const Data data = load_text(text, {.needs_train = false});
    CHECK(data.undivided);
    REQUIRE(data.train.shape() == Shape{1, 1, 2});
    CHECK(classes_of(data.train) == Names{"ash", "elm", "oak"});
    REQUIRE(labels_of(data.train) == Labels{2, 0, 2, 1});
    CHECK(pixels_of(data.train, 0) == Floats{5.1F, 3});
    CHECK(pixels_of(data.train, 1) == Floats{0.25, -1.5});
    CHECK(pixels_of(data.train, 2) == Floats{1234.5, 2});
  }
}

TEST_CASE("A bad or doubtful table is refused with the line and the cause") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {clean + "1,oak\n", "line 6: it has 2 cells"},
      {clean + "1,2,oak,4\n", "line 6: it has 4 cells"},
      {replaced(clean + "\n1,,oak", "\n", "\r\n"), "line 7: column 2 (width) is empty"},
      {header + "n/a,1,oak\n" + rows, "line 2: column 1 (length) has 'n/a'"},
      {"n/a,1,oak\n" + rows, "line 1: column 1 has 'n/a'"},
      {clean + "inf,1,oak\n", "has 'inf'"},
      {header + "cm,cm,\n" + rows, "line 2: column 3 (kind) has no label"},
      {clean + "1,2,Total\n", "line 6: it is a row of totals"},
      {"name,a,label\nx,1,0\ny,2,1\nz,3,1\nTotal,6,2\n", "line 5: it is a row of totals"},
      {"a,\"b\n1,2\n", "line 1: a quote opens"},
      {clean + "1,2,oak\u00a0\n", "spell them alike"},
      {clean + "1,2,\"oak\n1,2,ash\n", "line 6: a quote opens"},
      {clean + "1,2,Oak\n", "line 6 has 'Oak'"},
      {clean + "1,2,ch\xea"
               "ne\n",
       "line 6 has a class whose name is not UTF-8"},
      {clean + "\"1,234\",2,oak\n", "line 6: '1,234' has a comma"},
      {"a;label\n1.234;0\n17;1\n", "line 2: '1.234' may be a fraction or over a thousand"},
      {"a,label\n1,0\n2,0.5\n", "line 3 has the label 0.5"},
      {"a,b\n1,0\n2,1\n", "no column that is clearly the label"},
      {"class,a,target\n1,0,1\n", "column 1 (class) or in column 3 (target)"},
      {"id,label\n1,0\n", "no features"},
      {header, "no rows of numbers"},
      {"1 2 3\n", "no columns"},
      {"\xff\xfe"
       "a",
       "UTF-16"},
      {"PK\x03\x04", "workbook"}};
  for (const auto& [text, cause] : cases) {
    CAPTURE(text);
    CHECK_THROWS_WITH(load_text(text), ContainsSubstring("table.CSV") && ContainsSubstring(cause));
  }
}

TEST_CASE("The label column may be chosen, and numbers are classes in their order") {
  const std::string text = "Size,Risk level,flag\n0.5,10,TRUE\n1.5,2.0,false\n";
  for (const char* column : {"risk_level", "2"}) {
    const Dataset data = load_text(text, {.label_column = column}).train;
    CHECK(classes_of(data) == Names{"2", "10"});
    CHECK(pixels_of(data, 0) == Floats{0.5, 1});
  }
  CHECK_REFUSED(load_text(text, {.label_column = "age"}), "no column 'age'");
  CHECK(classes_of(load_text("7,é\n2,e\xcc\x81\n3,A\n4,a\n5,a\n").train) == Names{"A", "a", "é"});
  CHECK(load_text("7,target\n2,other\n3,target\n").train.size() == 3);
}

TEST_CASE("Kaggle's MNIST is 8-bit images, and its unlabelled test file is passed over") {
  std::string names = "pixel0";
  std::string pixels = "0";
  for (int at = 1; at < 784; ++at) {
    names += fmt::format(",pixel{}", at);
    pixels += fmt::format(",{}", at % 261 % 256);
  }
  const std::string labelled = fmt::format("7,{0}\n3,{0}\n", pixels);
  const ScratchFolder folder;
  write_all(folder.path(), {{"train.csv", fmt::format("label,{}\n{}", names, labelled)},
                            {"test.csv", fmt::format("{}\n{}\n", names, pixels)},
                            {"sample_submission.csv", "ImageId,Label\n1,0\n"}});
  for (const Data& data : {load(folder.path()), load_text(labelled)}) {
    CHECK(data.undivided);
    CHECK(data.train.is_8_bit());
    CHECK(data.train.description().feature_names.empty());
    REQUIRE(data.train.shape() == Shape{28, 28, 1});
    CHECK(labels_of(data.train) == Labels{1, 0});
    CHECK(pixels_of(data.train, 1)[255] == 255);
  }
  CHECK_THROWS_AS(load_text(labelled, {.progress = [](const Progress&) { return false; }}),
                  Cancelled);
}

TEST_CASE("A pixel is not taken for the label where the labels are sorted") {
  std::string text;
  for (int row = 0; row < 4; ++row)
    text += "0" + replaced(std::string(256, ','), ",", ",90") + "\n";
  CHECK_REFUSED(load_text(text), "no column that is clearly the label");
}

TEST_CASE("A header of numbers is not taken for a sample") {
  std::string text = "400,410,Kind\n";
  for (int times = 0; times < 10; ++times) text += rows;
  CHECK_REFUSED(load_text(text), "if this is the header, give --label-column 'Kind'");
  const Dataset data = load_text(text, {.label_column = "kind"}).train;
  CHECK(data.size() == 40);
  CHECK(load_text(text, {.feature_names = data.description().feature_names}).train.size() == 40);
}

TEST_CASE("Features are found by name, in any order and letter case") {
  const auto names_in = [](const std::string& text) {
    return load_text(text).train.description().feature_names;
  };
  CHECK(names_in(clean) == Names{"length", "width"});
  CHECK(names_in(rows).empty());
  CHECK(names_in("a,Gr\xf6sse,kind\n" + rows) == Names{"a", "Gr\uFFFDsse"});

  const std::vector<std::pair<Names, std::string>> cases{
      {{"length", "width"}, "WIDTH,kind,Length,age\n2,oak,1,30\n"},
      {{"length", "width"}, "remark,width,length,label\ntall,2,1,oak\n"},
      {{"Höhe (m)", "Länge"}, "LÄNGE,HÖHE_M,kind\n2,1,oak\n"},
      {{"a+", "a-"}, "A-,A+,kind\n2,1,oak\n"},
      {{"a", "a"}, "a,kind,a\n1,oak,2\n"},
      {{"a", ""}, ",a,,kind\n0,1,2,oak\n"},
      {{"class", "width"}, "width,class,target\n2,1,oak\n"},
      {{"length", "width"}, "1,2,oak\n"}};
  for (const auto& [names, text] : cases) {
    CAPTURE(text);
    const Dataset data = load_text(text, {.feature_names = names}).train;
    CHECK(pixels_of(data, 0) == Floats{1, 2});
    CHECK(classes_of(data) == Names{"oak"});
  }
  CHECK_REFUSED(load_text(clean, {.feature_names = {"length", "age"}}), "lacks the column 'age'");
  CHECK_REFUSED(load_text(clean, {.label_column = "2", .feature_names = {"length", "width"}}),
                "is one of the features");
}

TEST_CASE("A table needs no labels to be predicted") {
  const ReadOptions options{
      .needs_labels = false, .shape = Shape{1, 1, 2}, .feature_names = {"length", "width"}};
  const ScratchFolder folder;
  write_file(folder / "train.csv", clean);
  for (const char* text : {"width,length\n2,1\n", "length,width,kind\n1,2,?\n", "1,2\n"}) {
    CAPTURE(text);
    write_file(folder / "test.csv", text);
    CHECK(pixels_of(load(folder / "test.csv", options).train, 0) == Floats{1, 2});
    CHECK(pixels_of(load(folder.path(), options).test, 0) == Floats{1, 2});
  }
  CHECK_REFUSED(load_text("1,2,3\n", options), "no column that is clearly the label");
}

TEST_CASE("The files of a folder are splits, whose columns are matched by name") {
  const ScratchFolder folder;
  write_all(folder.path(),
            {{"trees_train.csv", clean}, {"Trees-Test.csv", "KIND;Width;Length\noak;1;2\n"}});
  const Data data = load(folder.path());
  CHECK_FALSE(data.undivided);
  CHECK(classes_of(data.test) == classes_of(data.train));
  CHECK(labels_of(data.test) == Labels{2});
  CHECK(pixels_of(data.test, 0) == Floats{2, 1});

  write_file(folder / "Trees-Test.csv", "length,kind\n1,oak\n");
  CHECK_REFUSED(load(folder.path()), "lacks the column 'width'");
  write_file(folder / "Trees-Test.csv", "1,2,3,4,oak\n");
  CHECK_REFUSED(load(folder.path()), "has 5 columns");
  write_file(folder / "Trees-Test.csv", "width,class,length\n1,elm,2\n");
  CHECK(labels_of(load(folder.path()).test) == Labels{1});
  write_file(folder / "Trees-Test.csv", "length,width,kind\n1,2,0\n");
  CHECK_REFUSED(load(folder.path()), "has none of the classes");
}

}  // namespace
}  // namespace bnnopt::test
