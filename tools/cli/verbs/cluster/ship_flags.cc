#include "penstock/tools/cli/verbs/cluster/ship_flags.h"

#include <cstdlib>
#include <set>
#include <string_view>

#include "absl/strings/str_split.h"

namespace penstock::cli {

void ShipFlags::AddTo(std::vector<Flag>& flags) {
  flags.insert(
      flags.end(),
      {{"--image-archive", "FILE",
        "An image to push if the IR names it and its registry lacks it",
        &image_archive},
       {"--registries", "HOST,...",
        "The only registries to push to and to ask for digests, or 'none'; or "
        "set PENSTOCK_REGISTRIES",
        &registries},
       {"--plain-http", "HOST", "A registry that speaks no TLS", &plain_http},
       {"--store-endpoint", "URL",
        "What serves minio:// and s3://; or set AWS_ENDPOINT_URL",
        &store_endpoint}});
}

bool ShipFlags::MayAsk(const std::string& host) const {
  const std::string_view allowed =
      registries.empty()
          ? absl::NullSafeStringView(std::getenv("PENSTOCK_REGISTRIES"))
          : registries;
  const std::set<std::string_view> hosts =
      absl::StrSplit(allowed, absl::ByAnyChar(", "), absl::SkipEmpty());
  return hosts.empty() || hosts.contains(host);
}

}  // namespace penstock::cli
