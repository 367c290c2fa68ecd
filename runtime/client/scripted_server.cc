#include "penstock/runtime/client/scripted_server.h"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "re2/re2.h"

namespace penstock::client::internal {
namespace {

bool IsWhole(const std::string& request) {
  const std::size_t end = request.find("\r\n\r\n");
  std::size_t length = 0;
  RE2::PartialMatch(request, R"(Content-Length: (\d+))", &length);
  return end != std::string::npos && request.size() >= end + 4 + length;
}

}  // namespace

ScriptedServer::ScriptedServer(std::vector<Reply> replies)
    : replies_(std::move(replies)), listener_(socket(AF_INET, SOCK_STREAM, 0)) {
  sockaddr_in address = {.sin_family = AF_INET,
                         .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof(address);
  if (bind(listener_, generic, size) != 0 || listen(listener_, 8) != 0 ||
      getsockname(listener_, generic, &size) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot listen");
  }
  url_ = absl::StrCat("http://127.0.0.1:", ntohs(address.sin_port));
  thread_ = std::thread(&ScriptedServer::Serve, this);
}

ScriptedServer::~ScriptedServer() {
  shutdown(listener_, SHUT_RDWR);
  thread_.join();
  close(listener_);
}

std::vector<std::string> ScriptedServer::requests() const {
  const std::lock_guard lock(mutex_);
  return requests_;
}

void ScriptedServer::Serve() {
  std::vector<pollfd> sockets = {{listener_, POLLIN}};
  while (poll(sockets.data(), sockets.size(), -1) > 0) {
    for (std::size_t i = sockets.size() - 1; i > 0; --i) {
      if (sockets[i].revents == 0 || Answer(sockets[i].fd)) continue;
      close(sockets[i].fd);
      sockets.erase(sockets.begin() + i);
    }
    if (sockets[0].revents == 0) continue;
    const int connection = accept(listener_, nullptr, nullptr);
    if (connection < 0) break;
    sockets.push_back({connection, POLLIN});
  }
  for (std::size_t i = 1; i < sockets.size(); ++i) close(sockets[i].fd);
}

// Returns whether the connection stays open.
bool ScriptedServer::Answer(int connection) {
  std::string request;
  while (!IsWhole(request)) {
    char buffer[4096];
    const ssize_t size = read(connection, buffer, sizeof(buffer));
    if (size <= 0) return false;
    request.append(buffer, size);
  }
  const std::lock_guard lock(mutex_);
  const std::size_t index = requests_.size();
  requests_.push_back(std::move(request));
  if (index >= replies_.size() || replies_[index].status == 0) return false;
  const Reply& reply = replies_[index];
  const std::string text = absl::StrCat(
      "HTTP/1.1 ", reply.status, " Scripted\r\n", reply.header,
      "\r\nContent-Length: ", reply.body.size(), "\r\n\r\n", reply.body);
  return send(connection, text.data(), text.size(), MSG_NOSIGNAL) > 0;
}

}  // namespace penstock::client::internal
