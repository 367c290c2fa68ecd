#include "penstock/tools/cli/verbs/cluster/ship.h"

#include <optional>
#include <string>

#include "absl/time/time.h"
#include "nlohmann/json.hpp"
#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/compiler/ir/document.h"
#include "penstock/compiler/ir/reader.h"
#include "penstock/compiler/ir/writer.h"
#include "penstock/runtime/client/objects/object_store.h"
#include "penstock/sdk/base/status.h"
#include "penstock/tools/cli/verbs/cluster/images.h"
#include "penstock/tools/cli/verbs/cluster/imports.h"
#include "penstock/tools/cli/verbs/cluster/reuse.h"
#include "penstock/tools/cli/verbs/cluster/staging.h"

namespace penstock::cli {
namespace {

// Evidence only saves work, so a run does not wait long for it.
constexpr absl::Duration kEvidenceTimeout = absl::Seconds(5);

absl::Status StageInputs(const ir::Document& document, absl::Duration timeout,
                         Submission& submission) {
  client::ObjectStore store({.endpoint = submission.ship.store_endpoint,
                             .transport = {.timeout = timeout}});
  nlohmann::json inputs = InputValues(document, submission.parameters);
  for (const auto& [label, origins] : FindImports(document)) {
    for (const auto& [origin, repeats] : origins) {
      for (nlohmann::json* value : ValuesOf(origin, inputs)) {
        const std::string path = value->is_string() ? LocalPathOf(*value) : "";
        if (path.empty()) continue;
        const absl::StatusOr<std::string> uri =
            Stage(store, submission.start.pipeline_root, path);
        PENSTOCK_RETURN_IF_ERROR(
            penstock::internal::At("cannot copy input " + Quoted(origin.text) +
                                       " to the pipeline's root",
                                   uri.status()));
        *value = *uri;
      }
    }
  }
  const nlohmann::json before = InputValues(document, submission.parameters);
  for (const auto& [name, value] : inputs.items()) {
    if (value != before.at(name)) submission.parameters[name] = value.dump();
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Ship(Submission& submission) {
  Diagnostics diagnostics;
  std::optional<ir::Document> document =
      ir::ParseDocument(submission.ir, "IR", diagnostics);
  if (!document) return absl::InternalError(diagnostics.ToString());
  const absl::Duration timeout =
      absl::Seconds(submission.server.timeout_seconds);
  const bool runs = !submission.start.upload_only;
  if (runs)
    PENSTOCK_RETURN_IF_ERROR(StageInputs(*document, timeout, submission));
  PENSTOCK_RETURN_IF_ERROR(PushImage(*document, submission.ship, timeout));
  PinImages(*document, submission.ship);
  DistrustImports(*document);
  submission.ir = ir::ToYaml(*document);
  if (!runs) return absl::OkStatus();

  client::ObjectStore store(
      {.endpoint = submission.ship.store_endpoint,
       .transport = {.timeout = kEvidenceTimeout, .retries = 0}});
  const auto evidence =
      [&](const std::string& uri) -> std::optional<std::string> {
    if (IsNamedByDigest(uri)) return "";
    // A schedule's runs will read versions that do not exist yet.
    if (submission.start.is_schedule()) return std::nullopt;
    return VersionOf(store, uri);
  };
  if (TrustImports(*document, InputValues(*document, submission.parameters),
                   evidence)) {
    submission.run_ir = ir::ToYaml(*document);
  }
  return absl::OkStatus();
}

}  // namespace penstock::cli
