#include "penstock/runtime/runner/launching/python/installer.h"

#include <filesystem>
#include <optional>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/runner/launching/python/local_requirements.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

absl::Status RunPythonModule(const Installer& installer,
                             std::vector<std::string> words) {
  words.insert(words.begin(), {installer.folder + "/bin/python3", "-m"});
  ProcessSpec process{.command = std::move(words), .log = installer.log};
  for (const auto& [name, value] : installer.variables) {
    if (name != "PIP_PYTHON") {
      process.environment.push_back(absl::StrCat(name, "=", value));
    }
  }
  return installer.keepers.Run(process, installer.stop);
}

absl::Status RunPip(const Installer& installer, const PipInstall& install) {
  // The first four overrule any setting of the user's that names another place.
  std::vector<std::string> words = {"pip",
                                    "install",
                                    "--no-user",
                                    "--target=",
                                    "--root=/",
                                    "--prefix=" + installer.folder,
                                    "--quiet",
                                    "--no-input",
                                    "--no-warn-script-location",
                                    "--disable-pip-version-check"};
  words.insert(words.end(), install.options.begin(), install.options.end());
  words.insert(words.end(), install.requirements.begin(),
               install.requirements.end());
  return RunPythonModule(installer, std::move(words));
}

absl::Status CopySources(const std::string& from, const std::string& root,
                         const std::filesystem::path& to) {
  namespace fs = std::filesystem;
  LocalFiles sources;
  AddSourceTree(from, root, sources);
  if (sources.folders.empty())
    return absl::NotFoundError("cannot read " + from);
  const auto copy_of = [&](const fs::path& path) {
    return to / path.lexically_relative(sources.folders.front());
  };
  std::error_code error;
  for (const std::string& folder : sources.folders) {
    if (!error) fs::create_directories(copy_of(folder), error);
  }
  for (const std::string& file : sources.files) {
    if (!error) fs::copy_file(file, copy_of(file), error);
  }
  return absl::ErrnoToStatus(error.value(), "cannot copy " + from);
}

}  // namespace

absl::Status Installer::ProvidePip(const Interpreter& python) const {
  if (python.has_pip) return absl::OkStatus();
  return penstock::internal::At("its Python has no pip, and ensurepip failed",
                                RunPythonModule(*this, {"ensurepip"}));
}

absl::Status Installer::Install(PipInstall install) const {
  namespace fs = std::filesystem;
  const fs::path copies = folder + "/building";
  std::error_code ignored;
  const absl::Cleanup remove_copies = [&] { fs::remove_all(copies, ignored); };
  // pip's cache knows an archive by its path, and not by its content.
  const LocalFiles local = FindLocalFiles({install}, root);
  if (!local.files.empty()) install.options.emplace_back("--no-cache-dir");
  int count = 0;
  for (std::string& requirement : install.requirements) {
    const std::optional<std::string> path = LocalPathIn(requirement);
    if (!path || !fs::is_directory(*path, ignored) ||
        absl::StrContains(requirement, "+file:")) {
      continue;
    }
    // pip builds in the source's own folder, and would take stale files from
    // the last build there.
    const std::string copy = copies / absl::StrCat(++count);
    PENSTOCK_RETURN_IF_ERROR(CopySources(*path, root, copy));
    requirement.replace(requirement.rfind(*path), path->size(), copy);
  }
  PENSTOCK_RETURN_IF_ERROR(RunPip(*this, install));
  // pip passes over a wheel if the user has another build of the same version.
  if (local.wheels.empty()) return absl::OkStatus();
  return RunPip(
      *this, {{"--force-reinstall", "--no-deps", "--no-index"}, local.wheels});
}

}  // namespace penstock::runner::internal
