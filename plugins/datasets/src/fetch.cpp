#include "fetch.hpp"

#include <curl/curl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <exception>
#include <map>
#include <new>

#include "archive.hpp"
#include "bnnopt/base/files.hpp"

namespace bnnopt::datasets {

namespace {

namespace fs = std::filesystem;
using Contents = std::map<fs::path, std::string>;

// The largest published file has 182 MB, so each is held in memory until it is checked.
constexpr std::size_t max_file_bytes = 1U << 29U;
constexpr long patience_seconds = 60;

std::map<std::string, Publication> publications() {
  const std::string toronto = "https://www.cs.toronto.edu/~kriz";
  // MNIST's own site has long refused downloads. This is the copy that torchvision uses.
  return {
      {"mnist",
       {"https://ossci-datasets.s3.amazonaws.com/mnist",
        {{"train-images-idx3-ubyte.gz", "f68b3c2dcbeaaa9fbdd348bbdeb94873"},
         {"train-labels-idx1-ubyte.gz", "d53e105ee54ea40749a09fcbcd1e9432"},
         {"t10k-images-idx3-ubyte.gz", "9fb629c4189551a2d022fa330f9573f3"},
         {"t10k-labels-idx1-ubyte.gz", "ec29112dd5afa0611ce80d1b7f02629c"}}}},
      {"fashion-mnist",
       {"https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion",
        {{"train-images-idx3-ubyte.gz", "8d4fb7e6c68d591d4c3dfef9ec88bf0d"},
         {"train-labels-idx1-ubyte.gz", "25c81989df183df01b3e8a0aad5dffbe"},
         {"t10k-images-idx3-ubyte.gz", "bef4ecab320f06d8554ea6380940ec79"},
         {"t10k-labels-idx1-ubyte.gz", "bb300cfdad3c16e7a12a480ee83cd310"}}}},
      {"cifar-10", {toronto, {{"cifar-10-binary.tar.gz", "c32a1d4ab5d03f1284b67883e8d87530"}}}},
      {"cifar-100", {toronto, {{"cifar-100-binary.tar.gz", "03b5dce01913d631647c71ecec9e9cb8"}}}},
      {"svhn",
       {"http://ufldl.stanford.edu/housenumbers",
        {{"train_32x32.mat", "e26dedcc434d2e4c54c9b2d4a06d8373"},
         {"test_32x32.mat", "eb5a983be6a315427106f1b164d9cef3"}}}}};
}

std::string md5_of(std::string_view bytes) {
  std::array<unsigned char, 16> digest{};
  if (EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, EVP_md5(), nullptr) != 1)
    throw Error("this system's OpenSSL forbids MD5; download the data with another tool");
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

class Transfer {
 public:
  Transfer(std::string stage, ProgressCallback progress)
      : stage_(std::move(stage)), progress_(std::move(progress)) {}

  std::string get(const std::string& url) {
    std::array<char, CURL_ERROR_SIZE> cause{};
    const std::unique_ptr<CURL, void (*)(CURL*)> curl(curl_easy_init(), curl_easy_cleanup);
    if (!curl) throw std::bad_alloc();
    curl_easy_setopt(curl.get(), CURLOPT_URL, url.c_str());
    curl_easy_setopt(curl.get(), CURLOPT_USERAGENT, "bnnopt");
    curl_easy_setopt(curl.get(), CURLOPT_ERRORBUFFER, cause.data());
    curl_easy_setopt(curl.get(), CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl.get(), CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl.get(), CURLOPT_MAXREDIRS, 10L);
    curl_easy_setopt(curl.get(), CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl.get(), CURLOPT_CONNECTTIMEOUT, patience_seconds);
    curl_easy_setopt(curl.get(), CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl.get(), CURLOPT_LOW_SPEED_TIME, patience_seconds);
    curl_easy_setopt(curl.get(), CURLOPT_MAXFILESIZE, static_cast<long>(max_file_bytes));
    curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, this);
    curl_easy_setopt(curl.get(), CURLOPT_XFERINFOFUNCTION, advance);
    curl_easy_setopt(curl.get(), CURLOPT_XFERINFODATA, this);
    curl_easy_setopt(curl.get(), CURLOPT_NOPROGRESS, 0L);
    const CURLcode status = curl_easy_perform(curl.get());
    if (failure_) std::rethrow_exception(failure_);
    if (status != CURLE_OK) {
      throw Error(fmt::format("cannot download {}: {}; check the network, or name a mirror", url,
                              cause[0] != '\0' ? cause.data() : curl_easy_strerror(status)));
    }
    return std::move(bytes_);
  }

 private:
  // No exception may pass through libcurl.
  bool survives(const auto& step) noexcept {
    try {
      step();
    } catch (...) {
      failure_ = std::current_exception();
    }
    return !failure_;
  }

  static std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t count, void* context) {
    auto& self = *static_cast<Transfer*>(context);
    // A server need not announce the size.
    const bool fits = self.bytes_.size() + count <= max_file_bytes;
    return fits && self.survives([&] { self.bytes_.append(bytes, count); }) ? count : 0;
  }

  static int advance(void* context, curl_off_t total, curl_off_t done, curl_off_t /*to_send*/,
                     curl_off_t /*sent*/) {
    auto& self = *static_cast<Transfer*>(context);
    const auto bytes = static_cast<double>(done);
    const double fraction = total > 0 ? std::min(1.0, bytes / static_cast<double>(total)) : 0;
    const auto tell = [&] {
      report(self.progress_, {self.stage_, fraction, fmt::format("{:.1f} MB", bytes / 1e6)});
    };
    return self.survives(tell) ? 0 : 1;
  }

  std::string stage_;
  ProgressCallback progress_;
  std::string bytes_;
  std::exception_ptr failure_;
};

bool is_intact(const fs::path& path, const PublishedFile& file) {
  return fs::is_regular_file(path) && fs::file_size(path) <= max_file_bytes &&
         md5_of(read_file(path)) == file.md5;
}

// The members, by the paths that they get beside the archive.
Contents unpack(const fs::path& archive, const ProgressCallback& progress) {
  Contents members;
  for_each_member(archive, [&](const fs::path& name, Source& member) {
    report(progress, {"unpacking " + archive.filename().string(), 0, name.string()});
    const fs::path relative = name.lexically_normal().relative_path();
    if (std::ranges::any_of(relative, is_hidden)) return;
    std::string& bytes = members[archive.parent_path() / relative];
    std::vector<std::uint8_t> block(1U << 20U);
    while (const std::size_t count = member.read(block))
      bytes.append(reinterpret_cast<const char*>(block.data()), count);
  });
  return members;
}

void write_all(Contents files) {
  for (; !files.empty(); files.erase(files.begin()))
    write_file(files.begin()->first, files.begin()->second);
}

}  // namespace

void download(const Publication& publication, const fs::path& folder,
              const ProgressCallback& progress) {
  // A folder with half of the files would load as a data set that lacks a split.
  Contents arrived;
  for (const PublishedFile& file : publication.files) {
    const fs::path path = folder / file.name;
    report(progress, {"checking " + file.name});
    if (is_intact(path, file)) continue;
    require_writable(path);
    const std::string url =
        publication.url + (publication.url.ends_with('/') ? "" : "/") + file.name;
    arrived[path] = Transfer("downloading " + file.name, progress).get(url);
    if (const std::string md5 = md5_of(arrived[path]); md5 != file.md5) {
      throw Error(
          fmt::format("{} has the MD5 checksum {}, but the published file has {}; try "
                      "again, or name another mirror",
                      url, md5, file.md5));
    }
  }
  write_all(std::move(arrived));
  // An archive would be decompressed on every run.
  for (const PublishedFile& file : publication.files) {
    if (is_archive(file.name)) write_all(unpack(folder / file.name, progress));
  }
}

void PublishedReader::fetch(const std::string& name, const fs::path& folder,
                            const FetchOptions& options, const ProgressCallback& progress) const {
  const std::vector<std::string> names = standard_sets();
  if (std::ranges::find(names, name) == names.end()) {
    throw Error(fmt::format("this reader has no data set '{}'; choose from {}", name,
                            fmt::join(names, ", ")));
  }
  Publication publication = publications().at(name);
  if (!options.mirror.empty()) publication.url = options.mirror;
  try {
    download(publication, folder, progress);
  } catch (const fs::filesystem_error& error) {
    throw Error(fmt::format("cannot use '{}': {}; check the path and its permissions",
                            folder.string(), error.code().message()));
  }
}

}  // namespace bnnopt::datasets
