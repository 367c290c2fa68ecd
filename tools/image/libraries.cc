#include "penstock/tools/image/libraries.h"

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <limits>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/subprocess.h"
#include "re2/re2.h"

namespace penstock::image {
namespace {

namespace fs = std::filesystem;

constexpr char kWayOut[] =
    "; an image takes libraries only from the toolchain's environment and from "
    "Bazel's own targets, such as a cc_import";

// Returns the libraries that the program loads at their first call, with a
// colon after each. runtime/component/startup/write_stubs.sh marks their names.
absl::StatusOr<std::string> LoadedLater(const std::string& program) {
  PENSTOCK_ASSIGN_OR_RETURN(const std::string bytes,
                            penstock::internal::ReadFile(
                                program, std::numeric_limits<size_t>::max()));
  const RE2 mark(R"(penstock-loads-later:(lib[\w.]+))", RE2::Latin1);
  std::string names;
  std::string_view rest = bytes;
  for (std::string name; RE2::FindAndConsume(&rest, mark, &name);) {
    absl::StrAppend(&names, name, ":");
  }
  return names;
}

// Asks the dynamic loader which libraries a program needs. The loader maps them
// and runs none of their code. `command` is the loader and its options.
absl::StatusOr<std::string> AskLoader(std::vector<std::string> command,
                                      const std::string& program,
                                      std::string_view way_out) {
  PENSTOCK_ASSIGN_OR_RETURN(const std::string later, LoadedLater(program));
  command.insert(command.end(), {"--preload", later, "--list", program});
  char* const no_variables[] = {nullptr};
  PENSTOCK_ASSIGN_OR_RETURN(const penstock::internal::Captured listing,
                            penstock::internal::Capture(command, no_variables));
  if (listing.succeeded) return listing.output;
  return absl::NotFoundError(
      absl::StrCat(program, " would not start in its image (",
                   absl::StripAsciiWhitespace(listing.output), ")", way_out));
}

// A line of the loader's answer, with a library's name and its path. One that
// is asked for by its path has no name.
constexpr char kListedLibrary[] =
    R"(\t(?:(\S+) => )?(.*/.*) \(0x[0-9a-f]+\)\n)";

}  // namespace

absl::StatusOr<std::set<std::string>> LibrariesOf(
    const std::string& program, const Environment& environment,
    const std::vector<std::string>& shipped) {
  const std::string glibc = environment.sysroot() + "/lib64";
  std::string folders = glibc;
  for (const std::string& file : shipped) {
    absl::StrAppend(&folders, ":", fs::path(file).parent_path().string());
  }
  absl::StrAppend(&folders, ":", environment.libraries());
  PENSTOCK_ASSIGN_OR_RETURN(const std::string listing,
                            AskLoader({glibc + "/" + kLoader, "--inhibit-cache",
                                       "--library-path", folders},
                                      program, kWayOut));

  const RE2 line(kListedLibrary, RE2::Latin1);
  std::set<std::string> names;
  std::string_view rest = listing;
  for (std::string path; RE2::FindAndConsume(&rest, line, nullptr, &path);) {
    const fs::path name = fs::path(path).filename();
    const auto is_it = [&](const fs::path& file) {
      std::error_code error;
      return file.filename() == name && fs::equivalent(file, path, error);
    };
    if (is_it(glibc / name) || std::ranges::any_of(shipped, is_it)) continue;
    if (!is_it(environment.libraries() / name)) {
      return absl::NotFoundError(
          absl::StrCat(program, " loads ", path, kWayOut));
    }
    names.insert(name);
  }
  return names;
}

absl::StatusOr<std::map<std::string, std::string>> LibrariesOnThisMachine(
    const std::string& program) {
  std::vector<std::string> command = {absl::StrCat("/lib64/", kLoader)};
  if (const char* folders = std::getenv("LD_LIBRARY_PATH")) {
    command.insert(command.end(), {"--library-path", folders});
  }
  PENSTOCK_ASSIGN_OR_RETURN(const std::string listing,
                            AskLoader(command, program, ""));
  const RE2 line(kListedLibrary, RE2::Latin1);
  std::map<std::string, std::string> files;
  std::string_view rest = listing;
  for (std::string name, path;
       RE2::FindAndConsume(&rest, line, &name, &path);) {
    if (fs::path(path).filename() == kLoader) continue;
    if (name.empty()) {
      return penstock::internal::Invalid(
          program, " asks for ", path,
          " by its path; give that library a SONAME, or link it with -l");
    }
    files[name] = path;
  }
  return files;
}

}  // namespace penstock::image
