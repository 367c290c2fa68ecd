#include "penstock/runtime/component/contract/own_checkpoint.h"

#include <sys/stat.h>

#include <cerrno>

#include "penstock/compiler/ir/checkpoints.h"
#include "penstock/runtime/component/contract/values.h"
#include "penstock/sdk/base/status.h"

namespace penstock::internal {

absl::Status OpenOwnCheckpoint(nlohmann::json& input, std::string& folder) {
  if (!Member(input, {"inputs", "parameterValues"}).is_object()) {
    return absl::OkStatus();
  }
  nlohmann::json& values = input["inputs"]["parameterValues"];
  for (auto value = values.begin(); value != values.end(); ++value) {
    if (!value->is_string() ||
        value->get_ref<const std::string&>() != ir::kCheckpointStem) {
      continue;
    }
    const nlohmann::json& scope = Member(values, {ir::kCheckpointScopeInput});
    const nlohmann::json& task = Member(values, {ir::kCheckpointTaskInput});
    if (!scope.is_string() || !task.is_string()) {
      return Invalid("input '", value.key(),
                     "' is a checkpoint, but Penstock did not compile this "
                     "pipeline; pass it a folder that no other task uses");
    }
    folder = value->get<std::string>() + "-" + scope.get<std::string>() + "-" +
             task.get<std::string>();
    if (mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST) {
      const int error = errno;
      return absl::ErrnoToStatus(
          error, "cannot create the checkpoint folder " + folder);
    }
    *value = folder;
  }
  return absl::OkStatus();
}

}  // namespace penstock::internal
