// Reads what ML Metadata has recorded of a run.

#ifndef PENSTOCK_RUNTIME_CLIENT_VIEW_METADATA_H_
#define PENSTOCK_RUNTIME_CLIENT_VIEW_METADATA_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/client/internal/api.h"
#include "penstock/runtime/runner/records.h"

namespace penstock::client::internal {

// The record of a task, a group, or one iteration of a loop.
struct Execution {
  int64_t id = 0;
  int64_t parent = 0;  // 0 for the root.
  std::string task = {};
  std::optional<int64_t> iteration = {};
  // Kubeflow keeps this up to date only for containers and importers.
  bool has_succeeded = false;
  bool is_skipped = false;
  runner::Ports outputs = {};
};

// Returns the run's executions, the oldest first.
//
// It asks the options' `metadata_host` if they have one. Otherwise it asks the
// API's host, where a stock install serves gRPC-Web, and then `service_url`,
// the address that the server gave to the run's steps. Only the API's host gets
// the credentials.
absl::StatusOr<std::vector<Execution>> ReadExecutions(
    Api& api, const std::string& service_url, const std::string& run_id);

}  // namespace penstock::client::internal

#endif  // PENSTOCK_RUNTIME_CLIENT_VIEW_METADATA_H_
