#include "penstock/runtime/runner/launching/python/virtual_environment.h"

#include <filesystem>
#include <string_view>
#include <system_error>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/time/time.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

// It prints fields that end with NUL. The first is empty, and sets apart what a
// start-up hook may have printed.
constexpr char kDescribeYourself[] = R"py(
import sys
sys.path[:] = filter(None, sys.path)
import importlib.util, os, site
def packages(folder):
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return sorted(name for name in names if name.endswith(
        (".dist-info", ".egg-info", ".egg-link", ".egg", ".pth")))
known = site.getsitepackages() + [site.getusersitepackages()]
added = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
program = getattr(sys, "_base_executable", sys.executable)
fields = [
    "",
    os.path.realpath(program),
    "%d.%d" % sys.version_info[:2],
    sys.prefix,
    "1" if importlib.util.find_spec("pip") else "",
    "1" if any(map(packages, added)) else "",
    ascii([sys.version] + [(p, packages(p)) for p in sys.path if packages(p)]),
] + [folder for folder in sys.path if folder in known]
sys.stdout.flush()
sys.stdout.buffer.write(b"\0".join(map(os.fsencode, fields)))
)py";

// Python runs each line of a .pth file that starts with "import".
std::string PathFile(const Interpreter& python, const std::string& base) {
  std::string text;
  const auto literal = [](const std::string& path) {
    return absl::StrCat("os.fsdecode(b\"", absl::CEscape(path), "\")");
  };
  if (!base.empty()) {
    // The base's own file adds the user's packages.
    absl::StrAppend(&text, "import os, site; site.addsitedir(",
                    literal(SiteFolder(python, base)), ")\n");
  } else {
    for (const std::string& site : python.sites) {
      absl::StrAppend(&text, "import os, site; site.addsitedir(", literal(site),
                      ")\n");
    }
  }
  if (python.has_packages_on_path) {
    // PYTHONPATH comes first otherwise. `sitedir` is this file's folder.
    absl::StrAppend(
        &text,
        "import sys; "
        "sys.path.insert(0, sys._getframe(1).f_locals['sitedir'])\n");
  }
  return text;
}

absl::Status WriteScript(const std::string& path, std::string_view text) {
  PENSTOCK_RETURN_IF_ERROR(penstock::internal::ReplaceFile(path, text));
  std::error_code error;
  std::filesystem::permissions(path, std::filesystem::perms::owner_all, error);
  return absl::ErrnoToStatus(error.value(), "cannot write " + path);
}

}  // namespace

absl::StatusOr<Interpreter> AskInterpreter(const std::string& python,
                                           std::vector<std::string> environment,
                                           Keepers& keepers, Stopper& stop) {
  PENSTOCK_ASSIGN_OR_RETURN(
      const std::string answer,
      keepers.OutputOf(
          {.command = {"/usr/bin/env", python, "-c", kDescribeYourself},
           .environment = std::move(environment),
           .timeout = absl::Minutes(2)},
          stop));
  const std::vector<std::string> fields = absl::StrSplit(answer, '\0');
  if (fields.size() < 7) return absl::UnknownError("it is no Python 3");
  return Interpreter{
      .program = fields[1],
      .version = fields[2],
      .prefix = fields[3],
      .sites = {fields.begin() + 7, fields.end()},
      .has_pip = !fields[4].empty(),
      .has_packages_on_path = !fields[5].empty(),
      .digest = penstock::internal::Digest(answer.substr(fields[0].size()))};
}

std::string SiteFolder(const Interpreter& python, const std::string& folder) {
  return absl::StrCat(folder, "/lib/python", python.version, "/site-packages");
}

absl::Status LayOutEnvironment(const Interpreter& python,
                               const std::string& folder,
                               const std::string& base) {
  namespace fs = std::filesystem;
  PENSTOCK_RETURN_IF_ERROR(penstock::internal::ReplaceFile(
      folder + "/pyvenv.cfg",
      absl::StrCat("home = ", fs::path(python.program).parent_path().string(),
                   "\ninclude-system-site-packages = false\n")));
  PENSTOCK_RETURN_IF_ERROR(penstock::internal::ReplaceFile(
      SiteFolder(python, folder) + "/~penstock.pth", PathFile(python, base)));
  std::error_code error;
  for (const std::string& version :
       {std::string(), std::string("3"), python.version}) {
    // The user's pip, further down PATH, would install into the user's Python.
    PENSTOCK_RETURN_IF_ERROR(
        WriteScript(absl::StrCat(folder, "/bin/pip", version),
                    "#!/bin/sh\nexec \"${0%/*}/python3\" -m pip \"$@\"\n"));
    if (!error) {
      fs::create_symlink(python.program,
                         absl::StrCat(folder, "/bin/python", version), error);
    }
  }
  // Some distributions keep compiled packages in lib64.
  if (!error) fs::create_symlink("lib", folder + "/lib64", error);
  // The user's virtual environment may name an index.
  const std::string settings = python.prefix + "/pip.conf";
  if (!error && fs::exists(settings, error)) {
    fs::create_symlink(settings, folder + "/pip.conf", error);
  }
  return absl::ErrnoToStatus(error.value(), "cannot create " + folder);
}

absl::Status MakeScriptsMovable(const std::string& folder) {
  namespace fs = std::filesystem;
  constexpr size_t kLongestScript = size_t{1} << 20;
  // pip writes these three lines where the path is long or has a space.
  constexpr std::string_view kLongStart = "#!/bin/sh\n'''exec' ";
  std::error_code error;
  std::vector<fs::path> scripts;
  for (fs::directory_iterator entry(folder + "/bin", error), end;
       !error && entry != end; entry.increment(error)) {
    if (!entry->is_symlink(error)) scripts.push_back(entry->path());
  }
  for (const fs::path& script : scripts) {
    const std::string text =
        penstock::internal::ReadFile(script, kLongestScript).value_or("");
    size_t end = 0;
    for (int lines = text.starts_with(kLongStart) ? 3 : 1;
         lines > 0 && end != std::string::npos; --lines) {
      end = text.find('\n', end + 1);
    }
    if (text.starts_with("#!") && end != std::string::npos &&
        absl::StrContains(text.substr(0, end), folder + "/bin/python")) {
      PENSTOCK_RETURN_IF_ERROR(
          WriteScript(script, "#!/usr/bin/env python3" + text.substr(end)));
    }
  }
  return absl::ErrnoToStatus(error.value(), "cannot list " + folder);
}

void ActivateEnvironment(const std::string& folder, const std::string& path,
                         Variables& variables) {
  variables["PATH"] = absl::StrCat(folder, "/bin:", path);
  variables["VIRTUAL_ENV"] = folder;
}

}  // namespace penstock::runner::internal
