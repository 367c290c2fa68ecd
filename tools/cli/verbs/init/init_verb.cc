#include "penstock/tools/cli/verbs/init/init_verb.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/subprocess.h"
#include "re2/re2.h"

namespace penstock::cli {
namespace {

namespace fs = std::filesystem;

struct Template {
  std::string_view path;
  std::string_view content;
};

constexpr Template kProject[] = {
#include "tools/cli/verbs/init/project_files.inc"
};

struct InitFlags {
  std::string folder;
  std::string url;
  std::string commit;
};

// Makes a local path absolute, since Bazel would look for a relative one from
// the new project's folder.
absl::StatusOr<std::string> Remote(const std::string& url) {
  if (url.empty() || std::ranges::any_of(url, absl::ascii_iscntrl)) {
    return absl::InvalidArgumentError("--from needs a Git URL, not " +
                                      Quoted(url));
  }
  std::error_code error;
  const fs::path local = fs::canonical(url, error);
  return error ? url : local.string();
}

absl::StatusOr<std::string> CheckedCommit(const std::string& commit) {
  if (RE2::FullMatch(commit, "[[:xdigit:]]{40}")) {
    return absl::AsciiStrToLower(commit);
  }
  return absl::InvalidArgumentError(
      "--commit needs the 40 digits that `git rev-parse` prints, not " +
      Quoted(commit));
}

absl::StatusOr<std::string> HeadOf(const std::string& remote) {
  PENSTOCK_ASSIGN_OR_RETURN(
      const penstock::internal::Captured git,
      penstock::internal::Capture({"git", "ls-remote", "--", remote, "HEAD"},
                                  environ));
  std::string commit;
  if (RE2::PartialMatch(git.output, "(?m)^([0-9a-f]{40})\tHEAD$", &commit)) {
    return commit;
  }
  return absl::NotFoundError(absl::StrCat(
      "Git finds no commit at ", Quoted(remote), git.output.empty() ? "" : ": ",
      absl::StripAsciiWhitespace(git.output)));
}

absl::Status CheckNothingIsReplaced(const fs::path& folder) {
  for (const Template& file : kProject) {
    std::error_code error;
    if (fs::exists(fs::symlink_status(folder / file.path, error))) {
      return absl::AlreadyExistsError(absl::StrCat(
          (folder / file.path).string(), " exists, and init replaces nothing"));
    }
  }
  return absl::OkStatus();
}

absl::Status Write(const fs::path& path, std::string_view content) {
  PENSTOCK_RETURN_IF_ERROR(internal::ReplaceFile(path, content));
  std::error_code error;
  if (content.starts_with("#!")) {
    fs::permissions(
        path,
        fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
        fs::perm_options::add, error);
  }
  return absl::ErrnoToStatus(error.value(), path.string());
}

absl::Status Init(const InitFlags& flags) {
  const fs::path folder = flags.folder;
  PENSTOCK_RETURN_IF_ERROR(CheckNothingIsReplaced(folder));
  PENSTOCK_ASSIGN_OR_RETURN(const std::string remote, Remote(flags.url));
  PENSTOCK_ASSIGN_OR_RETURN(
      const std::string commit,
      flags.commit.empty() ? HeadOf(remote) : CheckedCommit(flags.commit));
  const std::string escaped =
      absl::StrReplaceAll(remote, {{"\\", "\\\\"}, {"\"", "\\\""}});
  for (const Template& file : kProject) {
    PENSTOCK_RETURN_IF_ERROR(Write(
        folder / file.path,
        absl::StrReplaceAll(
            file.content, {{"{{remote}}", escaped}, {"{{commit}}", commit}})));
  }
  std::cerr << "Wrote a project that uses Penstock at " << commit.substr(0, 12)
            << ". In " << flags.folder << ", try:\n"
            << "  tools/bazel run //:pipeline\n"
            << "  tools/bazel test //...\n";
  return absl::OkStatus();
}

}  // namespace

Verb InitVerb() {
  const auto flags = std::make_shared<InitFlags>();
  return {
      .name = "init",
      .help = "Start a Bazel project of your own",
      .flags = {{"DIR", "", "The folder to write in", &flags->folder, true},
                {"--from", "GIT_URL",
                 "Penstock's Git repository: a URL or a path", &flags->url,
                 true},
                {"--commit", "HASH",
                 "The commit to depend on; by default, the repository's HEAD",
                 &flags->commit}},
      .run = [flags] { return ExitStatus(Init(*flags)); }};
}

}  // namespace penstock::cli
