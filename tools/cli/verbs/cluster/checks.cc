#include "penstock/tools/cli/verbs/cluster/checks.h"

#include <algorithm>
#include <cstdint>
#include <set>
#include <string_view>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "penstock/compiler/ir/document.h"
#include "penstock/compiler/ir/host_access.h"
#include "penstock/runtime/runner/workflow/arguments.h"
#include "penstock/runtime/runner/workflow/workflow.h"
#include "penstock/sdk/base/exact_integers.h"

namespace penstock::cli {
namespace {

namespace local = runner::internal;

using Names = std::set<std::string>;

// An image that stands in for a missing one has this registry in its name.
constexpr std::string_view kNoRegistry = "penstock.invalid/";

constexpr const char* kClusterSchemes[] = {"gs://", "s3://", "minio://",
                                           "oci://"};

// The inputs of `dag` that reach an importer as its URI.
const Names& ImportedInputs(const local::Component& dag,
                            std::map<const local::Component*, Names>& known) {
  const auto [entry, is_new] = known.try_emplace(&dag);
  if (!is_new) return entry->second;
  for (const local::Task& task : dag.tasks) {
    const local::Component& inner = *task.component;
    for (const auto& [name, source] : task.parameters) {
      if (source.kind != local::InputOrigin::Kind::kDagInput ||
          source.selector) {
        continue;
      }
      if (inner.importer
              ? inner.importer->uri ==
                    absl::StrCat("{{$.inputs.parameters['", name, "']}}")
              : ImportedInputs(inner, known).contains(name)) {
        entry->second.insert(source.from.name);
      }
    }
  }
  return entry->second;
}

void CheckUris(const local::Component& root, const local::PayloadMap& given,
               Diagnostics& diagnostics) {
  std::map<const local::Component*, Names> known;
  for (const std::string& name : ImportedInputs(root, known)) {
    local::PayloadPtr value = local::Find(given, name);
    if (!value) value = root.input_parameters.at(name).default_value;
    if (!value || !value->parameter.is_string()) continue;
    const auto& uri = value->parameter.get_ref<const std::string&>();
    // An empty URI may mean "no input", for an importer in a branch that is
    // then not taken.
    if (uri.empty()) continue;
    const auto has = [&](auto scheme) { return uri.starts_with(scheme); };
    if (std::ranges::any_of(kClusterSchemes, has)) continue;
    const bool is_local = !absl::StrContains(uri, "://") ||
                          absl::StartsWithIgnoreCase(uri, "file:");
    diagnostics
        .Error({}, absl::StrCat("input ", Quoted(name),
                                is_local ? " is the local path " : " is ",
                                Quoted(uri), ", which a cluster cannot read"))
        .AddNote(absl::StrCat("copy it to a bucket, and give --param ", name,
                              "=s3://..., gs://... or minio://..."));
  }
}

// Whether `value` holds an integer that Kubeflow would round, since it keeps
// every number as a double.
bool WouldBeRounded(const local::Json& value) {
  if (value.is_structured()) {
    for (const local::Json& item : value) {
      if (WouldBeRounded(item)) return true;
    }
    return false;
  }
  return penstock::internal::IsInexactInteger(value);
}

}  // namespace

void CheckImages(const ir::Document& document, Diagnostics& diagnostics) {
  Names programs;
  Names others;
  for (const auto& [label, executor] : document.deployment.executors()) {
    const auto& container = executor.container();
    if (container.image() == ir::kUnboundImage &&
        !container.command().empty()) {
      programs.insert(
          Quoted(absl::StripPrefix(container.command(0), ir::kProgramFolder)));
    } else if (container.image().starts_with(kNoRegistry)) {
      others.insert(Quoted(label));
    }
  }
  if (!programs.empty()) {
    diagnostics
        .Error({}, "a cluster needs an image for the C++ components " +
                       absl::StrJoin(programs, ", "))
        .AddNote(
            "add penstock_image(name = \"image\", pipeline = \":NAME\", "
            "repository = \"registry.example/team/NAME\") to the BUILD file, "
            "push its archive, and submit with the target :image")
        .AddNote("or name an image that holds them with --image");
  }
  for (const std::string& label : others) {
    diagnostics.Error({}, "executor " + label + " has no image")
        .AddNote("name one in its spec, or on its task with Image()");
  }
}

std::map<std::string, std::string> ReadParameters(
    const ir::Document& document,
    const std::vector<std::pair<std::string, std::string>>& params,
    Diagnostics& diagnostics) {
  const absl::StatusOr<local::Workflow> workflow =
      local::MakeWorkflow(document);
  if (!workflow.ok()) {
    diagnostics.Error({}, std::string(workflow.status().message()));
    return {};
  }
  const local::Component& root = workflow->root();
  bool needs_artifact = false;
  for (const auto& [name, input] : root.input_artifacts) {
    if (input.optional) continue;
    needs_artifact = true;
    diagnostics
        .Error({}, "input " + Quoted(name) +
                       " is an artifact, which a cluster cannot pass to a run")
        .AddNote("use this as a step of a pipeline that imports the artifact");
  }
  if (needs_artifact) return {};

  local::Mistakes mistakes;
  const local::PayloadMap given =
      local::ParseArguments({.input_parameters = root.input_parameters}, params,
                            /*working_directory=*/"", mistakes)
          .parameters;
  for (const std::string& mistake : mistakes) diagnostics.Error({}, mistake);
  CheckUris(root, given, diagnostics);

  std::map<std::string, std::string> parameters;
  for (const auto& [name, value] : given) {
    if (WouldBeRounded(value->parameter)) {
      diagnostics.Error({}, "input " + Quoted(name) +
                                " has an integer past 2^53, which a cluster "
                                "would round; pass it as a string");
    }
    parameters[name] = value->parameter.dump();
  }
  return parameters;
}

}  // namespace penstock::cli
