#include "penstock/tools/cli/verbs/cluster/fetch.h"

#include <iostream>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/client/objects/download.h"
#include "penstock/runtime/client/objects/object_store.h"
#include "penstock/runtime/runner/supplies/fetch_protocol.h"
#include "penstock/sdk/base/sha256.h"
#include "penstock/sdk/base/status.h"

namespace penstock::cli {
namespace {

absl::StatusOr<std::string> DigestOfVersions(client::ObjectStore& store,
                                             const std::string& uri) {
  PENSTOCK_ASSIGN_OR_RETURN(const std::vector<client::Object> objects,
                            client::ObjectsAt(store, uri));
  penstock::internal::Sha256Digester digester;
  for (const client::Object& object : objects) {
    if (object.version.empty()) return "";
    digester.Add(absl::StrCat(object.name.size(), " ", object.name, " ",
                              object.size, " ", object.version, "\n"));
  }
  return digester.Finish();
}

}  // namespace

std::optional<int> AnswerFetch(const std::vector<std::string>& arguments) {
  const bool downloads = arguments.size() == 4 &&
                         arguments[0] == runner::internal::kAskForDownload;
  const bool asks = arguments.size() == 3 &&
                    arguments[0] == runner::internal::kAskForObjectVersion;
  if (!downloads && !asks) return std::nullopt;
  client::ObjectStore store({.endpoint = arguments[1]});
  const std::string& uri = arguments[2];
  absl::Status status = store.CheckSetUp(uri);
  if (status.ok() && downloads)
    status = client::Download(store, uri, arguments[3]);
  const absl::StatusOr<std::string> version =
      status.ok() ? DigestOfVersions(store, uri) : status;
  std::cout << version.status().raw_code() << " "
            << version.value_or(std::string(version.status().message()));
  return std::cout.flush() ? 0 : 1;
}

}  // namespace penstock::cli
