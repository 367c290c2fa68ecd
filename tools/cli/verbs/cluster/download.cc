#include "penstock/tools/cli/verbs/cluster/download.h"

#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <string_view>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/client/objects/download.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/task_files.h"
#include "penstock/tools/cli/verbs/cluster/print.h"

namespace penstock::cli {
namespace {

namespace fs = std::filesystem;

bool IsTaken(const fs::path& path) {
  std::error_code error;
  return fs::exists(fs::symlink_status(path, error));
}

// The name comes from the server's IR.
absl::Status CheckPlace(const fs::path& folder, const std::string& name) {
  constexpr std::string_view kForbidden("/\0", 2);
  if (name.empty() || name.starts_with('.') ||
      name.find_first_of(kForbidden) != name.npos) {
    return internal::Invalid("the output ", Quoted(name),
                             " cannot be the name of a file");
  }
  if (!IsTaken(folder / name)) return absl::OkStatus();
  return absl::AlreadyExistsError(absl::StrCat(
      (folder / name).string(), " exists; remove it, or name another folder"));
}

absl::Status MakeFolder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  return absl::ErrnoToStatus(error.value(), "cannot make " + folder.string());
}

// Finds a way to each artifact. An endpoint that the user has named comes
// first. Kubeflow's own store is seldom within the user's reach, so the UI is
// asked for that one next. The last way is the endpoint that the run's steps
// used.
class Fetcher {
 public:
  Fetcher(client::RunView& view, const client::StoreOptions& options)
      : view_(view), options_(options) {}

  absl::Status Fetch(const runner::Artifact& artifact,
                     const std::string& path) {
    // A pipeline's root may end in settings for the store.
    const std::string uri = artifact.uri.substr(0, artifact.uri.find('?'));
    client::ObjectStore& users = StoreAt(options_.endpoint);
    // For this scheme the client is set up only if it has an endpoint.
    const bool has_endpoint = users.CheckSetUp("minio://bucket/key").ok();
    if (has_endpoint || uri.starts_with("gs://")) {
      return client::Download(users, uri, path);
    }
    std::string tried;
    if (uri.starts_with("minio://")) {
      const absl::Status status = view_.DownloadThroughUi(artifact, path);
      if (!absl::IsFailedPrecondition(status)) return status;
      tried =
          "\n  note: with the URL of Kubeflow's UI as the host, this needs no "
          "login to the store";
    }
    const absl::Status status =
        client::Download(StoreAt(client::StoreEndpointOf(artifact)), uri, path);
    if (status.ok() || absl::IsNotFound(status)) return status;
    return absl::Status(status.code(), absl::StrCat(status.message(), tried));
  }

 private:
  client::ObjectStore& StoreAt(const std::string& endpoint) {
    client::StoreOptions options = options_;
    options.endpoint = endpoint;
    return stores_.try_emplace(endpoint, options).first->second;
  }

  client::RunView& view_;
  const client::StoreOptions& options_;
  std::map<std::string, client::ObjectStore> stores_;
};

}  // namespace

absl::Status DownloadOutputs(client::RunView& view,
                             const client::StoreOptions& store,
                             const std::string& folder,
                             runner::Ports& outputs) {
  for (const auto& [name, artifacts] : outputs.artifacts) {
    PENSTOCK_RETURN_IF_ERROR(CheckPlace(folder, name));
  }
  PENSTOCK_RETURN_IF_ERROR(MakeFolder(folder));
  std::string draft = fs::path(folder) / ".penstock-XXXXXX";
  if (mkdtemp(draft.data()) == nullptr) {
    return absl::ErrnoToStatus(errno, "cannot write in " + folder);
  }
  const absl::Cleanup remove = [&] {
    internal::ForceRemove(draft).IgnoreError();
  };
  Fetcher fetcher(view, store);
  for (auto& [name, artifacts] : outputs.artifacts) {
    // Each output has a folder of its own, so that no name meets another's
    // unfinished file.
    const fs::path own = fs::path(draft) / name;
    const bool is_list = artifacts.is_list || artifacts.items.size() != 1;
    PENSTOCK_RETURN_IF_ERROR(MakeFolder(is_list ? own / name : own));
    for (std::size_t i = 0; i < artifacts.items.size(); ++i) {
      runner::Artifact& artifact = artifacts.items[i];
      const std::string place = is_list ? absl::StrCat(name, "/", i) : name;
      const absl::Status status = fetcher.Fetch(artifact, own / place);
      if (status.ok()) {
        artifact.uri = fs::path(folder) / place;
      } else if (absl::IsNotFound(status) && !IsTaken(own / place)) {
        Say(absl::StrCat("note: ", Quoted(place),
                         " has no files: ", status.message()));
      } else {
        return internal::At("output " + Quoted(place), status);
      }
    }
  }
  for (const auto& [name, artifacts] : outputs.artifacts) {
    const fs::path whole = fs::path(draft) / name / name;
    if (!IsTaken(whole)) continue;
    std::error_code error;
    fs::rename(whole, fs::path(folder) / name, error);
    PENSTOCK_RETURN_IF_ERROR(absl::ErrnoToStatus(
        error.value(), absl::StrCat("cannot write ", folder, "/", name)));
  }
  return absl::OkStatus();
}

}  // namespace penstock::cli
