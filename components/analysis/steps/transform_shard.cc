#include <cstddef>
#include <cstdint>
#include <iostream>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "penstock/components/analysis/steps/applying.h"
#include "penstock/components/analysis/steps/files.h"
#include "penstock/components/analysis/steps/shard.h"
#include "penstock/components/analysis/transform_shard.body.h"
#include "penstock/runtime/analysis/fitted_transform.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/sdk/base/status.h"

namespace penstock::internal {

absl::Status RunTransformShard(const TransformShardArgs& in,
                               TransformShardResults& out) {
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
                            analysis::internal::OpenShard(in.shard));
  for (size_t i = 0; i < files.size(); ++i) {
    const std::string output =
        absl::StrCat(out.data.path, "/part-", absl::Dec(i, absl::kZeroPad5),
                     ".", format_name);
    PENSTOCK_ASSIGN_OR_RETURN(
        const int64_t rows,
        TransformFile(selected, files[i], output,
                      analysis::internal::TransformOptionsOf(in, format)));
    std::cerr << files[i].name() << ": " << rows << " rows\n";
  }
  out.data.metadata.Set("format", format_name);
  return analysis::internal::CheckAsListed(in.shard);
}

}  // namespace penstock::internal
