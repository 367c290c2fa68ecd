#include "penstock/tools/cli/verbs/run/resource_flags.h"

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_split.h"
#include "penstock/compiler/ir/quantity.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::cli {

Flag CpusFlag(RunFlags& flags) {
  return {"--cpus", "N",
          "How many CPUs running tasks may request; by default, all that you "
          "may use",
          [&flags](const std::string& text) -> absl::Status {
            flags.cpus = ir::ParseQuantity(text).value_or(0);
            if (flags.cpus >= 0.001 && flags.cpus <= 1e6)
              return absl::OkStatus();
            return penstock::internal::Invalid(
                Quoted(text), " is not a number of CPUs such as 4 or 1500m");
          }};
}

Flag MemoryFlag(RunFlags& flags) {
  return {"--memory", "SIZE",
          "How much memory running tasks may request, such as 16Gi; by "
          "default, all that you may use",
          [&flags](const std::string& text) -> absl::Status {
            // A smaller size is one whose unit is missing or wrong, as in 500m.
            const double bytes = ir::ParseQuantity(text).value_or(0);
            if (bytes < 1e6 || bytes > 1e18) {
              return penstock::internal::Invalid(
                  Quoted(text), " is not a size such as 512Mi or 16Gi");
            }
            flags.memory_bytes = static_cast<int64_t>(bytes);
            return absl::OkStatus();
          }};
}

Flag GpusFlag(RunFlags& flags) {
  return {"--gpus", "ID,...",
          "The GPUs that tasks share, such as 0,1, or none; by default, all "
          "that are visible",
          [&flags](const std::string& text) -> absl::Status {
            std::vector<std::string>& gpus = flags.gpus.emplace();
            if (text != "none") gpus = absl::StrSplit(text, ',');
            return absl::OkStatus();
          }};
}

}  // namespace penstock::cli
