#include "penstock/runtime/runner/launching/python/local_requirements.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <set>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/files.h"

namespace penstock::runner::internal {
namespace {

bool IsThere(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

// `above` has the folders that are being listed, so that a circle of links
// ends.
void AddSources(const std::filesystem::path& path,
                std::set<std::filesystem::path>& above, LocalFiles& found) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (is_regular_file(path, error)) found.files.push_back(path);
  if (!is_directory(path, error)) return;
  const fs::path real = canonical(path, error);
  if (!above.insert(real).second) return;
  found.folders.push_back(path);
  const bool is_project =
      IsThere(path / "setup.py") || IsThere(path / "pyproject.toml");
  std::set<fs::path> entries;
  for (fs::directory_iterator entry(path, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    const bool is_left_by_a_build = name == "__pycache__" ||
                                    name.ends_with(".egg-info") ||
                                    (is_project && name == "build");
    if (!is_left_by_a_build && !IsThere(entry->path() / "pyvenv.cfg")) {
      entries.insert(entry->path());
    }
  }
  for (const fs::path& entry : entries) AddSources(entry, above, found);
  above.erase(real);
}

void AddRequirement(std::string_view requirement, const std::string& root,
                    LocalFiles& found) {
  const std::optional<std::string> path = LocalPathIn(requirement);
  if (!path) return;
  AddSourceTree(*path, root, found);
  if (path->ends_with(".whl")) found.wheels.push_back(*path);
}

// A file of requirements names others relative to itself, but packages relative
// to the working directory.
void AddRequirementsFile(const std::filesystem::path& path,
                         const std::string& root, std::set<std::string>& seen,
                         LocalFiles& found) {
  std::error_code error;
  if (!seen.insert(canonical(path, error)).second || error) return;
  AddSourceTree(path, root, found);
  const std::string text = penstock::internal::ReadFile(path).value_or("");
  for (const std::string_view line : absl::StrSplit(text, '\n')) {
    std::string_view rest =
        absl::StripAsciiWhitespace(line.substr(0, line.find(" #")));
    const auto take_option = [&](std::string_view name,
                                 std::string_view letter) {
      if (!absl::ConsumePrefix(&rest, name) &&
          !absl::ConsumePrefix(&rest, letter)) {
        return false;
      }
      rest = absl::StripAsciiWhitespace(absl::StripPrefix(rest, "="));
      return true;
    };
    if (take_option("--requirement", "-r") ||
        take_option("--constraint", "-c")) {
      AddRequirementsFile(path.parent_path() / rest, root, seen, found);
      continue;
    }
    if (take_option("--find-links", "-f")) {
      AddSourceTree(path.parent_path() / rest, root, found);
    }
    take_option("--editable", "-e");
    AddRequirement(rest.substr(0, rest.find(" --")), root, found);
  }
}

}  // namespace

std::optional<std::string> LocalPathIn(std::string_view requirement) {
  std::string_view path = requirement;
  if (const size_t url = path.find("file:"); url != std::string_view::npos) {
    path = absl::StripPrefix(path.substr(url + 5), "//");
    path = absl::StripPrefix(path.substr(0, path.find('#')), "localhost");
  }
  // As in pip, a plain name is a package's, even if a folder has that name.
  for (const char* ends : {"", ";", "[;", "@[;"}) {
    const std::string part(
        absl::StripAsciiWhitespace(path.substr(0, path.find_first_of(ends))));
    const bool looks_like_path =
        part.starts_with('.') || absl::StrContains(part, '/') ||
        part.ends_with(".whl") || part.ends_with(".zip") ||
        part.ends_with(".tgz") || absl::StrContains(part, ".tar");
    if (looks_like_path && IsThere(part)) return part;
  }
  return std::nullopt;
}

void AddSourceTree(const std::string& path, const std::string& root,
                   LocalFiles& found) {
  std::error_code error;
  std::set<std::filesystem::path> above = {
      std::filesystem::canonical(root, error)};
  AddSources(std::filesystem::canonical(path, error), above, found);
}

LocalFiles FindLocalFiles(const std::vector<PipInstall>& installs,
                          const std::string& root) {
  LocalFiles found;
  std::set<std::string> seen;
  for (const PipInstall& install : installs) {
    for (std::string_view option : install.options) {
      if (absl::ConsumePrefix(&option, "--requirement=") ||
          absl::ConsumePrefix(&option, "--constraint=")) {
        AddRequirementsFile(option, root, seen, found);
      } else if (absl::ConsumePrefix(&option, "--find-links=") ||
                 absl::ConsumePrefix(&option, "--index-url=") ||
                 absl::ConsumePrefix(&option, "--extra-index-url=")) {
        AddSourceTree(LocalPathIn(option).value_or(std::string(option)), root,
                      found);
      }
    }
    for (const std::string& requirement : install.requirements) {
      AddRequirement(requirement, root, found);
    }
  }
  return found;
}

absl::StatusOr<std::string> DigestOfFiles(
    const std::vector<std::string>& files) {
  penstock::internal::Digester digester;
  std::string piece(size_t{1} << 16, '\0');
  for (const std::string& path : files) {
    std::ifstream file(path, std::ios::binary);
    if (!file) return absl::ErrnoToStatus(errno, "cannot read " + path);
    digester.Add(absl::StrCat(path.size(), ":", path));
    do {
      file.read(piece.data(), static_cast<std::streamsize>(piece.size()));
      digester.Add(absl::StrCat(file.gcount(), ":"));
      digester.Add({piece.data(), static_cast<size_t>(file.gcount())});
    } while (file);
  }
  return digester.Finish();
}

}  // namespace penstock::runner::internal
