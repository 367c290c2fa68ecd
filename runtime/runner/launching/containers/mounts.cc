#include "penstock/runtime/runner/launching/containers/mounts.h"

#include <deque>
#include <filesystem>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace penstock::runner::internal {

const Mounts::value_type* MountThatHolds(const Mounts& mounts,
                                         std::string_view path) {
  for (; path.starts_with('/'); path = path.substr(0, path.rfind('/'))) {
    const auto found = mounts.find(path);
    if (found != mounts.end()) return &*found;
  }
  return nullptr;
}

SharedPlace FollowInContainer(const Mounts& mounts, const std::string& path) {
  namespace fs = std::filesystem;
  constexpr int kMostLinks = 40;  // As in Linux.
  SharedPlace at;
  std::deque<std::string> parts = absl::StrSplit(path, '/');
  int links = 0;
  const auto go_to = [&](std::string inside) {
    const Mounts::value_type* holder = MountThatHolds(mounts, inside);
    const Mount* mount = holder == nullptr ? nullptr : &holder->second;
    // Before the first link, the way only descends to where that link is.
    if (links > 0 && mount != at.mount) at.stayed = false;
    at.mount = mount;
    at.outside = holder == nullptr
                     ? ""
                     : mount->source + inside.substr(holder->first.size());
    at.inside = std::move(inside);
  };
  const auto go_up = [&] { go_to(at.inside.substr(0, at.inside.rfind('/'))); };

  std::error_code error;
  while (!parts.empty()) {
    const std::string part = std::move(parts.front());
    parts.pop_front();
    if (part.empty() || part == ".") continue;
    if (part == "..") {
      go_up();
      continue;
    }
    go_to(absl::StrCat(at.inside, "/", part));
    if (at.mount == nullptr) continue;
    const std::string target = fs::read_symlink(at.outside, error);
    if (error) continue;
    if (++links > kMostLinks) return {.inside = path, .stayed = false};
    target.starts_with('/') ? go_to("") : go_up();
    const std::vector<std::string> more = absl::StrSplit(target, '/');
    parts.insert(parts.begin(), more.begin(), more.end());
  }
  if (at.inside.empty()) at.inside = "/";
  at.exists =
      at.mount != nullptr && exists(fs::symlink_status(at.outside, error));
  return at;
}

}  // namespace penstock::runner::internal
