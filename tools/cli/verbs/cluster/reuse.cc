#include "penstock/tools/cli/verbs/cluster/reuse.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "nlohmann/json.hpp"
#include "penstock/compiler/ir/connectors.h"
#include "penstock/compiler/ir/document.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/tools/cli/verbs/cluster/imports.h"

namespace penstock::cli {
namespace {

constexpr char kEvidenceKey[] = "penstock_evidence";

// Returns every URI that an importer can get. Returns nothing if one is not
// known, or if one may come twice: the two would become one artifact, which a
// task cannot take twice.
std::optional<std::set<std::string>> DistinctUris(const UriOrigins& origins,
                                                  nlohmann::json& inputs) {
  std::set<std::string> uris;
  for (const auto& [origin, repeats] : origins) {
    nlohmann::json constant = origin.text;
    const std::vector<nlohmann::json*> values =
        origin.kind == UriOrigin::Kind::kConstant ? std::vector{&constant}
                                                  : ValuesOf(origin, inputs);
    if (repeats || values.empty()) return std::nullopt;
    for (const nlohmann::json* value : values) {
      if (!value->is_string()) return std::nullopt;
      const auto& uri = value->get_ref<const std::string&>();
      // An importer fails on an empty URI, so its branch is not taken.
      if (uri.empty()) continue;
      // The server expands macros such as [[CurrentTime]].
      if (absl::StrContains(uri, "[[") || !uris.insert(uri).second) {
        return std::nullopt;
      }
    }
  }
  return uris;
}

// A protobuf map has no order, and names must not depend on the one it takes.
template <typename Map>
std::set<std::string> SortedKeys(const Map& map) {
  std::set<std::string> keys;
  for (const auto& [key, value] : map) keys.insert(key);
  return keys;
}

// Adds a copy of `map[key]` under a new key, and returns that.
template <typename Map>
std::string AddCopy(Map& map, const std::string& key) {
  std::string free = key;
  for (int n = 2; map.contains(free); ++n) free = absl::StrCat(key, "-", n);
  auto copy = map.at(key);
  map[free] = std::move(copy);
  return free;
}

// Gives `task` its own copy of its component and of that one's executor.
void Unshare(ml_pipelines::PipelineTaskSpec& task, ir::Document& document) {
  auto& components = *document.spec.mutable_components();
  const std::string name = AddCopy(components, task.component_ref().name());
  task.mutable_component_ref()->set_name(name);
  const std::string shared = components.at(name).executor_label();
  const std::string own =
      AddCopy(*document.deployment.mutable_executors(), shared);
  components.at(name).set_executor_label(own);
  for (auto& [kind, platform] : *document.platform.mutable_platforms()) {
    if (!platform.deployment_spec().executors().contains(shared)) continue;
    auto& settings = *platform.mutable_deployment_spec()->mutable_executors();
    auto copy = settings.at(shared);
    settings[own] = std::move(copy);
  }
}

// Evidence goes into an executor, so each task that imports needs its own.
void SeparateImporters(ir::Document& document) {
  auto& components = *document.spec.mutable_components();
  std::set<std::string> used;
  const auto separate = [&](ml_pipelines::ComponentSpec& dag) {
    for (const std::string& key : SortedKeys(dag.dag().tasks())) {
      auto& task = dag.mutable_dag()->mutable_tasks()->at(key);
      const auto& callee = components.at(task.component_ref().name());
      if (!callee.has_executor_label()) continue;
      const std::string label = callee.executor_label();
      const bool imports_anew =
          document.deployment.executors().at(label).importer().reimport();
      if (imports_anew && !used.insert(label).second) Unshare(task, document);
    }
  };
  separate(*document.spec.mutable_root());
  for (const std::string& name : SortedKeys(components)) {
    // The map grows meanwhile, which may move its entries.
    ml_pipelines::ComponentSpec dag = components.at(name);
    separate(dag);
    components.at(name) = std::move(dag);
  }
}

}  // namespace

void DistrustImports(ir::Document& document) {
  for (auto& [label, executor] : *document.deployment.mutable_executors()) {
    if (!executor.has_importer()) continue;
    auto& importer = *executor.mutable_importer();
    // The compiler marks the importer of an object that never changes. Evidence
    // in a file comes from an earlier run, and is stale.
    const auto& metadata = importer.metadata().fields();
    const bool never_changes = !metadata.contains(kEvidenceKey) &&
                               metadata.contains(ir::kImporterNameKey);
    if (!never_changes) importer.set_reimport(true);
  }
}

bool TrustImports(ir::Document& document, nlohmann::json inputs,
                  const Evidence& evidence) {
  SeparateImporters(document);
  bool is_changed = false;
  for (const auto& [label, origins] : FindImports(document)) {
    auto& importer =
        *document.deployment.mutable_executors()->at(label).mutable_importer();
    const auto uris = DistinctUris(origins, inputs);
    if (!importer.reimport() || !uris || uris->empty()) continue;
    // What cannot change is left out, so that one more file in a list does not
    // make the others new.
    std::string versions;
    const auto add_evidence = [&](const std::string& uri) {
      const std::optional<std::string> version = evidence(uri);
      if (version && !version->empty()) {
        versions += uri + '\0' + *version + '\0';
      }
      return version.has_value();
    };
    if (!std::ranges::all_of(*uris, add_evidence)) continue;
    // With the label, two importers of one URI make two artifacts.
    (*importer.mutable_metadata()->mutable_fields())[kEvidenceKey]
        .set_string_value(label + " " + penstock::internal::Digest(versions));
    importer.set_reimport(false);
    is_changed = true;
  }
  return is_changed;
}

}  // namespace penstock::cli
