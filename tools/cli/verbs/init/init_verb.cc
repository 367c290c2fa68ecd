#include "penstock/tools/cli/verbs/init/init_verb.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/subprocess.h"
#include "penstock/sdk/base/version.h"
#include "re2/re2.h"

namespace penstock::cli {
namespace {

namespace fs = std::filesystem;

struct Template {
  std::string_view path;
  std::string_view content;
};

// Those in the folders bazel/ and cmake/ are for one build system.
constexpr Template kTemplates[] = {
#include "tools/cli/verbs/init/project_files.inc"
};

struct InitFlags {
  std::string folder;
  std::string url;
  std::string commit;
  bool cmake = false;
};

// The text for each {{slot}} of the templates.
using Slots = std::vector<std::pair<std::string, std::string>>;

std::vector<Template> FilesFor(std::string_view build_system) {
  std::vector<Template> files;
  for (const Template& file : kTemplates) {
    const size_t slash = file.path.find('/');
    if (slash == std::string_view::npos) {
      files.push_back(file);
    } else if (file.path.substr(0, slash) == build_system) {
      files.push_back({file.path.substr(slash + 1), file.content});
    }
  }
  return files;
}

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

absl::StatusOr<Slots> SlotsForGit(const InitFlags& flags) {
  PENSTOCK_ASSIGN_OR_RETURN(const std::string remote, Remote(flags.url));
  PENSTOCK_ASSIGN_OR_RETURN(
      const std::string commit,
      flags.commit.empty() ? HeadOf(remote) : CheckedCommit(flags.commit));
  const std::string git_override = absl::StrReplaceAll(
      R"(
# To upgrade, change the commit. tools/bazel reads it from here too.
git_override(
    module_name = "penstock",
    commit = "$commit",
    remote = "$remote",
)
)",
      {{"$commit", commit},
       {"$remote",
        absl::StrReplaceAll(remote, {{"\\", "\\\\"}, {"\"", "\\\""}})}});
  return Slots{
      {"{{override}}", git_override},
      {"{{needs}}",
       "You need Linux on x86-64, Git, and micromamba, mamba or conda on "
       "`PATH`. On first use `tools/bazel` gets Penstock and its\ntoolchain "
       "(about 2 GB), and the first build takes some minutes."},
      {"{{manual}}",
       "the folder `docs` of the repository that `MODULE.bazel` names"}};
}

absl::StatusOr<Slots> SlotsForPackage() {
  std::error_code error;
  if (!fs::exists(PathBeside("penstock-bazel"), error)) {
    return absl::FailedPreconditionError(
        "this penstock is not from the conda package, so a Bazel project must "
        "build Penstock itself: add --from GIT_URL, or choose --cmake");
  }
  return Slots{{"{{override}}", ""},
               {"{{needs}}", "Activate the environment that has Penstock."},
               {"{{manual}}",
                "the folder `share/doc/penstock/docs` of that environment"}};
}

absl::StatusOr<Slots> SlotsFor(const InitFlags& flags) {
  if (!flags.url.empty()) {
    if (!flags.cmake) return SlotsForGit(flags);
    return absl::InvalidArgumentError(
        "--from is for Bazel; a CMake project uses the installed Penstock");
  }
  if (!flags.commit.empty()) {
    return absl::InvalidArgumentError("--commit needs --from GIT_URL");
  }
  return flags.cmake ? Slots() : SlotsForPackage();
}

absl::Status CheckNothingIsReplaced(const fs::path& folder,
                                    const std::vector<Template>& files) {
  for (const Template& file : files) {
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
  const std::vector<Template> files = FilesFor(flags.cmake ? "cmake" : "bazel");
  PENSTOCK_RETURN_IF_ERROR(CheckNothingIsReplaced(folder, files));
  PENSTOCK_ASSIGN_OR_RETURN(Slots slots, SlotsFor(flags));
  slots.emplace_back("{{version}}", internal::kVersion);
  for (const Template& file : files) {
    PENSTOCK_RETURN_IF_ERROR(
        Write(folder / file.path, absl::StrReplaceAll(file.content, slots)));
  }
  std::cerr << "Wrote a project. In " << flags.folder << ", try:\n"
            << (flags.cmake
                    ? "  cmake -B build -G Ninja && cmake --build build\n"
                      "  build/pipeline\n"
                      "  ctest --test-dir build\n"
                    : "  tools/bazel run //:pipeline\n"
                      "  tools/bazel test //...\n");
  return absl::OkStatus();
}

}  // namespace

Verb InitVerb() {
  const auto flags = std::make_shared<InitFlags>();
  return {
      .name = "init",
      .help = "Start a Bazel or CMake project of your own",
      .flags = {{"DIR", "", "The folder to write in", &flags->folder, true},
                {"--cmake", "", "Build with CMake instead of Bazel",
                 &flags->cmake},
                {"--from", "GIT_URL",
                 "Build Penstock from this Git repository, a URL or a path, "
                 "instead of using the installed one",
                 &flags->url},
                {"--commit", "HASH",
                 "The commit to depend on; by default, the repository's HEAD",
                 &flags->commit}},
      .run = [flags] { return ExitStatus(Init(*flags)); }};
}

}  // namespace penstock::cli
