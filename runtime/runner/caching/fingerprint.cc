#include "penstock/runtime/runner/caching/fingerprint.h"

#include <filesystem>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "penstock/runtime/runner/launching/executor_contract.h"
#include "penstock/runtime/runner/storage/encoding.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

using ::penstock::internal::Digest;

constexpr char kCommand[] = "its command";

std::string DigestOf(const Json& value) { return Digest(Pack(value)); }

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

}  // namespace

absl::StatusOr<Fingerprint> TakeFingerprint(const ReadyTask& task,
                                            const RunContext& run,
                                            const std::string& program,
                                            Digests& digests) {
  const Component& component = *task.task->component;
  Fingerprint fingerprint;
  auto& parts = fingerprint.parts;
  parts["its program"] = program;
  parts["its environment"] = DigestOf(component.container->environment);
  parts["its list of outputs"] = DigestOf(OutputDefinitions(component));
  if (!task.task->cache_key.empty()) {
    // As on a cluster, the key stands for the inputs.
    parts["its cache key"] = DigestOf(Json::array(
        {component.container->executor_label, task.task->cache_key}));
    return fingerprint;
  }

  LeafInputs inputs = task.inputs;
  for (const auto& [name, value] : inputs.ports.parameters) {
    parts["input " + Quoted(name)] += DigestOf(Json::array({name, value}));
  }
  for (auto& [name, artifacts] : inputs.ports.artifacts) {
    Json items = Json::array({name});
    for (Artifact& artifact : artifacts.items) {
      if (!IsRemote(artifact.uri)) {
        PENSTOCK_ASSIGN_OR_RETURN(const std::string digest,
                                  digests.Of(artifact.uri));
        fingerprint.files[artifact.uri] = digest;
        // Programs choose a format by the extension.
        artifact.uri = absl::StrCat(
            "/", digest,
            std::filesystem::path(artifact.uri).extension().string());
      }
      items.push_back(
          Json::array({artifact.uri, artifact.type, artifact.metadata}));
    }
    parts["input " + Quoted(name)] += DigestOf(items);
  }

  RunContext real = run;
  real.dry_run = false;
  Launch neutral{.component = &component, .folder = "/outputs"};
  PENSTOCK_RETURN_IF_ERROR(
      ExpandCommand({real, task.task->name, task.identity}, inputs, neutral));
  parts[kCommand] = DigestOf(Json::array(
      {neutral.record.command, component.container->replaces_entrypoint}));
  return fingerprint;
}

std::string DescribeChange(const Fingerprint& before, const Fingerprint& now) {
  std::set<std::string> changed;
  for (const auto& [one, other] :
       {std::pair(&before, &now), std::pair(&now, &before)}) {
    for (const auto& [name, digest] : one->parts) {
      const auto found = other->parts.find(name);
      if (found == other->parts.end() || found->second != digest)
        changed.insert(name);
    }
  }
  if (changed.empty()) return "";
  // Inputs sort first, and are part of the command.
  if (changed.begin()->starts_with("input ")) changed.erase(kCommand);
  return absl::StrJoin(changed, " and ") + " changed";
}

}  // namespace penstock::runner::internal
