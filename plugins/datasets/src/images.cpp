// A folder of PNG or JPEG files for each class, as PyTorch's ImageFolder reads them.

#include <fmt/format.h>

#include <atomic>
#include <cmath>
#include <exception>
#include <mutex>
#include <thread>

#include "bnnopt/base/threads.hpp"
#include "bnnopt/data/resize.hpp"
#include "classes.hpp"
#include "image_tree.hpp"
#include "picture.hpp"
#include "readers.hpp"
#include "source.hpp"

namespace bnnopt::datasets {

namespace {

namespace fs = std::filesystem;
using Files = std::span<const fs::path>;

// Throws what the first task to fail has thrown, however the threads are timed.
void on_all_cores(std::size_t count, const auto& task, const ProgressCallback& progress) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::map<std::size_t, std::exception_ptr> failures;
  const auto work = [&](bool reports) {
    for (std::size_t at = next++; at < count; at = next++) {
      try {
        if (reports) {
          report(progress, {"reading images", static_cast<double>(at) / static_cast<double>(count),
                            fmt::format("{} of {}", at, count)});
        }
        task(at);
      } catch (...) {
        next = count;
        const std::scoped_lock lock(mutex);
        failures[at] = std::current_exception();
      }
    }
  };
  report(progress, {"reading images"});
  {
    std::vector<std::jthread> threads(std::clamp<std::size_t>(count, 1, available_threads()) - 1);
    for (std::jthread& thread : threads) thread = std::jthread(work, false);
    work(static_cast<bool>(progress));
  }
  if (!failures.empty()) std::rethrow_exception(failures.begin()->second);
}

// A dense network takes a square grey image as one row.
Shape as_picture(const Shape& input) {
  const auto side = static_cast<int>(std::sqrt(input.channels));
  if (input.pixels() == 1 && side * side == input.channels) return {side, side, 1};
  if (can_resize({1, 1, 3}, input)) return input;
  throw Error(
      fmt::format("the model takes {}, which is no grey or RGB image; give its data as a "
                  ".npz file",
                  to_string(input)));
}

std::vector<std::uint8_t> decode_all(Files files, const Shape& input, Resize resize,
                                     const ProgressCallback& progress) {
  const Shape shape = as_picture(input);
  if (static_cast<double>(shape.size()) * static_cast<double>(files.size()) > max_data_bytes) {
    throw Error(fmt::format("{} images of {} are over the limit of {} GiB; use fewer images",
                            files.size(), to_string(shape), max_data_bytes >> 30));
  }
  // With this many pixels for each of the result's, a JPEG's own shrinking hardly shows.
  const int min_side = 4 * std::max(shape.height, shape.width);
  std::vector<std::uint8_t> pixels(files.size() * shape.size());
  const auto decode = [&](std::size_t at) {
    const Picture picture = read_picture(files[at], min_side);
    resize_image(picture.pixels, picture.shape, resize, shape,
                 std::span(pixels).subspan(at * shape.size(), shape.size()));
  };
  on_all_cores(files.size(), decode, progress);
  return pixels;
}

// Small images of one size keep it. Others get CIFAR's, which the built-in networks are made for
// and a CPU trains on in minutes.
Shape shape_that_suits(Files files) {
  constexpr std::size_t samples = 200;
  constexpr std::int64_t max_kept_pixels = 64 * 64;
  constexpr int usual_side = 32;
  Shape shape = picture_shape(files.front());
  bool is_kept = shape.pixels() <= max_kept_pixels;
  for (std::size_t at = 0; at < files.size(); at += 1 + (files.size() - 1) / samples) {
    const Shape other = picture_shape(files[at]);
    is_kept = is_kept && other.height == shape.height && other.width == shape.width;
    shape.channels = std::max(shape.channels, other.channels);
  }
  return is_kept ? shape : Shape{usual_side, usual_side, shape.channels};
}

bool holds_other_data(const fs::path& folder) {
  return std::ranges::any_of(files_in(folder), [](const fs::path& file) {
    return is_one_of(extension_of(file), {".csv", ".tsv", ".gz", ".npy", ".npz"});
  });
}

class ImageReader : public DataReader {
 public:
  [[nodiscard]] std::string format() const override {
    return "a folder with a folder of PNG or JPEG files for each class";
  }

  [[nodiscard]] bool accepts(const fs::path& path) const override {
    if (!fs::is_directory(path)) return false;
    // A table or arrays may have a plot, or a folder of plots, beside them.
    const std::vector<fs::path> folders = image_folders_in(path);
    if (folders.size() > 1 || (folders.size() == 1 && image_folders_in(folders[0]).size() > 1))
      return true;
    return !holds_other_data(path) && (!folders.empty() || holds_image(path));
  }

  [[nodiscard]] Data read(const fs::path& path, const ReadOptions& options) const override {
    Parts parts;
    std::map<Split, std::vector<fs::path>> files;
    for (const auto& [split, folders] : find_classes(path)) {
      Part& part = parts[split];
      part.origin = folders.front().parent_path().string();
      for (const fs::path& folder : folders) {
        std::ranges::move(images_below(folder), std::back_inserter(files[split]));
        part.labels.resize(files[split].size(), folder.filename().string());
      }
    }
    const std::vector<std::string> classes = classes_in(parts, ClassOrder::by_name);
    const Shape shape = options.shape ? *options.shape : shape_that_suits(files.begin()->second);
    for (auto& [split, part] : parts) {
      if (!needs_samples(parts, split, options)) continue;
      part.dims = {shape.height, shape.width, shape.channels};
      part.values = decode_all(files[split], shape, options.resize, options.progress);
    }
    return assemble(std::move(parts), classes, shape);
  }

  [[nodiscard]] bool accepts_image(const fs::path& file) const override { return is_picture(file); }

  [[nodiscard]] std::vector<std::uint8_t> read_images(Files files, const Shape& shape,
                                                      Resize resize) const override {
    return decode_all(files, shape, resize, {});
  }
};

}  // namespace

std::shared_ptr<const DataReader> make_image_reader() { return std::make_shared<ImageReader>(); }

}  // namespace bnnopt::datasets
