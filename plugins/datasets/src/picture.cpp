#include "picture.hpp"

#include <fmt/format.h>
#include <libexif/exif-data.h>
#include <png.h>
#include <turbojpeg.h>

#include <array>
#include <memory>
#include <new>
#include <optional>

#include "bnnopt/base/files.hpp"
#include "naming.hpp"
#include "source.hpp"

namespace bnnopt::datasets {

namespace {

namespace fs = std::filesystem;

constexpr std::int64_t max_pixels = 200'000'000;
constexpr std::uintmax_t max_file_bytes = 1U << 30U;
constexpr int white = 255;

class PictureFile {
 public:
  explicit PictureFile(const fs::path& path) : name_(path.string()) {
    std::error_code missing;
    if (fs::file_size(path, missing) > max_file_bytes && !missing) throw bad("it is over 1 GiB");
    bytes_ = read_file(path);
    if (bytes_.empty()) throw bad("it is empty");
  }

  [[nodiscard]] bool starts_with(std::string_view start) const { return bytes_.starts_with(start); }
  [[nodiscard]] bool holds(std::string_view part, std::size_t from) const {
    return bytes_.find(part, from) != std::string::npos;
  }
  [[nodiscard]] const unsigned char* data() const {
    return reinterpret_cast<const unsigned char*>(bytes_.data());
  }
  [[nodiscard]] std::size_t size() const { return bytes_.size(); }

  [[nodiscard]] Error bad(std::string_view cause) const {
    return Error{fmt::format("cannot read '{}': {}; replace or remove it", name_, cause)};
  }

  void require_plausible(const Shape& shape, double max_pixels_per_byte) const {
    const std::string claim = fmt::format("it claims {}x{} pixels", shape.height, shape.width);
    if (shape.pixels() > max_pixels)
      throw bad(fmt::format("{}, and the limit is {} million", claim, max_pixels / 1'000'000));
    if (shape.pixels() < 1 ||
        static_cast<double>(shape.pixels()) > max_pixels_per_byte * static_cast<double>(size()))
      throw bad(fmt::format("{} in {} bytes, so it is truncated", claim, size()));
  }

 private:
  std::string name_;
  std::string bytes_;
};

// Each pixel has a value after its colours. It becomes `mix(colour, that value)` for each colour.
void merge_last_channel(Picture& picture, const auto& mix) {
  const std::int64_t channels = picture.shape.channels;
  for (std::int64_t pixel = 0; pixel < picture.shape.pixels(); ++pixel) {
    const std::uint8_t* from = &picture.pixels[pixel * (channels + 1)];
    const int last = from[channels];
    for (int channel = 0; channel < channels; ++channel)
      picture.pixels[pixel * channels + channel] = mix(from[channel], last);
  }
  picture.pixels.resize(picture.shape.size());
}

// ImageFolder drops alpha. That would leave nothing of a drawing in one ink on a clear canvas.
void remove_alpha(Picture& picture) {
  const std::vector<std::uint8_t>& values = picture.pixels;
  const std::size_t step = picture.shape.channels + 1;
  bool has_one_ink = true;
  for (std::size_t at = step; at < values.size() && has_one_ink; at += step)
    has_one_ink = std::equal(&values[at], &values[at + step - 1], values.data());
  const int paper = values.front() < white / 2 ? white : 0;
  merge_last_channel(picture, [&](int colour, int alpha) {
    return has_one_ink ? (colour * alpha + paper * (white - alpha)) / white : colour;
  });
}

Picture decode_png(const PictureFile& file, bool needs_pixels) {
  png_image image{.version = PNG_IMAGE_VERSION};
  const std::unique_ptr<png_image, void (*)(png_image*)> owner(&image, png_image_free);
  const auto check = [&](int succeeded) {
    if (succeeded == 0)
      throw file.bad(fmt::format("it is damaged or truncated ({})", image.message));
  };
  check(png_image_begin_read_from_memory(&image, file.data(), file.size()));
  constexpr int bit_depth_at = 24;
  const bool is_rgb =
      (image.format & (PNG_FORMAT_FLAG_COLOR | PNG_FORMAT_FLAG_COLORMAP)) == PNG_FORMAT_FLAG_COLOR;
  const int pixel_bits = file.data()[bit_depth_at] * (is_rgb ? 3 : 1);
  image.format &= PNG_FORMAT_FLAG_COLOR | PNG_FORMAT_FLAG_ALPHA;
  // libpng would otherwise take 16-bit values for linear light, and brighten them.
  image.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
  Picture picture{{static_cast<int>(image.height), static_cast<int>(image.width),
                   (image.format & PNG_FORMAT_FLAG_COLOR) != 0 ? 3 : 1}};
  file.require_plausible(picture.shape, 8 * max_deflate_ratio / pixel_bits);
  if (!needs_pixels) return picture;
  picture.pixels.resize(picture.shape.pixels() * PNG_IMAGE_PIXEL_CHANNELS(image.format));
  check(png_image_finish_read(&image, nullptr, picture.pixels.data(), 0, nullptr));
  if ((image.format & PNG_FORMAT_FLAG_ALPHA) != 0) remove_alpha(picture);
  return picture;
}

// From 1, which is upright, to 8.
int orientation_of(const PictureFile& file) {
  const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(
      exif_data_new_from_data(file.data(), file.size()), exif_data_unref);
  const ExifEntry* entry =
      exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  if (entry == nullptr || entry->size < 2) return 1;
  const int value = exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
  return value >= 1 && value <= 8 ? value : 1;
}

Picture upright(Picture stored, int orientation) {
  if (orientation == 1) return stored;
  const auto [height, width, channels] = stored.shape;
  const bool is_transposed = orientation > 4;
  const bool rows_reversed =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const bool columns_reversed = orientation == 2 || orientation == 3 || orientation > 6;
  Picture picture{is_transposed ? Shape{width, height, channels} : stored.shape};
  if (stored.pixels.empty()) return picture;
  picture.pixels.resize(stored.pixels.size());
  auto to = picture.pixels.begin();
  for (std::int64_t y = 0; y < picture.shape.height; ++y) {
    for (std::int64_t x = 0; x < picture.shape.width; ++x) {
      std::int64_t row = is_transposed ? x : y;
      std::int64_t column = is_transposed ? y : x;
      if (rows_reversed) row = height - 1 - row;
      if (columns_reversed) column = width - 1 - column;
      to = std::copy_n(&stored.pixels[(row * width + column) * channels], channels, to);
    }
  }
  return picture;
}

// Cameras and editors cause these warnings, and the pixels are whole all the same.
bool is_harmless(std::string_view warning) {
  constexpr std::array harmless{"extraneous bytes", "JFIF revision", "Invalid SOS parameters",
                                "Adobe color transform"};
  return std::ranges::any_of(
      harmless, [&](const char* text) { return warning.find(text) != std::string_view::npos; });
}

// The segments before the first scan are skipped, since a thumbnail there has an end of its own.
bool has_end_marker(const PictureFile& file) {
  const unsigned char* bytes = file.data();
  for (std::size_t at = 2; at + 4 <= file.size();) {
    if (bytes[at] != 0xff || bytes[at + 1] == 0xff || bytes[at + 1] == 0) {
      ++at;
    } else if (bytes[at + 1] == 0xda) {
      return file.holds("\xff\xd9", at);
    } else {
      at += 2 + 256 * bytes[at + 2] + bytes[at + 3];
    }
  }
  return false;
}

Picture decode_jpeg(const PictureFile& file, std::optional<int> min_side) {
  const std::unique_ptr<void, int (*)(void*)> decoder(tjInitDecompress(), tjDestroy);
  if (!decoder) throw std::bad_alloc();
  const auto check = [&](int status) {
    const char* cause = status == 0 ? nullptr : tjGetErrorStr2(decoder.get());
    if (cause == nullptr) return;
    if (!is_harmless(cause)) throw file.bad(fmt::format("it is damaged or truncated ({})", cause));
    // libjpeg tells only its first warning, and paints the rest of a truncated image grey.
    if (!has_end_marker(file)) throw file.bad("it is truncated");
  };
  Picture picture{{0, 0}};
  Shape& shape = picture.shape;
  int subsampling = 0;
  int colours = 0;
  check(tjDecompressHeader3(decoder.get(), file.data(), file.size(), &shape.width, &shape.height,
                            &subsampling, &colours));
  shape.channels = colours == TJCS_GRAY ? 1 : 3;
  // Huffman codes spend at least a bit on each block of 64 pixels.
  file.require_plausible(shape, 8 * 64);
  if (min_side) {
    // Halving comes for free in the cosine transform, up to three times.
    for (int times = 0; times < 3 && std::min(shape.height, shape.width) / 2 >= *min_side; ++times)
      shape = {(shape.height + 1) / 2, (shape.width + 1) / 2, shape.channels};
    const bool is_inks = colours == TJCS_CMYK || colours == TJCS_YCCK;
    const int format = is_inks ? TJPF_CMYK : shape.channels == 1 ? TJPF_GRAY : TJPF_RGB;
    picture.pixels.resize(shape.pixels() * tjPixelSize[format]);
    check(tjDecompress2(decoder.get(), file.data(), file.size(), picture.pixels.data(), shape.width,
                        0, shape.height, format, TJFLAG_LIMITSCANS));
    // The inks are stored inverted.
    if (is_inks)
      merge_last_channel(picture, [](int ink, int black) { return ink * black / white; });
  }
  return upright(std::move(picture), orientation_of(file));
}

// Without `min_side` it reads only the header. Files from the web often have the wrong extension.
Picture decode(const fs::path& path, std::optional<int> min_side) {
  const PictureFile file(path);
  if (file.starts_with("\x89PNG")) return decode_png(file, min_side.has_value());
  if (file.starts_with("\xff\xd8")) return decode_jpeg(file, min_side);
  throw file.bad("it is neither PNG nor JPEG");
}

}  // namespace

bool is_picture(const fs::path& file) {
  return is_one_of(extension_of(file), {".png", ".jpg", ".jpeg", ".jpe", ".jfif"});
}

Shape picture_shape(const fs::path& file) { return decode(file, std::nullopt).shape; }

Picture read_picture(const fs::path& file, int min_side) { return decode(file, min_side); }

}  // namespace bnnopt::datasets
