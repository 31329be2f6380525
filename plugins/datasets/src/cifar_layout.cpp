#include "cifar_layout.hpp"

#include <algorithm>

namespace bnnopt::datasets {

namespace {

template <std::size_t Size>
using Names = std::array<std::string_view, Size>;

constexpr Names<10> ten_classes{"airplane", "automobile", "bird",  "cat",  "deer",
                                "dog",      "frog",       "horse", "ship", "truck"};
constexpr Names<6> ten_batches{"data_batch_1", "data_batch_2", "data_batch_3",
                               "data_batch_4", "data_batch_5", "test_batch"};

constexpr Names<100> hundred_classes{
    "apple",       "aquarium_fish", "baby",      "bear",       "beaver",       "bed",
    "bee",         "beetle",        "bicycle",   "bottle",     "bowl",         "boy",
    "bridge",      "bus",           "butterfly", "camel",      "can",          "castle",
    "caterpillar", "cattle",        "chair",     "chimpanzee", "clock",        "cloud",
    "cockroach",   "couch",         "crab",      "crocodile",  "cup",          "dinosaur",
    "dolphin",     "elephant",      "flatfish",  "forest",     "fox",          "girl",
    "hamster",     "house",         "kangaroo",  "keyboard",   "lamp",         "lawn_mower",
    "leopard",     "lion",          "lizard",    "lobster",    "man",          "maple_tree",
    "motorcycle",  "mountain",      "mouse",     "mushroom",   "oak_tree",     "orange",
    "orchid",      "otter",         "palm_tree", "pear",       "pickup_truck", "pine_tree",
    "plain",       "plate",         "poppy",     "porcupine",  "possum",       "rabbit",
    "raccoon",     "ray",           "road",      "rocket",     "rose",         "sea",
    "seal",        "shark",         "shrew",     "skunk",      "skyscraper",   "snail",
    "snake",       "spider",        "squirrel",  "streetcar",  "sunflower",    "sweet_pepper",
    "table",       "tank",          "telephone", "television", "tiger",        "tractor",
    "train",       "trout",         "tulip",     "turtle",     "wardrobe",     "whale",
    "willow_tree", "wolf",          "woman",     "worm"};
constexpr Names<2> hundred_batches{"train", "test"};

}  // namespace

constexpr std::array<CifarLayout, 2> cifar_layouts{
    {{"CIFAR-10", "cifar-10", "cifar-10-batches-bin", "cifar-10-batches-py", 1, ten_classes,
      ten_batches},
     {"CIFAR-100", "cifar-100", "cifar-100-binary", "cifar-100-python", 2, hundred_classes,
      hundred_batches}}};

std::size_t CifarLayout::batch_of(const std::filesystem::path& file) const {
  // Any folder may hold a file called "train".
  const bool is_pickle =
      !file.has_extension() && (file.parent_path().filename() == python_folder ||
                                file.filename().string().find("batch") != std::string::npos);
  if (file.extension() != ".bin" && !is_pickle) return batch_names.size();
  return std::ranges::find(batch_names, file.stem().string()) - batch_names.begin();
}

}  // namespace bnnopt::datasets
