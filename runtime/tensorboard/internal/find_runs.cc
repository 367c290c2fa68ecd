#include "penstock/runtime/tensorboard/internal/find_runs.h"

#include <sys/stat.h>

#include <cerrno>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "penstock/runtime/tensorboard/internal/problems.h"

namespace penstock::tensorboard::internal {
namespace {

namespace fs = std::filesystem;

// Temporary copies, such as rsync makes before it renames them, do not count as
// event files, since they would deliver every value a second time.
bool IsEventFile(std::string_view name) {
  return name.find("tfevents") != std::string_view::npos &&
         !name.ends_with(".profile-empty") && !name.starts_with('.') &&
         !name.ends_with(".tmp");
}

}  // namespace

std::map<std::string, std::set<std::string>> FindRuns(const std::string& path,
                                                      Problems& problems) {
  struct stat info = {};
  if (stat(path.c_str(), &info) != 0) {
    problems.CannotRead(errno, path);
    return {};
  }
  if (!S_ISDIR(info.st_mode)) return {{".", {path}}};

  std::map<std::string, std::set<std::string>> runs;
  std::set<std::pair<dev_t, ino_t>> seen;
  // Each folder that is still to be searched has the number of links on the way
  // to it, so that a run is named by the path with the fewest links.
  std::set<std::pair<int, fs::path>> waiting = {{0, fs::path()}};
  while (!waiting.empty()) {
    const auto [links, name] = waiting.extract(waiting.begin()).value();
    const fs::path folder = path / name;
    if (stat(folder.c_str(), &info) == 0 &&
        !seen.emplace(info.st_dev, info.st_ino).second) {
      continue;
    }
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end;
         !error && entry != end; entry.increment(error)) {
      const fs::path base = entry->path().filename();
      std::error_code dangling;
      if (entry->is_directory(dangling)) {
        waiting.emplace(links + entry->is_symlink(dangling), name / base);
      } else if (IsEventFile(base.native()) &&
                 entry->is_regular_file(dangling)) {
        runs[name.empty() ? "." : name.native()].insert(entry->path());
      }
    }
    if (error && error != std::errc::no_such_file_or_directory) {
      problems.CannotRead(error.value(), folder.native());
    }
  }
  return runs;
}

}  // namespace penstock::tensorboard::internal
