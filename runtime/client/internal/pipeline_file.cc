#include "penstock/runtime/client/internal/pipeline_file.h"

#include <cstddef>
#include <optional>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "google/protobuf/util/json_util.h"
#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/compiler/ir/document.h"
#include "penstock/compiler/ir/reader.h"
#include "penstock/compiler/ir/writer.h"
#include "penstock/sdk/base/status.h"

namespace penstock::client::internal {

absl::StatusOr<PipelineFile> ReadPipelineFile(std::string_view text) {
  constexpr std::size_t kMaxBytes = std::size_t{32} << 20;
  if (text.size() > kMaxBytes) {
    return absl::InvalidArgumentError(
        "the IR is longer than the server's limit of 32 MiB");
  }
  Diagnostics diagnostics;
  std::optional<ir::Document> document =
      ir::ParseDocument(text, "IR", diagnostics);
  if (!document) {
    return absl::InvalidArgumentError(absl::StripTrailingAsciiWhitespace(
        diagnostics.ToString(Severity::kError)));
  }
  PipelineFile file = {.name = document->spec.pipeline_info().name(),
                       .default_root = document->spec.default_pipeline_root(),
                       .yaml = ir::ToYaml(*document)};
  std::string platform;
  if (!document->platform.platforms().empty()) {
    PENSTOCK_RETURN_IF_ERROR(google::protobuf::util::MessageToJsonString(
        document->platform, &platform));
    document->platform.Clear();
  }
  PENSTOCK_ASSIGN_OR_RETURN(file.json, ir::ToJson(*document));
  if (!platform.empty()) {
    file.json = absl::StrCat(R"({"pipeline_spec":)", file.json,
                             R"(,"platform_spec":)", platform, "}");
  }
  return file;
}

}  // namespace penstock::client::internal
