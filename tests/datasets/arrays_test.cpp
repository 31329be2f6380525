#include "bnnopt/data/npy.hpp"
#include "bnnopt/flow/load.hpp"
#include "bnnopt/ir/model_file.hpp"
#include "bnnopt/networks/networks.hpp"
#include "support/catch.hpp"
#include "support/data_files.hpp"
#include "support/scratch_folder.hpp"

namespace bnnopt::test {
namespace {

using Floats = std::vector<float>;

Array read(const std::string& bytes) {
  const ScratchFolder folder;
  write_file(folder / "x.npy", bytes);
  return read_npy(folder / "x.npy");
}

TEST_CASE("write_npy writes the bytes that NumPy does") {
  const ScratchFolder folder;
  write_npy(folder / "p.npy", Tensor({1, 2}, Floats{0.25, 0.75}));
  const std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': (1, 2), }";
  CHECK(read_file(folder / "p.npy") == "\x93NUMPY" + std::string{1, 0, 118, 0} + header +
                                           std::string(58, ' ') + '\n' +
                                           raw_bytes(Floats{0.25, 0.75}));
}

TEST_CASE("Tensors of random shapes survive a .npy file") {
  const ScratchFolder folder;
  Random random(1);
  for (int run = 0; run < 20; ++run) {
    std::vector<int> dims(1 + random.below(4));
    for (int& dim : dims) dim = 1 + random.below(12);
    Tensor tensor(dims);
    random.fill_normal(tensor.values(), 0, 1);
    write_npy(folder / "x.npy", tensor);
    const Array array = read_npy(folder / "x.npy");
    CHECK(Tensor(array.dims, std::get<Floats>(array.values)) == tensor);
  }
}

TEST_CASE("read_npy honours type, byte order and axis order") {
  const auto floats = [](const std::string& type, const std::string& values) {
    return std::get<Floats>(
        read(npy_bytes("'descr': '" + type + "', 'shape': (2,)", values)).values);
  };
  CHECK(floats("<f8", raw_bytes(std::vector{0.5, -2.0})) == Floats{0.5, -2});
  CHECK(floats("<i8", raw_bytes(std::vector<std::int64_t>{255, -2})) == Floats{255, -2});
  CHECK(floats(">u2", {1, 0, 0, 2}) == Floats{256, 2});
  CHECK(floats("|i1", "\xff\x01") == Floats{-1, 1});
  CHECK(floats("<f2", raw_bytes(std::vector<std::uint16_t>{0xC100, 1})) == Floats{-2.5, 0x1p-24});

  const Array transposed =
      read(npy_bytes("'descr': '|u1', 'fortran_order': True, 'shape': (2, 3)", {1, 4, 2, 5, 3, 6}));
  CHECK(std::get<0>(transposed.values) == std::vector<std::uint8_t>{1, 2, 3, 4, 5, 6});
}

TEST_CASE("A bad .npy file is refused with its name and the cause") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"PK\x03\x04", "not a .npy file"},
      {npy_bytes("'descr': '|O', 'shape': (1,)", "pickle"), "its type '|O'"},
      {npy_bytes("'descr': '|S2', 'shape': (1,)", "ab"), "holds strings"},
      {npy_bytes("'descr': [('a', '<f4')], 'shape': (1,)", "abcd"), "named fields"},
      {npy_bytes("'descr': '|u1', 'shape': (1,)", "ab"), "longer than its header says"},
      {"\x93NUMPY" + std::string{2, 0, 0, 0, 0, 127}, "header is over"},
      {npy_bytes("'descr': '|u1'", ""), "no shape"},
      {npy_bytes("'descr': '|u1', 'shape': (-1,)", ""), "out of range"},
      {npy_bytes("'descr': '|u1', 'shape': (99999999999,)", ""), "out of range"},
      {npy_bytes("'descr': '<f8', 'shape': (65536, 65536, 65536, 65536)", ""), "but it holds 0"}};
  for (const auto& [bytes, cause] : cases) {
    CHECK_THROWS_WITH(read(bytes), ContainsSubstring("x.npy") && ContainsSubstring(cause));
  }
  const std::string whole = npy_bytes("'descr': '|u1', 'shape': (2,)", "ab");
  for (std::size_t size = 0; size < whole.size(); ++size) {
    CHECK_THROWS_AS(read(whole.substr(0, size)), Error);
  }
}

TEST_CASE("load_images takes the usual layouts and applies the model's preprocessing") {
  Model model = mlp({.input = Shape{1, 3, 2}});
  model.preprocessing = {.mean = {0, 100}, .deviation = {16, 1}};
  const ScratchFolder folder;
  const auto image_of = [&](const Tensor& tensor) {
    write_npy(folder / "x.npy", tensor);
    Floats values(6);
    load_images(folder / "x.npy", model).read(0, values);
    return values;
  };
  const Floats channels_last{16, 104, 32, 105, 48, 106};
  const Floats expected{1, 4, 2, 5, 3, 6};
  CHECK(image_of(Tensor({1, 1, 3, 2}, channels_last)) == expected);
  CHECK(image_of(Tensor({1, 2, 1, 3}, Floats{16, 32, 48, 104, 105, 106})) == expected);

  CHECK_THROWS_WITH(image_of(Tensor({1, 3, 2})), ContainsSubstring("takes (images, 1, 3, 2)"));
  CHECK_THROWS_WITH(image_of(Tensor({1, 6}, channels_last)), ContainsSubstring("shape is (1, 6)"));
  CHECK_THROWS_WITH(image_of(Tensor({1, 1, 3, 2}, NAN)), ContainsSubstring("x.npy"));
}

TEST_CASE("load_images undoes a scaling to 0 to 1, and refuses any other") {
  Model model = mlp({.input = Shape{1, 2, 1}});
  const ScratchFolder folder;
  const auto image_of = [&](const Floats& saved) {
    write_npy(folder / "x.npy", Tensor({1, 2}, saved));
    Floats values(2);
    load_images(folder / "x.npy", model).read(0, values);
    return values;
  };
  model.preprocessing = {.mean = {32}, .deviation = {64}};
  CHECK(image_of({0.2F, 1}) == image_of({51, 255}));
  CHECK(image_of({0, 4}) == Floats{-0.5, -0.4375});
  CHECK_THROWS_WITH(image_of({-0.42F, 2.82F}), ContainsSubstring("between -0.42 and 2.82"));
  CHECK_THROWS_WITH(image_of({-1, 1}), ContainsSubstring("without normalizing"));

  model.preprocessing = {.mean = {0.5}, .deviation = {0.25}};
  CHECK(image_of({0.25, 1}) == Floats{-1, 2});
  model.preprocessing = {.mean = {9000}, .deviation = {4000}};
  CHECK_THROWS_WITH(image_of({0.25, 1}), ContainsSubstring("without normalizing"));
}

TEST_CASE("load_network fits a built-in network to the data, and reads a file as it is") {
  const Data data{.test = Dataset({{4, 5, 2}, {"a", "b", "c"}}, Floats(40), {0})};
  const Model network = load_network("MLP", data);
  CHECK(network.graph.input_shape() == Shape{4, 5, 2});
  CHECK(network.graph.classes() == 3);
  CHECK(load_network("LeNet-5") == lenet5());
  CHECK_THROWS_WITH(load_network("lenet5", data),
                    ContainsSubstring("does not fit images of 4x5x2"));
  CHECK_THROWS_WITH(load_network("alexnet"), ContainsSubstring("choose from lenet5"));

  const ScratchFolder folder;
  save_model(lenet5(), folder / "model.bnn");
  CHECK(load_network(folder / "model.bnn", data) == lenet5());
}

}  // namespace
}  // namespace bnnopt::test
