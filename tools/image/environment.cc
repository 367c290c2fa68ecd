#include "penstock/tools/image/environment.h"

#include <algorithm>
#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>
#include <system_error>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/status.h"
#include "re2/re2.h"

namespace penstock::image {
namespace {

namespace fs = std::filesystem;

// A system keeps these among all its other libraries.
constexpr const char* kGlibcFiles[] = {
    kLoader,           "libBrokenLocale.so.1",
    "libanl.so.1",     "libc.so.6",
    "libdl.so.2",      "libm.so.6",
    "libmvec.so.1",    "libnss_compat.so.2",
    "libnss_dns.so.2", "libnss_files.so.2",
    "libpthread.so.0", "libresolv.so.2",
    "librt.so.1",      "libthread_db.so.1",
    "libutil.so.1"};

// Returns an empty path if none exists.
fs::path FirstThatExists(std::initializer_list<fs::path> paths) {
  std::error_code error;
  for (const fs::path& path : paths) {
    if (fs::exists(path, error)) return path;
  }
  return {};
}

}  // namespace

absl::StatusOr<Glibc> GlibcAt(const std::string& libc) {
  std::error_code error;
  const fs::path folder = fs::canonical(libc, error).parent_path();
  if (error) return absl::ErrnoToStatus(error.value(), libc);

  Glibc glibc = {.folder = folder};
  for (const char* name : kGlibcFiles) {
    if (fs::exists(folder / name, error)) glibc.files.emplace_back(name);
  }
  // The encodings are under /usr even on a system whose libraries are not.
  glibc.encodings = FirstThatExists(
      {folder / "gconv", "/usr" / folder.relative_path() / "gconv"});
  if (!glibc.encodings.empty()) {
    glibc.encodings_in_image = glibc.encodings.substr(1);
  }
  glibc.locale =
      FirstThatExists({"/usr/lib/locale/C.utf8", "/usr/lib/locale/C.UTF-8"});

  PENSTOCK_ASSIGN_OR_RETURN(const std::string bytes,
                            penstock::internal::ReadFile(libc));
  const RE2 version(R"(GLIBC_2\.(\d+)\x00)", RE2::Latin1);
  int newest = 0;
  std::string_view rest = bytes;
  for (int minor = 0; RE2::FindAndConsume(&rest, version, &minor);) {
    newest = std::max(newest, minor);
  }
  glibc.version = absl::StrCat("GLIBC_2.", newest);
  return glibc;
}

}  // namespace penstock::image
