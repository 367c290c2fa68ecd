#include "penstock/tools/cli/verbs/cluster/submission.h"

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <vector>

#include "absl/strings/str_cat.h"
#include "nlohmann/json.hpp"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/status.h"

namespace penstock::cli {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ServerFlags, host, name_space, token_file,
                                   cookie_file, ca_file, timeout_seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StartFlags, experiment, run_name,
                                   pipeline_root, service_account, cron, every,
                                   max_concurrency, no_catch_up, wait, json,
                                   upload_only)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ShipFlags, image_archive, registries,
                                   plain_http, store_endpoint)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Submission, server, start, ship, pipeline,
                                   description, ir, parameters)

absl::StatusOr<std::string> WriteSubmission(const Submission& submission) {
  // The encoding is CBOR and not JSON, since a path need not be UTF-8.
  const std::vector<uint8_t> bytes = nlohmann::json::to_cbor(submission);
  std::FILE* const file = std::tmpfile();
  if (file == nullptr ||
      std::fwrite(bytes.data(), 1, bytes.size(), file) != bytes.size() ||
      std::fflush(file) != 0) {
    return absl::ErrnoToStatus(errno, "cannot write a temporary file in /tmp");
  }
  return absl::StrCat("/proc/self/fd/", fileno(file));
}

absl::StatusOr<Submission> ReadSubmission(const std::string& path) {
  PENSTOCK_ASSIGN_OR_RETURN(const std::string bytes, internal::ReadFile(path));
  try {
    return nlohmann::json::from_cbor(bytes).get<Submission>();
  } catch (const nlohmann::json::exception&) {
    return absl::InvalidArgumentError(
        "penstock-cluster is of another build than the program that started "
        "it");
  }
}

}  // namespace penstock::cli
