#pragma once

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <map>
#include <stdexcept>
#include <string>
#include <thread>

namespace bnnopt::test {

/// Answers HTTP requests on a free port of 127.0.0.1, for as long as it lives.
class LoopbackServer {
 public:
  /// Whole responses, by the path without its first slash.
  using Responses = std::map<std::string, std::string>;

  explicit LoopbackServer(Responses responses) : responses_(std::move(responses)) {
    setenv("no_proxy", "127.0.0.1", 1);
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    if (bind(socket_, generic, size) != 0 || listen(socket_, 4) != 0 ||
        getsockname(socket_, generic, &size) != 0)
      throw std::runtime_error("cannot listen on loopback");
    url_ = "http://127.0.0.1:" + std::to_string(ntohs(address.sin_port));
    thread_ = std::thread([this] { serve(); });
  }

  ~LoopbackServer() {
    shutdown(socket_, SHUT_RDWR);
    thread_.join();
    close(socket_);
  }

  [[nodiscard]] const std::string& url() const { return url_; }
  [[nodiscard]] int requests() const { return requests_; }

  static std::string response(const std::string& body, const std::string& status = "200 OK") {
    return "HTTP/1.1 " + status +
           "\r\nConnection: close\r\nContent-Length: " + std::to_string(body.size()) + "\r\n\r\n" +
           body;
  }

 private:
  void serve() {
    for (int client = 0; (client = accept(socket_, nullptr, nullptr)) >= 0; close(client)) {
      std::string request;
      std::array<char, 1024> block{};
      while (!request.ends_with("\r\n\r\n")) {
        const ssize_t count = recv(client, block.data(), block.size(), 0);
        if (count <= 0) break;
        request.append(block.data(), count);
      }
      if (!request.starts_with("GET /")) continue;
      ++requests_;
      const auto found = responses_.find(request.substr(5, request.find(' ', 5) - 5));
      const std::string answer =
          found == responses_.end() ? response("", "404 Not Found") : found->second;
      send(client, answer.data(), answer.size(), MSG_NOSIGNAL);
    }
  }

  Responses responses_;
  int socket_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  std::string url_;
  std::atomic<int> requests_ = 0;
  std::thread thread_;
};

}  // namespace bnnopt::test
