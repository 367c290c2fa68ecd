// The address that a held call connects, sends or binds to.

#ifndef PENSTOCK_RUNTIME_RUNNER_OBSERVING_SOCKET_ADDRESS_H_
#define PENSTOCK_RUNTIME_RUNNER_OBSERVING_SOCKET_ADDRESS_H_

#include <sys/socket.h>

#include <cstdint>
#include <optional>
#include <string>

#include "penstock/runtime/runner/observing/held_call.h"

namespace penstock::runner::internal {

class SocketAddress {
 public:
  // Returns nothing if the call has no address.
  static std::optional<SocketAddress> Read(HeldCall& call, uint64_t at,
                                           uint64_t size);

  int family() const { return bytes_.ss_family; }

  // Returns the name of an AF_UNIX socket. An abstract name starts with '@'.
  std::string LocalName() const;

  // Returns words for a message, such as "192.0.2.7 port 443".
  std::string HostAndPort() const;

 private:
  sockaddr_storage bytes_ = {};
  socklen_t size_ = 0;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_OBSERVING_SOCKET_ADDRESS_H_
