#include "penstock/runtime/runner/launching/pinned_programs.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "penstock/sdk/base/file_stamp.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

// Unlike VersionOf(), this ignores that the file has lost its name.
bool IsSameProgram(const struct stat& a, const struct stat& b) {
  auto stamp = penstock::internal::FileStamp::Of(a);
  const auto other = penstock::internal::FileStamp::Of(b);
  stamp.changed = other.changed;
  return stamp == other;
}

}  // namespace

PinnedPrograms::~PinnedPrograms() {
  for (const auto& [path, program] : programs_) close(program.descriptor);
}

absl::Status PinnedPrograms::Pin(const std::string& path) {
  const std::lock_guard lock(mutex_);
  if (programs_.contains(path)) return absl::OkStatus();
  const int descriptor = open(path.c_str(), O_PATH | O_CLOEXEC);
  if (descriptor < 0) return absl::ErrnoToStatus(errno, path);
  Program& program = programs_[path];
  program.descriptor = descriptor;
  fstat(descriptor, &program.info);
  std::error_code ignored;
  program.real_path = std::filesystem::canonical(path, ignored);
  return absl::OkStatus();
}

absl::StatusOr<PinnedPrograms::Pinned> PinnedPrograms::Find(
    const std::string& path) {
  PENSTOCK_RETURN_IF_ERROR(Pin(path));
  std::unique_lock lock(mutex_);
  Program& program = programs_.at(path);
  lock.unlock();

  const auto is_at = [&](const std::string& place) {
    struct stat now = {};
    return stat(place.c_str(), &now) == 0 && IsSameProgram(now, program.info);
  };
  const std::string held =
      absl::StrCat("/proc/", getpid(), "/fd/", program.descriptor);
  std::call_once(program.once, [&] {
    program.state =
        digests_.StateOf(program.real_path, Fact::Aspect::kContent, nullptr);
    if (!is_at(program.real_path)) {
      // No result of a version that is gone can be reused.
      program.state = "replaced";
    } else if (program.state.ok()) {
      // The observer then catches a build that ends just as a task starts.
      versions_.Agrees(program.real_path, *program.state);
    }
  });
  if (is_at(path)) {
    PENSTOCK_RETURN_IF_ERROR(program.state.status());
    return Pinned{path, *program.state};
  }
  if (is_at(held)) return Pinned{held, program.state.value_or(""), true};
  // Its times have changed, but perhaps not its content.
  const auto state =
      digests_.StateOf(program.real_path, Fact::Aspect::kContent, nullptr);
  if (state.ok() && state == program.state) return Pinned{path, *state};
  return absl::AbortedError(
      absl::StrCat(path,
                   " was overwritten during this run; run again or resume to "
                   "use the new version throughout"));
}

}  // namespace penstock::runner::internal
