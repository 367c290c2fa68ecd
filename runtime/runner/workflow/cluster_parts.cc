#include "penstock/runtime/runner/workflow/cluster_parts.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "penstock/compiler/ir/host_access.h"

namespace penstock::runner::internal {
namespace {

// The name of a script follows "sh", its option and the script.
constexpr int kScriptName = 3;

}  // namespace

std::optional<ir::Connector> ConnectorOf(const ContainerSpec& spec) {
  const std::vector<std::string> command = LocalCommand(spec);
  if (command.size() <= kScriptName) return std::nullopt;
  return ir::FindConnector(command[kScriptName]);
}

std::vector<std::string> LocalCommand(const ContainerSpec& spec) {
  std::vector<std::string> words(spec.command().begin(), spec.command().end());
  words.insert(words.end(), spec.args().begin(), spec.args().end());
  auto start = words.begin();
  while (words.end() - start > kScriptName &&
         start[kScriptName] == ir::kClusterWrapper) {
    const auto mark = std::find(start, words.end(), "--");
    if (words.end() - mark < 2) break;
    start = mark + 1;
  }
  words.erase(words.begin(), start);
  // The flags of a C++ component that are for a cluster come last.
  while (words.size() > 2 && words[0].starts_with(ir::kProgramFolder) &&
         (words.end()[-2] == ir::kRetryFlag ||
          words.end()[-2] == ir::kWriteUriFlag ||
          words.end()[-2] == ir::kMayFailFlag)) {
    words.resize(words.size() - 2);
  }
  return words;
}

void MoveUriOutputs(Component& leaf) {
  for (const auto& [name, output] : leaf.output_artifacts) {
    if (leaf.output_parameters.erase(
            absl::StrCat(ir::kUriOutputPrefix, name))) {
      leaf.uri_outputs.push_back(name);
    }
  }
}

void DropClusterInputs(Task& task) {
  const Component& component = *task.component;
  if (component.is_dag()) return;
  const auto drop = [](auto& sources, const auto& declared) {
    std::erase_if(sources, [&](const auto& source) {
      return source.first.starts_with(ir::kClusterInputPrefix) &&
             !declared.contains(source.first);
    });
  };
  drop(task.parameters, component.input_parameters);
  drop(task.artifacts, component.input_artifacts);
}

void ShowContainer(Task& task) {
  if (!task.component->container) return;
  task.is_hidden = false;
  task.is_exit_task |= task.runs_after_failure;
}

}  // namespace penstock::runner::internal
