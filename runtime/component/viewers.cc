#include "penstock/runtime/component/viewers.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/component/contract/ui_metadata.h"
#include "penstock/runtime/component/contract/values.h"
#include "penstock/runtime/component/internal/roc.h"
#include "penstock/runtime/component/ports.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/status.h"

namespace penstock {
namespace {

using Json = nlohmann::json;

constexpr size_t kMaxClasses = 1000;

// One thing to show in one output, and the errors that name both.
struct Target {
  template <typename... Parts>
  absl::Status Invalid(const Parts&... parts) const {
    return absl::InvalidArgumentError(absl::StrCat(
        "output '", output.name, "' cannot show ", what, ": ", parts...));
  }

  absl::Status CheckType(std::string_view wanted) const {
    const std::string_view type = absl::StripPrefix(output.type, "system.");
    if (type.empty() || type == wanted) return absl::OkStatus();
    return Invalid("its type is ", type, "; declare it with 'type: ", wanted,
                   "'");
  }

  absl::Status CheckValue(const Json& value) const {
    const absl::Status status = internal::CheckRepresentable(value);
    return status.ok() ? status : Invalid("it ", status.message());
  }

  const OutputArtifact& output;
  std::string_view what;
};

absl::Status CheckClasses(const Target& target,
                          const std::vector<std::string>& classes) {
  PENSTOCK_RETURN_IF_ERROR(target.CheckType("ClassificationMetrics"));
  if (classes.empty() || classes.size() > kMaxClasses) {
    return target.Invalid("there are ", classes.size(), " classes, not 1 to ",
                          kMaxClasses);
  }
  std::set<std::string_view> seen;
  for (const std::string& name : classes) {
    if (!seen.insert(name).second) {
      return target.Invalid("two classes are named '", name, "'");
    }
  }
  return absl::OkStatus();
}

absl::Status CheckIndices(const Target& target, std::string_view name,
                          const std::vector<int>& indices, size_t classes) {
  for (size_t i = 0; i < indices.size(); ++i) {
    if (indices[i] < 0 || std::cmp_greater_equal(indices[i], classes)) {
      return target.Invalid(name, "[", i, "] is ", indices[i], ", not 0 to ",
                            classes - 1);
    }
  }
  return absl::OkStatus();
}

absl::Status Describe(const Target& target, const TableViewer& table,
                      Json& json) {
  // An empty table is refused, since Kubeflow's UI would report its content as
  // missing.
  if (table.header.empty() || table.rows.empty()) {
    return target.Invalid("a table needs a header and at least one row");
  }
  std::string csv;
  for (size_t i = 0; i < table.rows.size(); ++i) {
    if (table.rows[i].size() != table.header.size()) {
      return target.Invalid("rows[", i, "] has ", table.rows[i].size(),
                            " cells and the header has ", table.header.size());
    }
    for (const std::string& cell : table.rows[i]) {
      absl::StrAppend(&csv, "\"", absl::StrReplaceAll(cell, {{"\"", "\"\""}}),
                      "\",");
    }
    csv.back() = '\n';
  }
  json = {{"type", "table"},
          {"format", "csv"},
          {"header", table.header},
          {"storage", "inline"},
          {"source", std::move(csv)}};
  return absl::OkStatus();
}

// It gives TensorBoard's S3 client the address and the login of the object
// store that Kubeflow installs. components/tensorboard/tensorboard.yaml has the
// same.
constexpr char kStockStoreTemplate[] = R"({"spec": {"containers": [{"env": [
  {"name": "AWS_ACCESS_KEY_ID", "valueFrom": {"secretKeyRef":
    {"name": "mlpipeline-minio-artifact", "key": "accesskey"}}},
  {"name": "AWS_SECRET_ACCESS_KEY", "valueFrom": {"secretKeyRef":
    {"name": "mlpipeline-minio-artifact", "key": "secretkey"}}},
  {"name": "AWS_REGION", "value": "minio"},
  {"name": "S3_ENDPOINT", "value": "http://seaweedfs.kubeflow:9000"},
  {"name": "S3_USE_HTTPS", "value": "0"}]}]}})";

absl::Status Describe(const Target& target, const TensorBoardViewer& viewer,
                      Json& json) {
  // A cluster needs the artifact's URI here and not its path. In a local run
  // the two are the same, so the mistake shows only on a cluster.
  const std::string& uri = viewer.log_dir_uri;
  const bool is_local =
      target.output.uri.empty() || target.output.uri.starts_with('/');
  if (uri.empty() || (!is_local && !absl::StrContains(uri, "://"))) {
    return target.Invalid("TensorBoard needs the URI of its logs, not '", uri,
                          "'");
  }
  json = {{"type", "tensorboard"}, {"source", uri}};
  if (!viewer.image.empty()) json["image"] = viewer.image;
  // TensorBoard does not know minio://, but reads that store as S3.
  if (constexpr std::string_view kMinio = "minio://"; uri.starts_with(kMinio)) {
    json["source"] = "s3://" + uri.substr(kMinio.size());
    json["pod_template_spec"] = Json::parse(kStockStoreTemplate);
  }
  if (viewer.pod_template_spec.empty()) return absl::OkStatus();
  Json pod = Json::parse(viewer.pod_template_spec, nullptr,
                         /*allow_exceptions=*/false);
  if (!pod.is_object()) {
    return target.Invalid("pod_template_spec is not a JSON object");
  }
  json["pod_template_spec"] = std::move(pod);
  return absl::OkStatus();
}

absl::Status DescribeText(const Target& target, std::string_view type,
                          const std::string& text, Json& json) {
  if (text.empty()) return target.Invalid("a ", type, " viewer has no text");
  json = {{"type", type}, {"storage", "inline"}, {"source", text}};
  return absl::OkStatus();
}

absl::Status Describe(const Target& target, const HtmlViewer& viewer,
                      Json& json) {
  return DescribeText(target, "web-app", viewer.html, json);
}

absl::Status Describe(const Target& target, const MarkdownViewer& viewer,
                      Json& json) {
  return DescribeText(target, "markdown", viewer.markdown, json);
}

}  // namespace

absl::Status LogMetric(OutputArtifact& output, std::string_view name,
                       double value) {
  const std::string what = absl::StrCat("the metric '", name, "'");
  const Target target{output, what};
  PENSTOCK_RETURN_IF_ERROR(target.CheckType("Metrics"));
  PENSTOCK_RETURN_IF_ERROR(target.CheckValue(Json::array({name, value})));
  output.metadata.Set(name, value);
  return absl::OkStatus();
}

absl::Status LogConfusionMatrix(
    OutputArtifact& output, const std::vector<std::string>& classes,
    const std::vector<std::vector<int64_t>>& counts) {
  const Target target{output, "a confusion matrix"};
  PENSTOCK_RETURN_IF_ERROR(CheckClasses(target, classes));
  if (counts.size() != classes.size()) {
    return target.Invalid("there are ", counts.size(), " rows for ",
                          classes.size(), " classes");
  }
  Json matrix;
  for (size_t i = 0; i < classes.size(); ++i) {
    if (counts[i].size() != classes.size()) {
      return target.Invalid("counts[", i, "] has ", counts[i].size(),
                            " cells for ", classes.size(), " classes");
    }
    if (std::ranges::min(counts[i]) < 0) {
      return target.Invalid("counts[", i, "] has a negative count");
    }
    matrix["annotationSpecs"][i]["displayName"] = classes[i];
    matrix["rows"][i]["row"] = counts[i];
  }
  PENSTOCK_RETURN_IF_ERROR(target.CheckValue(matrix));
  output.metadata.SetJson("confusionMatrix", std::move(matrix));
  return absl::OkStatus();
}

absl::Status LogConfusionMatrix(OutputArtifact& output,
                                const std::vector<std::string>& classes,
                                const std::vector<int>& labels,
                                const std::vector<int>& predictions) {
  const Target target{output, "a confusion matrix"};
  PENSTOCK_RETURN_IF_ERROR(CheckClasses(target, classes));
  if (labels.size() != predictions.size()) {
    return target.Invalid("there are ", labels.size(), " labels and ",
                          predictions.size(), " predictions");
  }
  const size_t size = classes.size();
  PENSTOCK_RETURN_IF_ERROR(CheckIndices(target, "labels", labels, size));
  PENSTOCK_RETURN_IF_ERROR(
      CheckIndices(target, "predictions", predictions, size));
  std::vector counts(size, std::vector<int64_t>(size));
  for (size_t i = 0; i < labels.size(); ++i) {
    ++counts[labels[i]][predictions[i]];
  }
  return LogConfusionMatrix(output, classes, counts);
}

absl::Status LogRocCurve(OutputArtifact& output,
                         const std::vector<RocPoint>& points) {
  const Target target{output, "a ROC curve"};
  PENSTOCK_RETURN_IF_ERROR(target.CheckType("ClassificationMetrics"));
  if (points.empty()) return target.Invalid("there are no points");
  const auto is_rate = [](double rate) { return rate >= 0 && rate <= 1; };
  Json curve = Json::array();
  for (const auto& [false_rate, true_rate, threshold] : points) {
    if (!is_rate(false_rate) || !is_rate(true_rate)) {
      return target.Invalid("points[", curve.size(), "] has the rates ",
                            false_rate, " and ", true_rate,
                            ", and a rate is 0 to 1");
    }
    curve.push_back({{"confidenceThreshold", threshold},
                     {"recall", true_rate},
                     {"falsePositiveRate", false_rate}});
  }
  PENSTOCK_RETURN_IF_ERROR(target.CheckValue(curve));
  output.metadata.SetJson("confidenceMetrics", std::move(curve));
  return absl::OkStatus();
}

absl::Status LogRocCurve(OutputArtifact& output, const std::vector<int>& labels,
                         const std::vector<double>& scores) {
  const Target target{output, "a ROC curve"};
  if (labels.size() != scores.size()) {
    return target.Invalid("there are ", labels.size(), " labels and ",
                          scores.size(), " scores");
  }
  PENSTOCK_RETURN_IF_ERROR(CheckIndices(target, "labels", labels, 2));
  for (const int label : {0, 1}) {
    if (std::ranges::find(labels, label) == labels.end()) {
      return target.Invalid("no label is ", label);
    }
  }
  for (size_t i = 0; i < scores.size(); ++i) {
    if (!std::isfinite(scores[i])) {
      return target.Invalid("scores[", i, "] is ", scores[i]);
    }
  }
  return LogRocCurve(output, internal::ComputeRoc(labels, scores));
}

absl::Status WriteHtml(const OutputArtifact& output, std::string_view html) {
  const Target target{output, "HTML"};
  PENSTOCK_RETURN_IF_ERROR(target.CheckType("HTML"));
  return internal::ReplaceFile(output.path, html);
}

absl::Status WriteMarkdown(const OutputArtifact& output,
                           std::string_view markdown) {
  const Target target{output, "Markdown"};
  PENSTOCK_RETURN_IF_ERROR(target.CheckType("Markdown"));
  return internal::ReplaceFile(output.path, markdown);
}

absl::Status WriteViewers(const OutputArtifact& output,
                          const std::vector<Viewer>& viewers) {
  const Target target{output, "viewers"};
  PENSTOCK_RETURN_IF_ERROR(target.CheckType("Artifact"));
  if (!output.name.empty() && !internal::IsUiMetadataName(output.name)) {
    return target.Invalid("Kubeflow looks for them only in an output named '",
                          internal::kUiMetadataName, "'");
  }
  Json file = {{"outputs", Json::array()}};
  for (const Viewer& viewer : viewers) {
    Json& json = file["outputs"].emplace_back();
    PENSTOCK_RETURN_IF_ERROR(std::visit(
        [&](const auto& kind) { return Describe(target, kind, json); },
        viewer));
  }
  PENSTOCK_RETURN_IF_ERROR(target.CheckValue(file));
  return internal::ReplaceFile(output.path, file.dump());
}

}  // namespace penstock
