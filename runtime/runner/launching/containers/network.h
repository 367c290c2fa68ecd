// Tells from the kernel's counters whether a container used the network.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_CONTAINERS_NETWORK_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_CONTAINERS_NETWORK_H_

#include <optional>
#include <string_view>

namespace penstock::runner::internal {

// `counters` is the text of the files snmp, snmp6 and dev in /proc/PID/net, for
// a network namespace that only the container had. Traffic on its own loopback
// does not count, but a failed attempt to reach out does. Returns nothing if a
// counter is missing.
std::optional<bool> UsedNetwork(std::string_view counters);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_CONTAINERS_NETWORK_H_
