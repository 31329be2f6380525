// A table, and perhaps a second one for testing.

#include "datasets/fixtures.hpp"
#include "mutators.hpp"
#include "use.hpp"

namespace bnnopt::fuzz {

namespace {

Seeds seeds() {
  const std::string named = "id,a,b,label\n0,1,2.5,cat\n1,3,4,dog\n2,true,6,cat\n3,7,-8e1,dog\n";
  std::string pixels;
  for (const char* label : {"1", "2", "1"}) {
    pixels += label;
    for (int column = 0; column < 256; ++column) pixels += ",0";
    pixels += "\n";
  }
  return {"00" + named,
          "00" + test::gzipped(named),
          "00" + pixels,
          "00" + joined({named, "B,A,label\n1,2,dog\n"}),
          "50" + joined({named, "1,2,3,cat\n4,5,6,dog\n"}),
          "61" + std::string("a,b\n1,2\n"),
          "30" + std::string("0.5\t1\t2\n0.25\t0\t3\n"),
          "40" + std::string("a|b|c\n1|x|2\n3|y|4\n"),
          "00" + std::string(",0,1,2,3\n0,0.5,2,3,1\n1,0.25,2,3,0\n"),
          "00" + std::string("\xef\xbb\xbfSome title;;\r\n\"a;\"\"\";\"b\nb\";Species;\r\n"
                             "1,5;+2; caf\xc3\xa9 ;\r\n2,25;3;\"tea\";\r\n")};
}

void read(Input input, const fs::path& folder) {
  const ReadOptions options = read_options(input);
  put(folder / "train.csv", input.part());
  if (!input.empty()) put(folder / "test.csv", input.rest());
  use_data(folder, options);
}

}  // namespace

Harness csv_harness() { return {"csv", seeds, read, mutate_text}; }

}  // namespace bnnopt::fuzz
