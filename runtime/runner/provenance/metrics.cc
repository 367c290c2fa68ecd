#include "penstock/runtime/runner/provenance/metrics.h"

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"

namespace penstock::runner::internal {

void AddMetrics(const TaskRecord& task, Metrics& metrics) {
  if (task.state != State::kSucceeded && task.state != State::kCached) return;
  std::vector<std::pair<std::string, const Artifact*>> found;
  for (const auto& [name, port] : task.outputs.artifacts) {
    for (size_t i = 0; i < port.items.size(); ++i) {
      if (port.items[i].type != "system.Metrics") continue;
      found.emplace_back(port.is_list ? absl::StrCat(name, "[", i, "]") : name,
                         &port.items[i]);
    }
  }
  for (const auto& [output, artifact] : found) {
    for (const auto& [key, value] : artifact->metadata.items()) {
      if (!value.is_number()) continue;
      const std::string rest =
          absl::StrCat(found.size() > 1 ? "." + output : "", ".", key);
      // Two tasks may have one label, but never one path.
      if (!metrics.emplace(task.label + rest, value).second)
        metrics.emplace(task.path + rest, value);
    }
  }
}

}  // namespace penstock::runner::internal
