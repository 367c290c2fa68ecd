#include "penstock/runtime/runner/launching/containers/outputs.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "penstock/runtime/runner/launching/containers/trees.h"
#include "penstock/runtime/runner/workflow/paths.h"
#include "penstock/runtime/runner/workflow/values.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/task_files.h"

namespace penstock::runner::internal {
namespace {

// A link or device in a writable mount.
struct LeftFile {
  SpecialFile file;
  // Its path within the mount.
  std::string name;
  // For a device, this has no mount.
  SharedPlace end;

  std::string Mark() const {
    return penstock::internal::Digest(absl::StrCat(name, "\n", file.target));
  }
};

// Returns the devices in the mount at `folder`, and the links that leave it.
absl::StatusOr<std::vector<LeftFile>> FindUnsettled(const Mounts& mounts,
                                                    const std::string& folder) {
  std::vector<LeftFile> left;
  const auto home = mounts.find(folder);
  if (home == mounts.end()) return left;
  PENSTOCK_ASSIGN_OR_RETURN(auto files, FindSpecialFiles(home->second.source));
  for (SpecialFile& file : files) {
    std::string name = file.path.substr(home->second.source.size() + 1);
    SharedPlace end;
    if (!file.target.empty()) {
      end = FollowInContainer(mounts, absl::StrCat(folder, "/", name));
      if (end.stayed) continue;
    }
    left.push_back({std::move(file), std::move(name), std::move(end)});
  }
  return left;
}

std::string RelativeTarget(const LeftFile& link) {
  return std::filesystem::path(link.end.outside)
      .lexically_relative(std::filesystem::path(link.file.path).parent_path());
}

absl::Status RefuseLeftFile(const LeftFile& left, std::string_view where) {
  PENSTOCK_RETURN_IF_ERROR(RemoveSpecialFile(left.file.path));
  if (left.file.target.empty()) {
    return Invalid(Quoted(left.name), " in ", where, " is a device");
  }
  if (left.end.mount != nullptr &&
      left.end.mount->kind == Mount::Kind::kCheckpoint) {
    return Invalid(Quoted(left.name), " in ", where,
                   " leads into its checkpoint folder, which is removed when "
                   "it succeeds; copy or move the file instead");
  }
  return Invalid(Quoted(left.name), " in ", where, " is a link to ",
                 Quoted(left.file.target),
                 ", which is none of the files that the container was given; "
                 "copy the file there instead");
}

absl::Status CopyAsContainerSaw(const Mounts& mounts, const SharedPlace& from,
                                const std::string& to) {
  const auto locate = [&](const NamedFile& file) -> absl::StatusOr<NamedFile> {
    const SharedPlace end = FollowInContainer(mounts, file.name);
    if (end.mount == nullptr) {
      return Invalid(
          "its outputs include ", file.name, ", a link to ", Quoted(end.inside),
          ", which is none of the files that the container was given");
    }
    if (!end.exists) return absl::NotFoundError("");
    return NamedFile{end.inside, end.outside};
  };
  return CopyThroughLinks({from.inside, from.outside}, to, locate);
}

// Copies an artifact, with the files beside it, and returns its new path.
absl::StatusOr<std::string> CopyArtifactTo(const std::string& folder,
                                           const Mounts& mounts,
                                           const SharedPlace& from) {
  std::string holder = folder + "/moved~XXXXXX";
  if (mkdtemp(holder.data()) == nullptr) {
    return absl::ErrnoToStatus(errno, "cannot write to " + folder);
  }
  const std::filesystem::path inside = from.inside;
  std::vector<std::string> names = {inside.filename()};
  if (from.outside != from.mount->source) {
    const std::vector<std::string> beside = NamesBeside(from.outside);
    names.insert(names.end(), beside.begin(), beside.end());
  }
  for (const std::string& name : names) {
    const SharedPlace end =
        FollowInContainer(mounts, inside.parent_path() / name);
    if (!end.exists) continue;
    PENSTOCK_RETURN_IF_ERROR(
        CopyAsContainerSaw(mounts, end, absl::StrCat(holder, "/", name)));
  }
  return absl::StrCat(holder, "/", names.front());
}

}  // namespace

absl::Status SettleOutputLinks(const Mounts& mounts, const std::string& folder,
                               const std::string& scratch) {
  if (!mounts.contains(folder)) return absl::OkStatus();
  OpenUpFolders(mounts.at(folder).source);
  const absl::StatusOr<std::vector<LeftFile>> links =
      FindUnsettled(mounts, folder);
  if (!links.ok()) {
    // What could not be checked must not stay.
    penstock::internal::ForceRemove(folder).IgnoreError();
    return links.status();
  }
  // Copies come first, since they follow the links as the container left them.
  absl::Status status;
  std::vector<std::string> copies(links->size());
  for (size_t i = 0; i < links->size() && status.ok(); ++i) {
    const SharedPlace& end = (*links)[i].end;
    if (!end.exists || end.mount->kind == Mount::Kind::kOwnFolder ||
        end.mount->kind == Mount::Kind::kCheckpoint ||
        end.mount->kind == Mount::Kind::kInput) {
      continue;
    }
    const std::string copy = absl::StrCat(scratch, "/output-", i);
    status = CopyAsContainerSaw(mounts, end, copy);
    if (status.ok()) copies[i] = copy;
  }
  for (size_t i = 0; i < links->size(); ++i) {
    const LeftFile& link = (*links)[i];
    const auto ends_in = [&](Mount::Kind kind) {
      return link.end.mount != nullptr && link.end.mount->kind == kind;
    };
    if (!copies[i].empty()) {
      status.Update(ReplaceByMoving(link.file.path, copies[i]));
    } else if (ends_in(Mount::Kind::kOwnFolder)) {
      status.Update(ReplaceByLink(link.file.path, RelativeTarget(link)));
    } else if (ends_in(Mount::Kind::kInput) && link.end.exists) {
      status.Update(ReplaceByLink(link.file.path, link.end.outside));
    } else {
      status.Update(RefuseLeftFile(link, "its outputs"));
    }
  }
  return status;
}

absl::StatusOr<std::set<std::string>> MarkWorkspaceLinks(
    const Mounts& mounts, const std::string& workspace) {
  PENSTOCK_ASSIGN_OR_RETURN(const auto links, FindUnsettled(mounts, workspace));
  std::set<std::string> marks;
  for (const LeftFile& link : links) marks.insert(link.Mark());
  return marks;
}

absl::Status SettleWorkspaceLinks(const Mounts& mounts,
                                  const std::string& workspace,
                                  const std::set<std::string>& marks) {
  PENSTOCK_ASSIGN_OR_RETURN(const auto links, FindUnsettled(mounts, workspace));
  absl::Status status;
  for (const LeftFile& link : links) {
    if (marks.contains(link.Mark())) continue;
    const Mount* mount = link.end.mount;
    if (mount == nullptr || mount->kind == Mount::Kind::kCopy) {
      status.Update(RefuseLeftFile(link, "the workspace"));
      continue;
    }
    const std::string target = mount->kind == Mount::Kind::kWorkspace
                                   ? RelativeTarget(link)
                                   : link.end.outside;
    if (target != link.file.target) {
      status.Update(ReplaceByLink(link.file.path, target));
    }
  }
  return status;
}

absl::Status SettleMovedOutputs(const Mounts& mounts, const std::string& folder,
                                Ports& outputs) {
  for (auto& [name, artifacts] : outputs.artifacts) {
    for (Artifact& artifact : artifacts.items) {
      const std::filesystem::path path = artifact.uri;
      // The links in its own folder are settled.
      const bool is_in_folder =
          IsWithin(artifact.uri, folder) &&
          std::find(path.begin(), path.end(), "..") == path.end();
      if (IsRemote(artifact.uri) || is_in_folder) continue;
      const SharedPlace end = FollowInContainer(mounts, artifact.uri);
      if (end.mount == nullptr) {
        return Invalid("output ", Quoted(name), " was moved to ", artifact.uri,
                       ", which only its container had; write it to the path "
                       "that the task is given");
      }
      if (end.mount->kind == Mount::Kind::kOwnFolder) {
        artifact.uri = end.inside;
      } else if (end.mount->kind == Mount::Kind::kInput) {
        artifact.uri = end.outside;
      } else {
        PENSTOCK_ASSIGN_OR_RETURN(artifact.uri,
                                  CopyArtifactTo(folder, mounts, end));
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace penstock::runner::internal
