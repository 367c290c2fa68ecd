#include "penstock/runtime/runner/observing/path_resolver.h"

#include <dirent.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <memory>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/runner/observing/digests.h"
#include "penstock/runtime/runner/workflow/paths.h"

namespace penstock::runner::internal {
namespace {

// The kernel has the same limit.
constexpr int kMaxLinks = 40;

}  // namespace

std::string PathResolver::SetZone(const std::string& path, Zone zone,
                                  Last last) {
  Destination found = Resolve(path, last, getpid());
  if (found.is_last) zones_[found.path] = zone;
  folders_.erase(path);
  folders_.erase(found.path);
  return std::move(found.path);
}

void PathResolver::ClaimLinks(const std::string& input) {
  absl::flat_hash_set<std::string> visited;
  for (std::vector<std::string> left = {input}; !left.empty();) {
    const Destination place = Resolve(left.back(), Last::kFollow, getpid());
    left.pop_back();
    if (!place.exists() || !S_ISDIR(place.info.st_mode) ||
        place.zone != Zone::kInput || !visited.insert(place.path).second) {
      continue;
    }
    const std::unique_ptr<DIR, int (*)(DIR*)> folder(
        opendir(place.path.c_str()), closedir);
    while (const dirent* entry =
               folder != nullptr ? readdir(folder.get()) : nullptr) {
      const std::string_view name = entry->d_name;
      if (entry->d_type != DT_REG && name != "." && name != "..")
        left.push_back(JoinPath(place.path, name));
    }
  }
}

Destination PathResolver::Resolve(std::string_view path, Last last,
                                  pid_t process, bool named_absolutely) {
  process_ = process;
  links_followed_ = 0;
  passed_proc_ = false;
  // A slash at the end asks for a folder, so a link there is followed.
  while (path.size() > 1 && path.ends_with('/')) {
    path.remove_suffix(1);
    if (last == Last::kKeep) last = Last::kFollow;
  }

  Destination at = ResolveFolder(ParentOf(path));
  Walk(NameOf(path), last, at);
  at.is_absolute |= named_absolutely;
  if (at.exists() && S_ISCHR(at.info.st_mode)) at.zone = Zone::kMachine;
  return at;
}

Destination PathResolver::ResolveFolder(std::string_view folder) {
  // It goes on from the longest start of the path that is known.
  Destination at{.info = {.st_mode = S_IFDIR}, .is_absolute = false};
  std::string_view start = folder;
  for (; start != "/"; start = ParentOf(start)) {
    if (const auto known = folders_.find(start); known != folders_.end()) {
      at = known->second;
      break;
    }
  }
  for (size_t done = start.size(); done < folder.size();) {
    const size_t end = std::min(folder.find('/', done + 1), folder.size());
    Walk(folder.substr(done, end - done), Last::kFollow, at);
    if (at.exists() && S_ISDIR(at.info.st_mode) && !passed_proc_) {
      folders_.emplace(folder.substr(0, end), at);
    }
    done = end;
  }
  return at;
}

void PathResolver::Walk(std::string_view rest, Last last, Destination& at) {
  while (!rest.empty()) {
    const std::string_view name = rest.substr(0, rest.find('/'));
    rest.remove_prefix(std::min(rest.size(), name.size() + 1));
    if (name.empty()) continue;
    if (!at.exists() || !S_ISDIR(at.info.st_mode)) {
      at.is_last = false;
      return;
    }
    if (name == "..") {
      if (at.zone == Zone::kOutside) at.passed.push_back({at.path});
      at.path = std::string(ParentOf(at.path));
      at.zone = ZoneOf(at.path);
    } else if (name != ".") {
      Step(name, rest.empty() ? last : Last::kFollow, at);
    }
  }
}

void PathResolver::Step(std::string_view name, Last last, Destination& at) {
  if (at.path == "/proc" && (name == "self" || name == "thread-self")) {
    absl::StrAppend(&at.path, "/", process_);
  } else {
    absl::StrAppend(&at.path, at.path == "/" ? "" : "/", name);
  }
  if (const auto zone = zones_.find(at.path); zone != zones_.end()) {
    at.zone = zone->second;
  }
  passed_proc_ |= at.zone == Zone::kMachine;
  if (last == Last::kFollowOutsideInputs && at.zone == Zone::kInput) {
    at.info.st_mode = S_IFREG;
    return;
  }
  at.error = lstat(at.path.c_str(), &at.info) == 0 ? 0 : errno;
  if (at.exists() && S_ISLNK(at.info.st_mode) && last != Last::kKeep) {
    FollowLink(at);
  }
}

void PathResolver::FollowLink(Destination& at) {
  std::string target(PATH_MAX, '\0');
  const ssize_t size = readlink(at.path.c_str(), target.data(), target.size());
  if (size <= 0 || ++links_followed_ > kMaxLinks) {
    at.error = size < 0 ? errno : ELOOP;
    return;
  }
  target.resize(size);
  const Zone from = at.zone;
  // /proc names a deleted file in this way, though no path leads there.
  if (from == Zone::kMachine && target.ends_with(" (deleted)")) {
    at.info.st_mode = S_IFREG;
    return;
  }
  if (from == Zone::kOutside || from == Zone::kBesideInput) {
    at.passed.push_back({at.path, VersionOf(at.info)});
  }
  at.is_absolute |= target.starts_with('/');
  at.path = std::string(target.starts_with('/') ? "/" : ParentOf(at.path));
  at.zone = ZoneOf(at.path);
  at.info.st_mode = S_IFDIR;
  Walk(target, Last::kFollow, at);

  // A task can go on to use the target by its own name.
  const bool leaves_input =
      from == Zone::kInput &&
      (at.zone == Zone::kOutside || at.zone == Zone::kBesideInput);
  if (leaves_input && at.is_last) {
    at.zone = zones_[at.path] = Zone::kInput;
    if (at.exists() && S_ISDIR(at.info.st_mode)) ForgetFolders();
  }
}

Zone PathResolver::ZoneOf(std::string_view path) const {
  for (; path != "/"; path = ParentOf(path)) {
    if (const auto zone = zones_.find(path); zone != zones_.end()) {
      return zone->second;
    }
  }
  return Zone::kOutside;
}

}  // namespace penstock::runner::internal
