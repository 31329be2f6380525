#include "bnnopt/data/npy.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <boost/locale/encoding_utf.hpp>
#include <cerrno>
#include <cmath>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>
#include <system_error>

#include "bnnopt/base/error.hpp"
#include "bnnopt/base/files.hpp"
#include "bnnopt/data/reader.hpp"

namespace bnnopt {

namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t max_header_bytes = 1U << 16U;
constexpr std::size_t max_text_length = 1U << 12U;

struct Header {
  /// Such as "<f4": byte order, kind and size.
  std::string type;
  bool column_major = false;
  std::vector<int> dims;
};

struct Half {
  std::uint16_t bits;

  explicit operator float() const {
    const int exponent = bits / 1024 % 32;
    const int significand = bits % 1024 + (exponent > 0 ? 1024 : 0);
    const float size =
        exponent == 31 ? NAN
                       : std::ldexp(static_cast<float>(significand), std::max(exponent, 1) - 25);
    return bits >= 0x8000 ? -size : size;
  }
};

template <class Number>
Number number_at(const char* bytes, bool big_endian = false) {
  std::array<char, sizeof(Number)> raw{};
  std::copy_n(bytes, raw.size(), raw.begin());
  if (big_endian) std::ranges::reverse(raw);
  return std::bit_cast<Number>(raw);
}

template <class Value>
std::vector<Value> to_row_major(const std::vector<Value>& values, const std::vector<int>& dims) {
  std::vector<Value> result(values.size());
  for (std::size_t from = 0; from < values.size(); ++from) {
    std::size_t rest = from;
    std::size_t to = 0;
    for (const int dim : dims) {
      to = to * dim + rest % dim;
      rest /= dim;
    }
    result[to] = values[from];
  }
  return result;
}

Error unreadable(std::string_view name, std::string_view cause) {
  return Error{
      fmt::format("cannot read '{}': {}; write one array of numbers with numpy.save", name, cause)};
}

class Decoder {
 public:
  Decoder(std::string name, double capacity, ReadBytes read)
      : name_(std::move(name)), left_(capacity), read_(std::move(read)) {}

  Array decode() {
    read_header();
    const std::string type = header_.type.empty() ? "" : header_.type.substr(1);
    if (type == "u1" || type == "b1") return numbers<std::uint8_t, std::uint8_t>();
    if (type == "u2") return numbers<std::uint16_t>();
    if (type == "u4") return numbers<std::uint32_t>();
    if (type == "u8") return numbers<std::uint64_t>();
    if (type == "i1") return numbers<std::int8_t>();
    if (type == "i2") return numbers<std::int16_t>();
    if (type == "i4") return numbers<std::int32_t>();
    if (type == "i8") return numbers<std::int64_t>();
    if (type == "f2") return numbers<Half>();
    if (type == "f4") return numbers<float>();
    if (type == "f8") return numbers<double>();
    if (type.starts_with('S')) return texts<char>();
    if (type.starts_with('U')) return texts<char32_t>();
    throw unreadable(name_, fmt::format("its type '{:.20}' is {}", header_.type,
                                        type == "O" ? "Python objects, which NumPy pickles"
                                                    : "not an integer or a float"));
  }

 private:
  std::string take_up_to(std::size_t count) {
    std::string bytes(count, '\0');
    bytes.resize(read_({reinterpret_cast<std::uint8_t*>(bytes.data()), count}));
    left_ -= static_cast<double>(bytes.size());
    return bytes;
  }

  std::string take(std::size_t count) {
    std::string bytes = take_up_to(count);
    if (bytes.size() < count) throw unreadable(name_, "it is truncated");
    return bytes;
  }

  // The text between `open` and `close` that follows `key` in a Python dictionary.
  [[nodiscard]] std::string field(std::string_view dictionary, std::string_view key, char open,
                                  char close) const {
    const std::size_t start = dictionary.find(open, dictionary.find(':', dictionary.find(key)));
    const std::size_t end = dictionary.find(close, start + 1);
    if (start == std::string_view::npos || end == std::string_view::npos)
      throw unreadable(name_, fmt::format("its header has no {}", key));
    return std::string(dictionary.substr(start + 1, end - start - 1));
  }

  void read_header() {
    if (take_up_to(magic.size()) != magic) throw unreadable(name_, "it is not a .npy file");
    const std::size_t length = take(2)[0] == 1 ? number_at<std::uint16_t>(take(2).data())
                                               : number_at<std::uint32_t>(take(4).data());
    if (length > max_header_bytes) throw unreadable(name_, "its header is over 64 KiB");
    const std::string dictionary = take(length);
    if (dictionary.find('[') != std::string::npos)
      throw unreadable(name_, "it holds records with named fields");

    header_.type = field(dictionary, "descr", '\'', '\'');
    header_.column_major = dictionary.find("True") != std::string::npos;
    std::istringstream shape(field(dictionary, "shape", '(', ')'));
    for (std::string text; std::getline(shape, text, ',');) {
      int dim = 0;
      if (!(std::istringstream(text) >> dim) || dim < 0)
        throw unreadable(name_, "its shape is out of range");
      header_.dims.push_back(dim);
    }
  }

  template <class Value>
  std::vector<Value> items(std::size_t item_bytes, const auto& convert) {
    // A double cannot wrap around, and is exact for every size that a file can have.
    double count = 1;
    for (const int dim : header_.dims) count = std::min(count * dim, 1e30);
    const double bytes = count * static_cast<double>(item_bytes);
    const std::string claim = fmt::format("its shape ({})", fmt::join(header_.dims, ", "));
    if (bytes > left_) {
      throw unreadable(name_, fmt::format("{} needs {:.0f} bytes, but it holds {:.0f}, so it is "
                                          "truncated",
                                          claim, bytes, left_));
    }
    if (count * sizeof(Value) > max_data_bytes) {
      throw unreadable(name_,
                       fmt::format("{} is over the limit of {} GiB", claim, max_data_bytes >> 30));
    }

    // Memory is touched only as the stream proves to hold what its header claims.
    const auto size = static_cast<std::size_t>(count);
    const std::size_t step = (1U << 20U) / item_bytes;
    std::vector<Value> values;
    values.reserve(size);
    for (std::size_t done = 0; done < size; done += step) {
      values.resize(std::min(done + step, size));
      const std::span<Value> part = std::span(values).subspan(done);
      const std::string stored = take(part.size() * item_bytes);
      const char* from = stored.data();
      for (std::size_t at = 0; at < part.size(); ++at) part[at] = convert(from + at * item_bytes);
    }
    if (!take_up_to(1).empty()) throw unreadable(name_, "it is longer than its header says");
    if (header_.column_major) return to_row_major(values, header_.dims);
    return values;
  }

  template <class Stored, class Value = float>
  Array numbers() {
    const bool big_endian = header_.type.starts_with('>');
    return {header_.dims, items<Value>(sizeof(Stored), [big_endian](const char* item) {
              return static_cast<Value>(number_at<Stored>(item, big_endian));
            })};
  }

  template <class Letter>
  Array texts() {
    std::size_t length = 0;
    std::istringstream(header_.type.substr(2)) >> length;
    if (length == 0 || length > max_text_length)
      throw unreadable(name_, "its strings are empty or too long");
    const auto convert = [&](const char* item) {
      std::basic_string<Letter> text;
      for (std::size_t at = 0; at < length; ++at)
        text += number_at<Letter>(item + at * sizeof(Letter), header_.type.starts_with('>'));
      // The first of the zeros that pad it ends it.
      return boost::locale::conv::utf_to_utf<char>(text.c_str());
    };
    return {.dims = header_.dims, .texts = items<std::string>(length * sizeof(Letter), convert)};
  }

  std::string name_;
  double left_;
  ReadBytes read_;
  Header header_;
};

}  // namespace

Array read_npy(const std::string& name, double capacity, const ReadBytes& read) {
  return Decoder(name, capacity, read).decode();
}

Array read_npy(const std::filesystem::path& path) {
  std::error_code error;
  const auto size = static_cast<double>(std::filesystem::file_size(path, error));
  std::ifstream file;
  if (!error) file.open(path, std::ios::binary);
  if (!file.is_open()) {
    throw Error(fmt::format("cannot read '{}': {}; check the path", path.string(),
                            error ? error.message() : std::generic_category().message(errno)));
  }
  Array array = read_npy(path.string(), size, [&](std::span<std::uint8_t> bytes) {
    file.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
    return static_cast<std::size_t>(file.gcount());
  });
  if (!array.texts.empty()) throw unreadable(path.string(), "it holds strings");
  return array;
}

void move_channels_last(Dataset::Pixels& images, const Shape& shape) {
  const auto move = [&]<class Value>(std::vector<Value>& values) {
    std::vector<Value> planes;
    for (auto image = values.begin(); image != values.end(); image += shape.size()) {
      planes.assign(image, image + shape.size());
      auto from = planes.begin();
      for (int channel = 0; channel < shape.channels; ++channel) {
        for (std::int64_t at = channel; at < shape.size(); at += shape.channels)
          image[at] = *from++;
      }
    }
  };
  std::visit(move, images);
}

void write_npy(const std::filesystem::path& path, const Tensor& tensor) {
  std::string header =
      fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}{}), }}",
                  fmt::join(tensor.dims(), ", "), tensor.dims().size() == 1 ? "," : "");
  // NumPy starts the values at a multiple of 64 bytes.
  constexpr std::size_t preamble = magic.size() + 4;
  header.append(63 - (preamble + header.size()) % 64, ' ').push_back('\n');

  std::string bytes(magic);
  bytes += {1, 0, static_cast<char>(header.size()), static_cast<char>(header.size() >> 8U)};
  bytes += header;
  bytes.append(reinterpret_cast<const char*>(tensor.values().data()), tensor.values().size_bytes());
  write_file(path, bytes);
}

}  // namespace bnnopt
