#include "penstock/runtime/runner/caching/fingerprint.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "penstock/runtime/runner/launching/executor_contract.h"
#include "penstock/runtime/runner/storage/encoding.h"
#include "penstock/runtime/runner/workflow/paths.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

using DigestsByName = std::map<std::string, std::string>;

constexpr char kCommand[] = "its command";
constexpr size_t kMaxNamedChanges = 5;

std::string DigestOf(const Json& value) {
  return penstock::internal::Digest(Pack(value));
}

Json OutputDefinitions(const Component& component) {
  Json outputs = Json::array();
  for (const auto* side :
       {&component.output_parameters, &component.output_artifacts}) {
    for (const auto& [name, output] : *side) {
      outputs.push_back(Json::array({name, output.type, output.artifact_type,
                                     output.is_list, output.metadata}));
    }
  }
  return outputs;
}

// A program can go by an input's name. For the user's file, that is its path.
// For another task's output, it is the part within that task's folder.
std::string NameInKey(const std::string& path, const RunContext& run) {
  const std::string_view folder = TaskFolderOf(path, run.root);
  if (folder.empty())
    return std::string(Shortened(path, run.working_directory));
  return absl::StrCat("/task", path.substr(folder.size()));
}

absl::Status AddInputs(const ReadyTask& task, const RunContext& run,
                       Digests& digests, const Digests::GiveUp& give_up,
                       Fingerprint& fingerprint) {
  LeafInputs inputs = task.inputs;
  for (const auto& [name, value] : inputs.ports.parameters) {
    fingerprint.parts["input " + Quoted(name)] +=
        DigestOf(Json::array({name, value}));
  }
  for (auto& [name, artifacts] : inputs.ports.artifacts) {
    Json items = Json::array({name});
    for (Artifact& artifact : artifacts.items) {
      if (!IsRemote(artifact.uri)) {
        TreeDigest& tree = fingerprint.files[artifact.uri];
        if (tree.content.empty()) {
          PENSTOCK_ASSIGN_OR_RETURN(
              tree, DigestOfInput(artifact.uri, run, digests, give_up));
        }
        items.push_back(tree.content);
        if (TaskFolderOf(artifact.uri, run.root).empty() &&
            artifacts.items.size() == 1) {
          fingerprint.newest_files["input " + Quoted(name)] =
              Shortened(tree.newest, run.working_directory);
        }
        artifact.uri = NameInKey(artifact.uri, run);
      } else if (const std::string copy =
                     LocalPath(artifact, task.inputs.downloads);
                 !copy.empty()) {
        PENSTOCK_ASSIGN_OR_RETURN(fingerprint.files[copy],
                                  DigestOfInput(copy, run, digests, give_up));
        items.push_back(fingerprint.files[copy].content);
        inputs.downloads[artifact.uri] = "/download";
      }
      items.push_back(
          Json::array({artifact.uri, artifact.type, artifact.metadata}));
    }
    fingerprint.parts["input " + Quoted(name)] += DigestOf(items);
  }

  RunContext neutral_run = run;
  neutral_run.dry_run = false;
  const Component& component = *task.task->component;
  Launch neutral{.component = &component, .folder = "/outputs"};
  PENSTOCK_RETURN_IF_ERROR(ExpandCommand(
      {neutral_run, task.task->name, task.identity}, inputs, neutral));
  fingerprint.parts[kCommand] = DigestOf(Json::array(
      {neutral.record.command, component.container->replaces_entrypoint}));
  // A task can size its work by its limits.
  fingerprint.parts[kLimitsPart] =
      absl::StrCat(neutral.cpu_limit, " ", neutral.memory_limit);
  // How many GPUs it gets can change its result. Which ones does not count.
  if (const size_t gpus = std::min(neutral.request.gpus, run.gpu_count))
    absl::StrAppend(&fingerprint.parts[kLimitsPart], " ", gpus);
  return absl::OkStatus();
}

std::set<std::string> Differences(const DigestsByName& before,
                                  const DigestsByName& now) {
  std::set<std::string> changed;
  for (const auto& [one, other] :
       {std::pair(&before, &now), std::pair(&now, &before)}) {
    for (const auto& [name, digest] : *one) {
      const auto found = other->find(name);
      if (found == other->end() || found->second != digest)
        changed.insert(name);
    }
  }
  return changed;
}

DigestsByName UnpackVariables(const std::string& packed) {
  DigestsByName digests;
  for (const std::string_view entry :
       absl::StrSplit(packed, '\0', absl::SkipEmpty())) {
    const size_t equals = entry.rfind('=');
    digests.emplace(entry.substr(0, equals), entry.substr(equals + 1));
  }
  return digests;
}

}  // namespace

absl::StatusOr<TreeDigest> DigestOfInput(const std::string& path,
                                         const RunContext& run,
                                         Digests& digests,
                                         const Digests::GiveUp& give_up) {
  return digests.OfTree(
      path, {.with_neighbours = !TaskFolderOf(path, run.root).empty(),
             .give_up = give_up});
}

absl::StatusOr<Fingerprint> TakeFingerprint(const ReadyTask& task,
                                            const RunContext& run,
                                            Provenance provenance,
                                            Digests& digests,
                                            const Digests::GiveUp& give_up) {
  const Component& component = *task.task->component;
  Fingerprint fingerprint{.variables = std::move(provenance.variables)};
  auto& parts = fingerprint.parts;
  parts = std::move(provenance.supplied);
  parts["its program"] = std::move(provenance.program);
  parts["its list of outputs"] = DigestOf(OutputDefinitions(component));
  // This stays the same when a project moves together with its root.
  parts["its working directory"] =
      std::filesystem::path(run.working_directory).lexically_relative(run.root);
  if (task.task->cache_key.empty()) {
    PENSTOCK_RETURN_IF_ERROR(
        AddInputs(task, run, digests, give_up, fingerprint));
  } else {
    // As on a cluster, the key stands for the inputs.
    parts["its cache key"] = DigestOf(Json::array(
        {component.container->executor_label, task.task->cache_key}));
  }
  fingerprint.key =
      DigestOf(Json::array({parts, fingerprint.variables->digest}));
  return fingerprint;
}

std::string DescribeChange(const DigestsByName& parts,
                           const std::string& variables,
                           const Fingerprint& now) {
  std::set<std::string> differences = Differences(parts, now.parts);
  // Inputs sort first, and are part of the command.
  if (!differences.empty() && differences.begin()->starts_with("input "))
    differences.erase(kCommand);
  std::vector<std::string> changed;
  for (const std::string& part : differences) {
    const auto file = now.newest_files.find(part);
    changed.push_back(file == now.newest_files.end()
                          ? part
                          : absl::StrCat(part, " (", file->second, ")"));
  }
  if (variables != now.variables->packed) {
    for (const std::string& name :
         Differences(UnpackVariables(variables),
                     UnpackVariables(now.variables->packed))) {
      changed.push_back("variable " + Quoted(name));
    }
  }
  if (changed.empty()) return "";
  if (changed.size() > kMaxNamedChanges + 1) {
    changed[kMaxNamedChanges] =
        absl::StrCat(changed.size() - kMaxNamedChanges, " more");
    changed.resize(kMaxNamedChanges + 1);
  }
  return absl::StrJoin(changed, " and ") + " changed";
}

}  // namespace penstock::runner::internal
