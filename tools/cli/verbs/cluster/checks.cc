#include "penstock/tools/cli/verbs/cluster/checks.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <set>
#include <string_view>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "penstock/compiler/ir/checkpoints.h"
#include "penstock/compiler/ir/document.h"
#include "penstock/compiler/ir/host_access.h"
#include "penstock/compiler/ir/values.h"
#include "penstock/runtime/runner/workflow/arguments.h"
#include "penstock/runtime/runner/workflow/workflow.h"
#include "penstock/sdk/base/exact_integers.h"
#include "penstock/tools/cli/verbs/cluster/imports.h"
#include "re2/re2.h"

namespace penstock::cli {
namespace {

namespace local = runner::internal;

using Names = std::set<std::string>;

// An image that stands in for a missing one has this registry in its name.
constexpr std::string_view kNoRegistry = "penstock.invalid/";

constexpr const char* kClusterSchemes[] = {"gs://", "s3://", "minio://",
                                           "oci://"};

// Adds an error unless a cluster can import `uri`, or `submit` can copy it.
void CheckUri(const UriOrigin& origin, const std::string& uri,
              Diagnostics& diagnostics) {
  const auto has = [&](auto scheme) { return uri.starts_with(scheme); };
  // An empty URI may mean "no input", for an importer in a branch that is then
  // not taken.
  if (uri.empty() || std::ranges::any_of(kClusterSchemes, has)) return;
  const std::string subject = origin.is_input()
                                  ? "input " + Quoted(origin.text)
                                  : std::string("an importer's constant URI");
  const std::string path = LocalPathOf(uri);
  if (path.empty() || !origin.is_input()) {
    diagnostics
        .Error({}, absl::StrCat(subject, " is ", Quoted(uri),
                                ", which a cluster cannot read"))
        .AddNote(
            "use s3://, gs:// or minio://, or give a local file as an input, "
            "which is then copied");
  } else if (access(path.c_str(), R_OK) != 0) {
    diagnostics.Error({}, absl::StrCat(subject, " is the local path ",
                                       Quoted(path), ", which cannot be read: ",
                                       std::generic_category().message(errno)));
  }
}

// Checks the URIs that are imported, and empties the local paths in `inputs`,
// whose text the cluster will not see.
void CheckUris(const ir::Document& document, local::Json& inputs,
               Diagnostics& diagnostics) {
  for (const auto& [label, origins] : FindImports(document)) {
    for (const auto& [origin, repeats] : origins) {
      if (origin.kind == UriOrigin::Kind::kConstant) {
        CheckUri(origin, origin.text, diagnostics);
      }
      for (local::Json* value : ValuesOf(origin, inputs)) {
        if (!value->is_string()) continue;
        CheckUri(origin, *value, diagnostics);
        if (!LocalPathOf(*value).empty()) *value = "";
      }
    }
  }
}

// Returns the part of `text` that a cluster would refuse or replace, or an
// empty string. No escape helps, since a value is expanded again at each step
// that it passes through.
std::string ExpandedPart(const std::string& text) {
  static const LazyRE2 kExpanded = {
      // Argo's variables and expressions.
      R"((\{\{\s*(?:item|steps|inputs|outputs|pod|workflow|tasks|lastRetry)\.[^}]*\}?\}?)"
      R"(|\{\{\s*(?:item|retries|node\.name)\s*\}\}|\{\{\s*=[^}]*\}?\}?)"
      // The launcher's placeholders.
      R"(|\{\{\$(?:\.(?:inputs|outputs)\.[^}]*|\.workspace_path)?\}\})"
      // Kubernetes' escape for a dollar, and the variables that every step has.
      R"(|\$\$|\$\((?:KFP_|ARGO_|KUBERNETES_|METADATA_GRPC_)\w+\)))"};
  std::string part;
  RE2::PartialMatch(text, *kExpanded, &part);
  return part;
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
            "submit with the target of a penstock_image, such as `image` in a "
            "project from `penstock init`")
        .AddNote("or name an image that holds them with --image");
  }
  for (const std::string& label : others) {
    diagnostics.Error({}, "executor " + label + " has no image")
        .AddNote("name one in its spec, or on its task with Image()");
  }
}

void CheckSteps(const ir::Document& document, Diagnostics& diagnostics) {
  // Only a component that was compiled alone has one among the run's inputs.
  for (const auto& [name, input] :
       document.spec.root().input_definitions().parameters()) {
    if (input.default_value().string_value() != ir::kCheckpointStem) continue;
    diagnostics
        .Error({}, "input " + Quoted(name) +
                       " is a checkpoint, for which a component alone has no "
                       "workspace on a cluster")
        .AddNote("use this as a step of a pipeline, which then gets one");
  }
  for (const auto& [label, executor] : document.deployment.executors()) {
    const auto& container = executor.container();
    const auto is_joined = [](const std::string& word) {
      return word.starts_with(R"({"Concat":)");
    };
    if (std::ranges::any_of(container.command(), is_joined) ||
        std::ranges::any_of(container.args(), is_joined)) {
      diagnostics
          .Error({}, "executor " + Quoted(label) +
                         " has a Concat placeholder, which open-source "
                         "Kubeflow passes on as JSON text")
          .AddNote("write the parts as one string, with placeholders in it");
    }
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

  std::map<std::string, std::string> parameters;
  for (const auto& [name, value] : given) {
    if (WouldBeRounded(value->parameter)) {
      diagnostics.Error({}, "input " + Quoted(name) +
                                " has an integer past 2^53, which a cluster "
                                "would round; pass it as a string");
    }
    parameters[name] = value->parameter.dump();
  }

  local::Json inputs = InputValues(document, parameters);
  CheckUris(document, inputs, diagnostics);
  for (const auto& [name, value] : inputs.items()) {
    const std::string part = ExpandedPart(value.dump());
    if (part.empty()) continue;
    diagnostics
        .Error({}, absl::StrCat(given.contains(name) ? "" : "the default of ",
                                "input ", Quoted(name), " holds ", Quoted(part),
                                ", which a cluster would refuse or replace"))
        .AddNote("pass such text in a file, as an artifact");
  }
  return parameters;
}

void DropRefusedDefaults(ir::Document& document,
                         const std::map<std::string, std::string>& given) {
  for (const auto& [name, value] : given) {
    auto& input = document.spec.mutable_root()
                      ->mutable_input_definitions()
                      ->mutable_parameters()
                      ->at(name);
    if (ExpandedPart(ir::ToJson(input.default_value()).dump()).empty())
      continue;
    input.clear_default_value();
    input.set_is_optional(false);
  }
}

}  // namespace penstock::cli
