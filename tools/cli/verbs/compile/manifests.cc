#include "penstock/tools/cli/verbs/compile/manifests.h"

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/substitute.h"
#include "penstock/compiler/ir/document.h"
#include "re2/re2.h"

namespace penstock::cli {
namespace {

std::string Indented(std::string_view yaml) {
  std::string text;
  for (const std::string_view line : absl::StrSplit(yaml, '\n')) {
    absl::StrAppend(&text, line.empty() ? "" : "    ", line, "\n");
  }
  text.pop_back();
  return text;
}

}  // namespace

absl::StatusOr<std::string> ToManifests(const CompiledPipeline& pipeline,
                                        const std::string& version) {
  if (!RE2::FullMatch(version, "[a-z0-9]([a-z0-9.-]{0,125}[a-z0-9])?")) {
    return absl::InvalidArgumentError(absl::StrCat(
        Quoted(version),
        " is no name for a Kubernetes object, such as 'sweep-v2'"));
  }
  const auto& info = pipeline.document().spec.pipeline_info();
  const std::string yaml = pipeline.ToYaml();
  constexpr std::string_view kSeparator = "\n---\n";
  const size_t split = yaml.find(kSeparator);
  // A JSON string is also a YAML string.
  std::string text = absl::Substitute(
      R"(apiVersion: pipelines.kubeflow.org/v2beta1
kind: Pipeline
metadata:
  name: "$0"
spec:
  displayName: $1
---
apiVersion: pipelines.kubeflow.org/v2beta1
kind: PipelineVersion
metadata:
  name: "$2"
spec:
  displayName: "$2"
  pipelineName: "$0"
  pipelineSpec:
$3)",
      info.name(),
      Json(info.display_name().empty() ? info.name() : info.display_name())
          .ToString(),
      version, Indented(yaml.substr(0, split)));
  if (split != std::string::npos) {
    absl::StrAppend(&text, "\n  platformSpec:\n",
                    Indented(yaml.substr(split + kSeparator.size())));
  }
  return text;
}

}  // namespace penstock::cli
