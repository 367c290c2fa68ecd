#include "penstock/runtime/runner/observing/socket_address.h"

#include <netdb.h>
#include <sys/un.h>

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "absl/strings/str_cat.h"

namespace penstock::runner::internal {

std::optional<SocketAddress> SocketAddress::Read(HeldCall& call, uint64_t at,
                                                 uint64_t size) {
  SocketAddress address;
  address.size_ = std::min<socklen_t>(size, sizeof address.bytes_);
  if (at == 0 || address.size_ < sizeof(sa_family_t) ||
      !call.Read(at, &address.bytes_, address.size_)) {
    return std::nullopt;
  }
  return address;
}

std::string SocketAddress::LocalName() const {
  const char* name = reinterpret_cast<const sockaddr_un&>(bytes_).sun_path;
  const size_t length = size_ - offsetof(sockaddr_un, sun_path);
  if (name[0] != '\0') return {name, strnlen(name, length)};
  return length == 0 ? "@" : "@" + std::string(name + 1, length - 1);
}

std::string SocketAddress::HostAndPort() const {
  char host[NI_MAXHOST];
  char port[NI_MAXSERV];
  if (getnameinfo(reinterpret_cast<const sockaddr*>(&bytes_), size_, host,
                  sizeof host, port, sizeof port,
                  NI_NUMERICHOST | NI_NUMERICSERV) != 0) {
    return "the network";
  }
  return absl::StrCat(host, " port ", port);
}

}  // namespace penstock::runner::internal
