// CIFAR's batches: in a folder, packed from their names and bytes, or in an archive as it is.

#include "datasets/fixtures.hpp"
#include "use.hpp"

namespace bnnopt::fuzz {

namespace {

enum Form { folder_of_10, folder_of_100, tar_of_members, zip_of_members, whole_archive, forms };

Seeds seeds() {
  const std::string of_10 = "\7" + zeros + zeros + zeros;
  const std::string of_100 = "\1" + of_10;
  const test::Files batch{{"test_batch.bin", std::string(3073, 1)}};
  Seeds seeds{"000" + joined({of_10 + of_10, of_10, of_10, of_10, of_10, of_10}),
              "100" + joined({of_100, of_100 + of_100}),
              "200" + joined({"a/train.bin", of_100, "a/test.bin", of_100, "a/readme", "text"}),
              "310" + joined({"test_batch.bin", of_10, "data_batch_1.bin", "unread"}),
              "410" + test::packed(batch, ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE)};
  for (const int filter : {ARCHIVE_FILTER_GZIP, ARCHIVE_FILTER_BZIP2, ARCHIVE_FILTER_XZ})
    seeds.push_back("410" + test::packed(batch, ARCHIVE_FORMAT_TAR_USTAR, filter));
  return seeds;
}

void read(Input input, const fs::path& folder) {
  const int form = input.choice(forms);
  const ReadOptions options = read_options(input);
  if (form == folder_of_10) {
    put(folder / "test_batch.bin", input.part());
    for (int batch = 1; batch <= 5 && !input.empty(); ++batch)
      put(folder / ("data_batch_" + std::to_string(batch) + ".bin"), input.part());
  } else if (form == folder_of_100) {
    for (const char* name : {"test.bin", "train.bin"}) put(folder / name, input.part());
  } else if (form == whole_archive) {
    put(folder / "cifar.tar", input.rest());
  } else {
    test::Files members;
    while (!input.empty()) {
      const std::string name = input.part();
      members[name] = input.part();
    }
    const int format = form == tar_of_members ? ARCHIVE_FORMAT_TAR_USTAR : ARCHIVE_FORMAT_ZIP;
    put(folder / "cifar.tar", test::packed(members, format, ARCHIVE_FILTER_NONE));
  }
  use_data(folder, options);
}

}  // namespace

Harness cifar_harness() { return {"cifar", seeds, read}; }

}  // namespace bnnopt::fuzz
