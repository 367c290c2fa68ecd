#include "penstock/runtime/runner/launching/checkpoint_folder.h"

#include <filesystem>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "penstock/compiler/ir/checkpoints.h"
#include "penstock/runtime/runner/workflow/paths.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/task_files.h"

namespace penstock::runner::internal {

absl::Status CheckpointFolder::Prepare(Footprint& footprint) const {
  if (history != nullptr) PENSTOCK_RETURN_IF_ERROR(history->Review(footprint));
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (!error) return absl::OkStatus();
  return absl::ErrnoToStatus(error.value(), "cannot create " + path);
}

absl::Status CheckpointFolder::CheckNotNeededBy(
    const Ports& outputs, const std::string& task_folder) const {
  namespace fs = std::filesystem;
  std::error_code error;
  const std::string real = fs::canonical(path, error);
  const auto check = [&](const fs::path& output) {
    std::error_code ignored;
    if (!IsWithin(fs::canonical(output, ignored).native(), real)) {
      return absl::OkStatus();
    }
    return Invalid(Quoted(Shortened(output.native(), task_folder)),
                   " in its outputs leads into its checkpoint folder, which is "
                   "removed when it succeeds; copy or move the file instead");
  };
  for (const auto& [name, artifacts] : outputs.artifacts) {
    for (const Artifact& artifact : artifacts.items) {
      PENSTOCK_RETURN_IF_ERROR(check(artifact.uri));
    }
  }
  for (fs::recursive_directory_iterator at(task_folder, error), end; at != end;
       at.increment(error)) {
    if (at->is_symlink(error)) PENSTOCK_RETURN_IF_ERROR(check(at->path()));
  }
  return absl::OkStatus();
}

void CheckpointFolder::Remove() const {
  // Without its history, what is left of a folder is never used again.
  penstock::internal::ForceRemove(history_file()).IgnoreError();
  penstock::internal::ForceRemove(path).IgnoreError();
}

std::unique_ptr<CheckpointFolder> CheckpointFolderFor(const RunContext& run,
                                                      const std::string& name,
                                                      TaskId identity,
                                                      const Component& leaf,
                                                      const Ports& inputs) {
  const auto is_stem = [](const Json& value) {
    return value.is_string() &&
           value.get_ref<const std::string&>() == ir::kCheckpointStem;
  };
  for (const auto& [key, input] : leaf.input_parameters) {
    if (!input.default_value || !is_stem(input.default_value->parameter)) {
      continue;
    }
    const auto given = inputs.parameters.find(key);
    if (given == inputs.parameters.end() || !is_stem(given->second)) continue;
    auto folder = std::make_unique<CheckpointFolder>();
    folder->input = key;
    folder->path = absl::StrCat(run.checkpoints_folder, "/", SafeFileName(name),
                                "-", absl::Hex(identity, absl::kZeroPad16));
    return folder;
  }
  return nullptr;
}

}  // namespace penstock::runner::internal
