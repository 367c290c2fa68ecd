#include "penstock/tools/report/load.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "google/protobuf/util/json_util.h"
#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/compiler/ir/reader.h"
#include "penstock/compiler/ir/verify/verifier.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/task_files.h"

namespace penstock::report {
namespace {

absl::Status AddIr(RunData& data) {
  PENSTOCK_ASSIGN_OR_RETURN(const std::string text,
                            internal::ReadRegularFile(data.run.ir_file));
  Diagnostics diagnostics;
  const std::optional<ir::Document> document =
      ir::ParseDocument(text, data.run.ir_file, diagnostics);
  if (document) ir::Verify(*document, diagnostics);
  if (diagnostics.has_errors()) {
    return absl::DataLossError(diagnostics.ToString(Severity::kError));
  }
  data.drawing = graph::Draw(*document);
  for (const auto& [name, input] :
       document->spec.root().input_definitions().parameters()) {
    if (!input.has_default_value() ||
        std::ranges::count(data.parameters, name, &Parameter::name) > 0) {
      continue;
    }
    std::string value = input.default_value().string_value();
    if (!input.default_value().has_string_value()) {
      PENSTOCK_RETURN_IF_ERROR(google::protobuf::util::MessageToJsonString(
          input.default_value(), &value));
    }
    data.parameters.push_back({name, std::move(value), true});
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<RunData> LoadRun(runner::Store& store,
                                const runner::RunInfo& run) {
  RunData data{.run = run};
  PENSTOCK_RETURN_IF_ERROR(store.ForEachTask(
      run.id,
      [&](const runner::TaskRecord& task) { data.tasks.push_back(task); }));
  for (const auto& [name, value] : run.params) {
    data.parameters.push_back({name, value});
  }
  data.ir_error = AddIr(data).message();
  std::ranges::sort(data.parameters, {}, &Parameter::name);
  return data;
}

}  // namespace penstock::report
