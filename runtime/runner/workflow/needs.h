// The secrets, config maps and volume claims that a task's Kubernetes settings
// name.

#ifndef PENSTOCK_RUNTIME_RUNNER_WORKFLOW_NEEDS_H_
#define PENSTOCK_RUNTIME_RUNNER_WORKFLOW_NEEDS_H_

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/runner/workflow/values.h"

namespace penstock::runner::internal {

struct Component;
struct Task;

// One setting, such as a secret that is mounted.
struct Need {
  enum class Kind { kSecret, kConfigMap, kClaim };

  Kind kind = Kind::kSecret;
  bool optional = false;
  // Pairs of a key and the variable that gets its value.
  std::vector<std::pair<std::string, std::string>> variables;
  // This is empty unless it is a volume.
  std::string mount_path;
  std::string sub_path;

  // The object's name is `constant`, or else the output `parameter` of the task
  // `producer`, or with no producer that input of the task's DAG.
  std::string constant;
  std::string producer;
  std::string parameter;
  std::string selector;
  // The input by which its task gets the name. It starts with kNeedInputPrefix.
  std::string input;
};

// The scheduler binds such inputs like any other, but no command sees them.
inline constexpr std::string_view kNeedInputPrefix = "penstock-need-";

// Whether ReadNeeds() knows this key of an executor's Kubernetes settings.
bool IsNeedSetting(std::string_view key);

// Appends what such a key and its value ask for.
absl::Status ReadNeeds(const std::string& key, const Json& value,
                       std::vector<Need>& needs);

// Gives `task` of `dag` the input of each of its component's needs.
absl::Status AddNeedInputs(const Component& dag, Task& task);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_WORKFLOW_NEEDS_H_
