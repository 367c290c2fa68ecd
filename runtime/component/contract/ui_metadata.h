// How Kubeflow's UI finds the output that lists viewers.

#ifndef PENSTOCK_RUNTIME_COMPONENT_CONTRACT_UI_METADATA_H_
#define PENSTOCK_RUNTIME_COMPONENT_CONTRACT_UI_METADATA_H_

#include <algorithm>
#include <string_view>

#include "absl/strings/ascii.h"

namespace penstock::internal {

inline constexpr std::string_view kUiMetadataName = "mlpipeline-ui-metadata";

inline bool IsUiMetadataName(std::string_view name) {
  return std::ranges::equal(name, kUiMetadataName, {}, [](char c) {
    return absl::ascii_isalnum(c) ? absl::ascii_tolower(c) : '-';
  });
}

}  // namespace penstock::internal

#endif  // PENSTOCK_RUNTIME_COMPONENT_CONTRACT_UI_METADATA_H_
