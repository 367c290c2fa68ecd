// Finds what IR asks for that a version of Kubeflow Pipelines lacks.

#ifndef PENSTOCK_COMPILER_IR_VERIFY_FEATURES_H_
#define PENSTOCK_COMPILER_IR_VERIFY_FEATURES_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/compiler/ir/document.h"
#include "penstock/compiler/ir/kfp_version.h"
#include "penstock/compiler/ir/source_map.h"

namespace penstock::ir {

// One place where a document uses a feature. It must not outlive the document.
struct FeatureUse {
  KfpFeature feature;
  // The keys of the tasks that lead from the root to the use. It is empty for a
  // use by the pipeline as a whole.
  std::vector<std::string_view> tasks;
  // The path of the field, as a SourceMap takes it.
  std::vector<std::string_view> path;
};

// Returns the uses of features that `version` lacks. No version means
// kDefaultKfpVersion. A component that several tasks share is looked at for the
// first only. `document` must have passed Verify().
std::vector<FeatureUse> FindMissingFeatures(const Document& document,
                                            std::optional<KfpVersion> version);

// Returns the diagnostic for a use of `feature`: an error if the user chose a
// version, and else a note.
Diagnostic MissingFeature(KfpFeature feature, std::optional<KfpVersion> version,
                          Location location);

// Adds that diagnostic for each missing feature of a file's document.
void CheckVersion(const Document& document, std::optional<KfpVersion> version,
                  const SourceMap& source_map, Diagnostics& diagnostics);

}  // namespace penstock::ir

#endif  // PENSTOCK_COMPILER_IR_VERIFY_FEATURES_H_
