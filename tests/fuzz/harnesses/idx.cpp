// The files of an IDX set. Each has a choice before it: whether to compress it.

#include "datasets/fixtures.hpp"
#include "support/data_files.hpp"
#include "use.hpp"

namespace bnnopt::fuzz {

namespace {

Seeds seeds() {
  const std::string labels = test::idx_bytes({2}, {0, 3});
  const std::string grey = test::idx_bytes({2, 2, 1}, "abcd");
  const std::string colour = test::idx_bytes({2, 1, 1, 3}, "abcdef");
  return {"00" + joined({"0" + labels, "0" + grey, "1" + labels, "1" + grey}),
          "10" + joined({"0" + labels, "0" + colour, "0" + labels, "0" + test::gzipped(colour)}),
          "00" + joined({"0" + labels, "1" + test::idx_bytes({2, 16, 32}, zeros)})};
}

void read(Input input, const fs::path& folder) {
  const ReadOptions options = read_options(input);
  for (const char* name : {"train-labels-idx1-ubyte", "train-images-idx3-ubyte",
                           "t10k-labels-idx1-ubyte", "t10k-images-idx3-ubyte"}) {
    if (input.empty()) break;
    put(folder / name, input.choice(2) == 0 ? input.part() : test::gzipped(input.part()));
  }
  use_data(folder, options);
}

}  // namespace

Harness idx_harness() { return {"idx", seeds, read}; }

}  // namespace bnnopt::fuzz
