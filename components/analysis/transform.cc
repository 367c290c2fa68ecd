#include <cstdint>
#include <filesystem>
#include <iostream>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "penstock/components/analysis/steps/applying.h"
#include "penstock/components/analysis/steps/files.h"
#include "penstock/components/analysis/transform.body.h"
#include "penstock/runtime/analysis/dataset.h"
#include "penstock/runtime/analysis/fitted_transform.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/sdk/base/status.h"

namespace penstock {
namespace {

namespace fs = std::filesystem;

}  // namespace

absl::Status RunTransformData(const TransformDataArgs& in,
                              TransformDataResults& out) {
  const std::string format_name = absl::AsciiStrToLower(in.output_format);
  PENSTOCK_ASSIGN_OR_RETURN(const auto format,
                            analysis::internal::OutputFormatNamed(format_name));
  PENSTOCK_ASSIGN_OR_RETURN(auto fitted,
                            analysis::FittedTransform::Load(in.fitted.path));
  PENSTOCK_ASSIGN_OR_RETURN(
      fitted, analysis::internal::TreatRowsAs(fitted, in.treat_as));
  PENSTOCK_ASSIGN_OR_RETURN(const auto selected,
                            fitted.Select(analysis::internal::SelectionOf(in)));
  PENSTOCK_ASSIGN_OR_RETURN(const auto files,
                            analysis::internal::DatasetsOf(
                                in.data, analysis::internal::Reading::Of(in)));
  int64_t total = 0;
  for (const analysis::Dataset& file : files) {
    fs::path output = out.data.path;
    if (fs::is_directory(in.data.path)) {
      // The old ending stays, or a.csv and a.parquet would get one name.
      output /= fs::path(file.name()).lexically_relative(in.data.path);
      output += "." + format_name;
      fs::create_directories(output.parent_path());
    }
    PENSTOCK_ASSIGN_OR_RETURN(
        const int64_t rows,
        TransformFile(selected, file, output,
                      analysis::internal::TransformOptionsOf(in, format)));
    std::cerr << file.name() << ": " << rows << " rows\n";
    total += rows;
  }
  out.data.metadata.Set("format", format_name);
  out.rows = total;
  return absl::OkStatus();
}

}  // namespace penstock
