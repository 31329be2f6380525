// NumPy's files. An array is written as the line of its header's fields, and then its values.

#include "bnnopt/flow/load.hpp"
#include "datasets/fixtures.hpp"
#include "mutators.hpp"
#include "support/data_files.hpp"
#include "use.hpp"

namespace bnnopt::fuzz {

namespace {

enum Form { whole_npz, zipped_arrays, folder_of_arrays, images_to_predict, forms };

// One that has no such line is taken as it is.
std::string npy_of(const std::string& array) {
  const std::size_t end = array.find('\n');
  if (!array.starts_with('\'') || end == std::string::npos) return array;
  return test::npy_bytes(array.substr(0, end), array.substr(end + 1));
}

std::string array(const std::string& type, const std::string& shape, const std::string& values,
                  const std::string& column_major = "False") {
  return "'descr': '" + type + "', 'fortran_order': " + column_major + ", 'shape': (" + shape +
         ")\n" + values;
}

Seeds seeds() {
  const std::string labels = array("|u1", "2,", {0, 1});
  const std::string one_hot = array("<f4", "2, 2", test::raw_bytes<float>({0, 1, 1, 0}));
  const std::string names = array("<U1", "2,", {'a', 0, 0, 0, 'b', 0, 0, 0});
  const std::string rows = array("|u1", "2, 4", "abcdefgh");
  Seeds seeds{"000" + read_file(SAMPLES "/../datasets/samples/savez.npz"),
              "010" + read_file(SAMPLES "/../datasets/samples/savez_compressed.npz"),
              "100" + joined({"arr_0.npy", rows, "arr_1.npy", array("|S3", "2, 1", "catdog")}),
              "103" + joined({"x_train.npy", rows, "y_train.npy", one_hot, "X_test.npy", rows,
                              "testY.npy", labels, "classes.npy", names}),
              "205" + joined({array("|u1", "2, 3, 2, 1", "abcdefghijkl", "True"), names}),
              "204" + joined({array("<f4", "2, 2, 3", std::string(48, 0), "True"), one_hot}),
              "300" + npy_of(array("<f4", "1, 3, 3", std::string(36, 0)))};
  for (const std::string type : {"<u2", ">u4", "<u8", "|i1", ">i2", "<i4", "<i8", "<f2", ">f8"})
    seeds.push_back("200" +
                    joined({array(type, "2, 1", std::string(2 * (type[2] - '0'), 1)), labels}));
  return seeds;
}

void read(Input input, const fs::path& folder) {
  const int form = input.choice(forms);
  const ReadOptions options = read_options(input);
  if (form == images_to_predict) {
    static const Model model = small_model();
    put(folder / "images.npy", npy_of(input.rest()));
    const Images images = load_images(folder / "images.npy", model);
    std::vector<float> values(images.shape.size());
    images.read(images.count - 1, values);
    return;
  }
  if (form == whole_npz) {
    put(folder / "data.npz", input.rest());
  } else if (form == folder_of_arrays) {
    for (const char* name : {"x.npy", "y.npy"}) put(folder / name, npy_of(input.part()));
  } else {
    test::Files members;
    while (!input.empty()) {
      const std::string name = input.part();
      members[name] = npy_of(input.part());
    }
    put(folder / "data.npz", test::packed(members, ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE));
  }
  use_data(folder, options);
}

}  // namespace

Harness numpy_harness() { return {"numpy", seeds, read, mutate_text}; }

}  // namespace bnnopt::fuzz
