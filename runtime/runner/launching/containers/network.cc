#include "penstock/runtime/runner/launching/containers/network.h"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace penstock::runner::internal {
namespace {

constexpr char kLoopbackPackets[] = "LoopbackPackets";

// Returns the counters by names such as IpOutRequests and Ip6OutRequests.
std::map<std::string, int64_t> ParseCounters(std::string_view text) {
  std::map<std::string, int64_t> counters;
  std::vector<std::string_view> above;
  for (const std::string_view line : absl::StrSplit(text, '\n')) {
    const std::vector<std::string_view> words =
        absl::StrSplit(line, absl::ByAnyChar(" \t:"), absl::SkipEmpty());
    const auto keep = [&](const std::string& name, size_t column) {
      int64_t value = 0;
      if (absl::SimpleAtoi(words[column], &value)) counters[name] = value;
    };
    if (words.size() == 2) {
      keep(std::string(words[0]), 1);
    } else if (words.size() > 10 && words[0] == "lo") {
      keep(kLoopbackPackets, 10);
    } else if (words.size() == above.size()) {
      // IPv4 has a line of names, and then a line of values.
      for (size_t i = 1; i < words.size(); ++i) {
        keep(absl::StrCat(words[0], above[i]), i);
      }
    }
    above = words;
  }
  return counters;
}

}  // namespace

std::optional<bool> UsedNetwork(std::string_view counters) {
  std::map<std::string, int64_t> count = ParseCounters(counters);
  if (!count.contains("IpOutRequests") || !count.contains(kLoopbackPackets)) {
    return std::nullopt;
  }
  int64_t sent_out = count["IpOutRequests"] + count["Ip6OutRequests"] -
                     count[kLoopbackPackets];
  // The kernel announces an IPv6 interface by itself, with these ICMP types.
  for (const int type : {131, 132, 133, 135, 136, 143}) {
    sent_out -= count[absl::StrCat("Icmp6OutType", type)];
  }
  // Where there is no name server, a lookup goes to a closed port on loopback.
  const int64_t failures = count["IpOutNoRoutes"] + count["Ip6OutNoRoutes"] +
                           count["UdpNoPorts"] + count["Udp6NoPorts"];
  return sent_out != 0 || failures != 0;
}

}  // namespace penstock::runner::internal
