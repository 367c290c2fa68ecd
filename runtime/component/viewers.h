// What a step shows in Kubeflow's UI and in the report of a local run.
//
//   absl::Status RunTest(const TestArgs& in, TestResults& out) {
//     absl::Status status = penstock::LogMetric(out.metrics, "loss", 0.25);
//     status.Update(penstock::LogRocCurve(out.roc, labels, scores));
//     return status;
//   }
//
// The UI chooses a viewer by the output's type, so each function fails on an
// output of another type. One whose type is empty, as in a unit test, passes.
// A call that fails changes nothing, and its message names the output.
// A second call replaces the first: an output holds one value of each metric,
// one matrix, one curve and one file.

#ifndef PENSTOCK_RUNTIME_COMPONENT_VIEWERS_H_
#define PENSTOCK_RUNTIME_COMPONENT_VIEWERS_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "penstock/runtime/component/ports.h"

namespace penstock {

// Records a number in a Metrics output. `value` must be finite.
absl::Status LogMetric(OutputArtifact& output, std::string_view name,
                       double value);

// For a ClassificationMetrics output, which holds one matrix and one curve.
// `counts[i][j]` examples of class i were predicted as class j. There are 1 to
// 1,000 classes, with distinct names.
absl::Status LogConfusionMatrix(
    OutputArtifact& output, const std::vector<std::string>& classes,
    const std::vector<std::vector<int64_t>>& counts);

// Builds the matrix from one label and one prediction for each example. Both
// are indices of `classes`.
absl::Status LogConfusionMatrix(OutputArtifact& output,
                                const std::vector<std::string>& classes,
                                const std::vector<int>& labels,
                                const std::vector<int>& predictions);

struct RocPoint {
  double false_positive_rate = 0;
  double true_positive_rate = 0;
  // Scores from this one upwards count as positive. It must be finite.
  double threshold = 0;
};

// Records the points, as they are, in a ClassificationMetrics output.
absl::Status LogRocCurve(OutputArtifact& output,
                         const std::vector<RocPoint>& points);

// Computes the curve. Labels are 1 for positive and 0 for negative, and both
// must occur. The points are those of scikit-learn's roc_curve, but with a
// finite first threshold. More than 500 are thinned, which moves the area under
// the curve by at most 0.002.
absl::Status LogRocCurve(OutputArtifact& output, const std::vector<int>& labels,
                         const std::vector<double>& scores);

// These write the content of an HTML output and of a Markdown output.
absl::Status WriteHtml(const OutputArtifact& output, std::string_view html);
absl::Status WriteMarkdown(const OutputArtifact& output,
                           std::string_view markdown);

struct TableViewer {
  std::vector<std::string> header;
  // There must be at least one row, and each is as long as the header.
  std::vector<std::vector<std::string>> rows;
};

// A button that starts TensorBoard.
struct TensorBoardViewer {
  // The `uri`, not the `path`, of an artifact that holds event files.
  std::string log_dir_uri;
  // The viewer's container image. If empty, the UI chooses.
  std::string image = {};
  // If not empty, a JSON object that gives the pod credentials or volumes.
  // For a minio:// URI, the default gives it the login of the stock store.
  // TensorBoard gets such a URI as s3://, and the default names the address
  // seaweedfs.kubeflow:9000 and the secret mlpipeline-minio-artifact. For a
  // store elsewhere, set S3_ENDPOINT, AWS_ACCESS_KEY_ID and
  // AWS_SECRET_ACCESS_KEY in a template.
  std::string pod_template_spec = {};
};

struct HtmlViewer {
  std::string html;
};

struct MarkdownViewer {
  std::string markdown;
};

using Viewer =
    std::variant<TableViewer, TensorBoardViewer, HtmlViewer, MarkdownViewer>;

// For the output of type Artifact that is named "mlpipeline-ui-metadata", in
// any case and with any separators. Replaces what an earlier call wrote.
absl::Status WriteViewers(const OutputArtifact& output,
                          const std::vector<Viewer>& viewers);

}  // namespace penstock

#endif  // PENSTOCK_RUNTIME_COMPONENT_VIEWERS_H_
