#include "penstock/runtime/runner/launching/strays.h"

#include <sys/types.h>

#include <csignal>
#include <filesystem>
#include <set>
#include <string>
#include <system_error>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "penstock/sdk/base/files.h"

namespace penstock::runner::internal {

void KillStrays(std::string_view prefix) {
  const std::string tag = absl::StrCat(kTagVariable, "=", prefix);
  std::set<pid_t> killed;
  size_t before = 0;
  // One may have forked while the list was being read.
  do {
    before = killed.size();
    std::error_code error;
    for (std::filesystem::directory_iterator entry("/proc", error), end;
         !error && entry != end; entry.increment(error)) {
      pid_t pid = 0;
      if (!absl::SimpleAtoi(entry->path().filename().native(), &pid)) continue;
      const std::string variables =
          penstock::internal::ReadFile(entry->path() / "environ").value_or("");
      if ((variables.starts_with(tag) ||
           absl::StrContains(variables, '\0' + tag)) &&
          kill(pid, SIGKILL) == 0) {
        killed.insert(pid);
      }
    }
  } while (killed.size() > before);
}

}  // namespace penstock::runner::internal
