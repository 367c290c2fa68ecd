// The files of a Dataset artifact, as datasets of the analysis library.

#ifndef PENSTOCK_COMPONENTS_ANALYSIS_STEPS_FILES_H_
#define PENSTOCK_COMPONENTS_ANALYSIS_STEPS_FILES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/dataset.h"
#include "penstock/runtime/analysis/fitted_transform.h"
#include "penstock/runtime/analysis/formats/listing.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/runtime/component/ports.h"

namespace penstock::analysis::internal {

// The inputs that say how to read, which the components' specs describe.
struct Reading {
  template <typename Args>
  static Reading Of(const Args& in) {
    return {in.format,   in.separator, in.decimal_mark,
            in.encoding, in.skip_rows, in.nulls,
            in.quote,    in.escape,    in.missing_as_null};
  }

  std::string format;
  std::string separator;
  std::string decimal_mark;
  std::string encoding = "UTF-8";
  std::optional<int64_t> skip_rows;
  std::optional<std::vector<std::string>> nulls;
  std::string quote;
  std::string escape;
  bool missing_as_null = false;
};

// Each is named by its path, and has the columns that its folders give.
absl::StatusOr<std::vector<Dataset>> DatasetsOf(
    const std::vector<ListedFile>& files, const Reading& reading);
// Those of FilesAt(artifact.path).
absl::StatusOr<std::vector<Dataset>> DatasetsOf(const InputArtifact& artifact,
                                                Reading reading);

// `name` is in small letters.
absl::StatusOr<FileFormat> OutputFormatNamed(const std::string& name);

// Tells the transform what the input `treat_as` says: "training", "new", or
// nothing if it is empty.
absl::StatusOr<FittedTransform> TreatRowsAs(const FittedTransform& fitted,
                                            const std::string& word);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_COMPONENTS_ANALYSIS_STEPS_FILES_H_
