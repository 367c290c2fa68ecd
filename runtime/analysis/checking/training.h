// What a fitted transform knows of the inputs of its training data.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_CHECKING_TRAINING_H_
#define PENSTOCK_RUNTIME_ANALYSIS_CHECKING_TRAINING_H_

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/fitted_transform.h"
#include "penstock/runtime/analysis/profiling/profile.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

// Its texts point into the transform.
struct TrainedInput {
  Field field;
  std::optional<InputProfile> profile;
  // Whether the outputs do without it, as they may without a label.
  bool fit_only = false;
  // For a categorical input, the tokens and keys of the tables that it is
  // looked up in.
  absl::flat_hash_set<std::string_view> vocabulary;
  // The text of each of the profile's tokens, if the vocabulary has it.
  std::vector<std::optional<std::string_view>> token_texts;
};

// Lists the inputs that the transform reads, and then those that only its fit
// read.
absl::StatusOr<std::vector<TrainedInput>> TrainedInputs(
    const FittedTransform& fitted);

// Says why a transform has no profile of any input.
std::string_view WhyNoProfile(const FittedTransform& fitted);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_CHECKING_TRAINING_H_
