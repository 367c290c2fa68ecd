// Takes absolute paths apart as text. None of this touches the file system.

#ifndef PENSTOCK_RUNTIME_RUNNER_WORKFLOW_PATHS_H_
#define PENSTOCK_RUNTIME_RUNNER_WORKFLOW_PATHS_H_

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"

namespace penstock::runner::internal {

inline std::string_view ParentOf(std::string_view path) {
  const size_t slash = path.rfind('/');
  return slash == 0 || slash == path.npos ? "/" : path.substr(0, slash);
}

inline std::string_view NameOf(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

inline std::string JoinPath(std::string_view folder, std::string_view name) {
  return absl::StrCat(folder, folder.ends_with('/') ? "" : "/", name);
}

// Whether `path` is `folder`, or lies under it.
inline bool IsWithin(std::string_view path, std::string_view folder) {
  return !folder.empty() && path.starts_with(folder) &&
         (path.size() == folder.size() || path[folder.size()] == '/' ||
          folder.ends_with('/'));
}

// Returns `path` without `folder`, if it lies under that, and else as it is.
inline std::string_view Shortened(std::string_view path,
                                  std::string_view folder) {
  if (path == folder) return ".";
  if (!IsWithin(path, folder)) return path;
  return path.substr(folder.size() + (folder.ends_with('/') ? 0 : 1));
}

// Returns the folder ROOT/runs/RUN/tasks/TASK that holds `path`, or else "".
inline std::string_view TaskFolderOf(std::string_view path,
                                     std::string_view root) {
  const std::string_view rest = Shortened(path, root);
  if (!rest.starts_with("runs/")) return "";
  const size_t tasks = rest.find('/', sizeof "runs");
  if (tasks == rest.npos || !rest.substr(tasks).starts_with("/tasks/"))
    return "";
  const size_t end = rest.find('/', tasks + sizeof "/tasks");
  if (end == rest.npos) return "";
  return path.substr(0, path.size() - rest.size() + end);
}

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_WORKFLOW_PATHS_H_
