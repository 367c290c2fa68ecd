#include "penstock/tools/report/viewers.h"

#include <cstddef>
#include <exception>
#include <stdexcept>

#include "absl/strings/str_cat.h"
#include "penstock/runtime/component/contract/ui_metadata.h"
#include "penstock/tools/report/classification.h"
#include "penstock/tools/report/documents.h"

namespace penstock::report {
namespace {

using Json = nlohmann::json;

constexpr size_t kMaxMetadataRows = 50;
constexpr size_t kMaxNoteBytes = 400;
constexpr std::string_view kClassification = "system.ClassificationMetrics";
constexpr std::string_view kMatrixKey = "confusionMatrix";
constexpr std::string_view kRocKey = "confidenceMetrics";

View MatrixView(const Json& matrix) {
  std::vector<std::string> classes;
  for (const Json& spec : matrix.at("annotationSpecs")) {
    const Json& name = spec.at("displayName");
    classes.push_back(name.is_string() ? name.get<std::string>() : name.dump());
  }
  const Json& rows = matrix.at("rows");
  Confusion counts;
  for (size_t i = 0; i < classes.size(); ++i) {
    const Json& row = rows.at(i).at("row");
    if (rows.size() != classes.size() || row.size() != classes.size()) {
      throw std::runtime_error("the matrix does not match its classes");
    }
    for (size_t j = 0; j < classes.size(); ++j) {
      const auto count = row.at(j).get<double>();
      if (count != 0) counts[{i, j}] = count;
    }
  }
  return {"confusion matrix", ConfusionMatrix(classes, counts),
          classes.size() > 6};
}

View RocView(const Json& curve) {
  std::vector<ChartPoint> points;
  for (const Json& point : curve) {
    points.push_back({point.at("falsePositiveRate").get<double>(),
                      point.at("recall").get<double>()});
  }
  return {"ROC curve", RocCurve(points)};
}

}  // namespace

View Note(std::string_view text) {
  return {.content = Html("{}", Clip(text, kMaxNoteBytes)), .is_note = true};
}

std::vector<View> ViewArtifact(const Page& page, std::string_view name,
                               const runner::Artifact& artifact) {
  const auto& [uri, type, metadata] = artifact;
  std::vector<View> views;
  try {
    if (type == kClassification && metadata.contains(kMatrixKey)) {
      views.push_back(MatrixView(metadata.at(kMatrixKey)));
    }
    if (type == kClassification && metadata.contains(kRocKey)) {
      views.push_back(RocView(metadata.at(kRocKey)));
    }
    if (type == "system.HTML") views.push_back(HtmlFile(uri));
    if (type == "system.Markdown") views.push_back(MarkdownFile(uri));
    if (type == "system.Artifact" && internal::IsUiMetadataName(name)) {
      views = ViewersFile(page, uri);
    }
  } catch (const std::exception& error) {
    views.push_back(Note(absl::StrCat("Not shown: ", error.what())));
  }
  return views;
}

Html ViewMetadata(const runner::Artifact& artifact) {
  Html rows;
  size_t count = 0;
  for (const auto& [key, value] : artifact.metadata.items()) {
    if (++count > kMaxMetadataRows) {
      rows.Add("<tr><th>and {} more", artifact.metadata.size() - count + 1);
      break;
    }
    if (artifact.type != kClassification ||
        (key != kMatrixKey && key != kRocKey)) {
      rows.Add("<tr><th>{}<td>{}", key, Value(value));
    }
  }
  return rows.empty() ? rows : Html(R"(<table class="pairs">{}</table>)", rows);
}

}  // namespace penstock::report
