// The flags that say how `submit` gets images and files to a cluster.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_SHIP_FLAGS_H_
#define PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_SHIP_FLAGS_H_

#include <string>
#include <vector>

#include "penstock/tools/cli/verb.h"

namespace penstock::cli {

struct ShipFlags {
  std::string image_archive;
  // Hosts with commas between them. Empty means the variable's, or else all.
  std::string registries;
  std::vector<std::string> plain_http;
  std::string store_endpoint;

  void AddTo(std::vector<Flag>& flags);

  // Whether the user allows requests to this registry.
  bool MayAsk(const std::string& host) const;
};

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_SHIP_FLAGS_H_
