#include "penstock/runtime/client/view/run_files.h"

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <string_view>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/client/internal/requests.h"
#include "penstock/runtime/client/view/archives.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::client::internal {
namespace {

// A log may be far longer than any other answer.
constexpr std::size_t kMaxLogBytes = std::size_t{1} << 30;

absl::Status ReadArchivedLog(const nlohmann::json& answer, std::string& log) {
  const auto data = answer.find("data");
  return data != answer.end() && data->is_string() &&
                 absl::Base64Unescape(data->get_ref<const std::string&>(), &log)
             ? absl::OkStatus()
             : absl::DataLossError("'data' in the answer must be base64");
}

// The API server answers with status 200 before it knows whether it has the
// log.
absl::Status ReadLiveLog(const Response& response, std::string& log) {
  if (response.body.starts_with(R"({"error_message":)")) {
    const auto error = nlohmann::json::parse(response.body, nullptr, false);
    if (error.is_object() && error["error_message"].is_string()) {
      return absl::NotFoundError(error["error_message"].get<std::string>());
    }
  }
  log = response.body;
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::string> FetchLog(Api& api, const std::string& run_id,
                                     const std::string& name_space,
                                     const Pod& pod) {
  PENSTOCK_ASSIGN_OR_RETURN(const std::string run, PathOf("/runs", run_id));
  PENSTOCK_ASSIGN_OR_RETURN(const std::string node,
                            PathOf(run + "/nodes", pod.name));
  std::string log;
  absl::Status first_failure;
  const auto succeeds = [&](const absl::Status& status) {
    // A route that the host lacks says nothing of the log.
    if (first_failure.ok() || absl::IsFailedPrecondition(first_failure)) {
      first_failure = status;
    }
    return status.ok();
  };
  const auto read_live = [&](const Response& response) {
    return ReadLiveLog(response, log);
  };
  if (pod.has_archived_log &&
      succeeds(api.Call({.path = node + "/artifacts/main-logs:read",
                         .max_bytes = kMaxLogBytes},
                        [&](const nlohmann::json& answer) {
                          return ReadArchivedLog(answer, log);
                        }))) {
    return log;
  }
  // The UI does not pass the API server's route on, but has one of its own.
  if (succeeds(
          api.CallRaw({.base = Base::kHost,
                       .path = absl::StrCat("/apis/v1alpha1", node, "/log"),
                       .max_bytes = kMaxLogBytes},
                      read_live)) ||
      succeeds(
          api.CallRaw({.base = Base::kHost,
                       .path = "/k8s/pod/logs",
                       .query = AddToQuery("", {{"podname", pod.name},
                                                {"podnamespace", name_space},
                                                {"runid", run_id}}),
                       .max_bytes = kMaxLogBytes},
                      read_live))) {
    return log;
  }
  return first_failure;
}

std::string StoreSessionOf(const runner::Artifact& artifact) {
  const auto session = artifact.metadata.find("store_session_info");
  return session != artifact.metadata.end() && session->is_string()
             ? session->get<std::string>()
             : "";
}

absl::Status FetchArtifact(Api& api, const std::string& name_space,
                           const runner::Artifact& artifact,
                           const std::string& path) {
  // For the other stores, the UI unpacks or trims what it reads.
  std::string_view place = artifact.uri;
  if (!absl::ConsumePrefix(&place, "minio://")) {
    return penstock::internal::Invalid("the UI cannot give an exact copy of ",
                                       Quoted(artifact.uri));
  }
  place = place.substr(0, place.find('?'));
  if (absl::StrContains(absl::StrCat("/", place, "/"), "/../")) {
    return penstock::internal::Invalid(Quoted(artifact.uri),
                                       " has '..' in its path");
  }
  const std::string provider = StoreSessionOf(artifact);
  const std::string download = path + ".part";
  const absl::Cleanup remove = [&] { std::remove(download.c_str()); };
  bool is_folder = false;
  const absl::Status status = api.CallRaw(
      {.base = Base::kHost,
       .path = "/artifacts/minio/" +
               absl::StrReplaceAll(Escape(place), {{"%2F", "/"}}),
       .query = AddToQuery(
           "", {{"namespace", name_space}, {"providerInfo", provider}}),
       .save_as = download},
      [&](const Response& response) {
        // The UI gives an object with no type, and a folder as a .tar.gz.
        is_folder = response.content_type.starts_with("application/gzip");
        return response.status != 200 ||
                       response.content_type.starts_with("text/html")
                   ? absl::FailedPreconditionError("the answer is no artifact")
                   : absl::OkStatus();
      });
  if (absl::StrContains(status.message(), "HTTP 404: No objects found")) {
    return absl::NotFoundError(artifact.uri + ": there is no such object");
  }
  PENSTOCK_RETURN_IF_ERROR(status);
  if (is_folder) return UnpackFolder(download, path);
  return std::rename(download.c_str(), path.c_str()) == 0
             ? absl::OkStatus()
             : absl::ErrnoToStatus(errno, "cannot write " + path);
}

}  // namespace penstock::client::internal
