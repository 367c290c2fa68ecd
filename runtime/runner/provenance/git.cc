#include "penstock/runtime/runner/provenance/git.h"

#include <unistd.h>

#include <filesystem>
#include <string_view>

#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "penstock/sdk/base/subprocess.h"

namespace penstock::runner::internal {
namespace {

bool IsInCheckout(std::filesystem::path folder) {
  while (access((folder / ".git").c_str(), F_OK) != 0) {
    if (!folder.has_relative_path()) return false;
    folder = folder.parent_path();
  }
  return true;
}

}  // namespace

std::optional<GitState> ReadGit(const std::string& folder) {
  if (!IsInCheckout(folder)) return std::nullopt;
  // The search for untracked files is what takes long in a large checkout.
  const auto answer = penstock::internal::Capture(
      {"git", "--no-optional-locks", "-C", folder, "status", "--porcelain=v2",
       "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=no"},
      environ);
  if (!answer.ok() || !answer->succeeded) return std::nullopt;
  GitState state;
  for (std::string_view line : absl::StrSplit(answer->output, '\n')) {
    if (absl::ConsumePrefix(&line, "# branch.oid ")) {
      state.commit = line;
    } else if (line.starts_with("1 ") || line.starts_with("u ")) {
      // These are the lines of a changed file and of an unmerged one.
      state.has_changes = true;
    }
  }
  if (state.commit.empty() || state.commit == "(initial)") return std::nullopt;
  return state;
}

}  // namespace penstock::runner::internal
