#include "fetch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>

#include "fixtures.hpp"
#include "loopback_server.hpp"
#include "support/data_files.hpp"
#include "support/refusal.hpp"
#include "support/scratch_folder.hpp"

namespace bnnopt::test {
namespace {

datasets::Publication publish(const LoopbackServer& server, const Files& files) {
  datasets::Publication publication{server.url()};
  for (const auto& [name, bytes] : files) {
    std::array<unsigned char, 16> digest{};
    EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, EVP_md5(), nullptr);
    publication.files.push_back({name, fmt::format("{:02x}", fmt::join(digest, ""))});
  }
  return publication;
}

const std::string images = "t10k-images-idx3-ubyte.gz";
const std::string labels = "t10k-labels-idx1-ubyte.gz";
const Files idx_files{{images, gzipped(idx_bytes({1, 1, 2}, {7, 8}))},
                      {labels, gzipped(idx_bytes({1}, {3}))}};

std::string served(const std::string& name) { return LoopbackServer::response(idx_files.at(name)); }

TEST_CASE("A download follows redirects, and is repeated only for what is damaged") {
  const LoopbackServer server(
      {{images, served(images)},
       {labels, LoopbackServer::response("", "302 Found\r\nLocation: /moved")},
       {"moved", served(labels)}});
  const ScratchFolder folder;
  double furthest = 0;
  const auto fetch = [&] {
    datasets::download(publish(server, idx_files), folder / "set", [&](const Progress& progress) {
      furthest = std::max(furthest, progress.fraction);
      return true;
    });
    CHECK(pixels_of(load(folder / "set").test, 0) == Floats{7, 8});
  };
  fetch();
  CHECK(furthest == 1);
  fetch();
  CHECK(server.requests() == 3);
  write_file(folder / "set" / images, "<html>");
  fetch();
  CHECK(server.requests() == 4);
}

TEST_CASE("A download that fails or is cancelled leaves nothing") {
  const std::string whole = served(labels);
  const std::vector<std::pair<std::string, std::string>> cases{
      {LoopbackServer::response("", "403 Forbidden"), "403"},
      {LoopbackServer::response("<html>Log in</html>"), "has the MD5 checksum"},
      {whole.substr(0, whole.size() - 3), "cannot download"},
      {"HTTP/1.1 200 OK\r\nContent-Length: 99000000000\r\n\r\n", "file size"}};
  const ScratchFolder folder;
  for (const auto& [answer, cause] : cases) {
    const LoopbackServer server({{images, served(images)}, {labels, answer}});
    CHECK_THROWS_WITH(datasets::download(publish(server, idx_files), folder / "set", {}),
                      ContainsSubstring(labels) && ContainsSubstring(cause));
  }
  const LoopbackServer server({{images, served(images)}, {labels, whole}});
  const auto until_labels = [](const Progress& now) {
    return now.stage != "downloading " + labels;
  };
  CHECK_THROWS_AS(datasets::download(publish(server, idx_files), folder / "set", until_labels),
                  Cancelled);
  CHECK(fs::is_empty(folder.path()));
}

TEST_CASE("A downloaded archive is unpacked, within its folder") {
  const std::string name = "cifar-100-binary.tar.gz";
  const std::string archive = packed({{"cifar-100-binary/train.bin", std::string(3074, 1)},
                                      {"cifar-100-binary/test.bin", std::string(3074, 2)},
                                      {"../outside", "junk"}},
                                     ARCHIVE_FORMAT_TAR, ARCHIVE_FILTER_GZIP);
  const LoopbackServer server(LoopbackServer::Responses{{name, LoopbackServer::response(archive)}});
  const ScratchFolder folder;
  datasets::download(publish(server, {{name, archive}}), folder / "set", {});
  fs::remove(folder / "set" / name);
  CHECK(labels_of(load(folder / "set").test) == Labels{2});
  CHECK_FALSE(fs::exists(folder / "outside"));
}

TEST_CASE("Each standard set is asked of the mirror, and held to its published checksum") {
  const std::string junk = LoopbackServer::response("junk");
  const LoopbackServer server({{"copy/train-images-idx3-ubyte.gz", junk},
                               {"copy/cifar-10-binary.tar.gz", junk},
                               {"copy/cifar-100-binary.tar.gz", junk},
                               {"copy/train_32x32.mat", junk}});
  Registry registry;
  register_datasets(registry);
  const ScratchFolder folder;
  for (const auto& entry : registry.readers.entries()) {
    for (const std::string& name : entry.second->standard_sets()) {
      CHECK_REFUSED(entry.second->fetch(name, folder.path(), {server.url() + "/copy/"}, {}),
                    "but the published file has");
    }
  }
  CHECK(server.requests() == 5);
}

}  // namespace
}  // namespace bnnopt::test
