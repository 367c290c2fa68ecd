// The versions of Kubeflow Pipelines, and the first that has each feature.
//
//   Compile(pipeline, diagnostics, {.kfp = KfpVersion{2, 18}});

#ifndef PENSTOCK_COMPILER_IR_KFP_VERSION_H_
#define PENSTOCK_COMPILER_IR_KFP_VERSION_H_

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace penstock {

// A release of the backend. Its patch releases count as the same version.
struct KfpVersion {
  int major;
  int minor;

  // Reads "2.18", "2.18.2" or "v2.18.0-rc.1". Returns nothing for other text,
  // and for a version before 2.0, which runs no IR.
  static std::optional<KfpVersion> Parse(std::string_view text);
  // Returns text such as "2.18".
  std::string ToString() const;

  auto operator<=>(const KfpVersion&) const = default;
};

// The version that IR is written for if the user names none.
inline constexpr KfpVersion kDefaultKfpVersion = {2, 17};

// What IR can ask for that some versions lack.
enum class KfpFeature {
  kRunTimeResources,
  kOneOf,
  kRetries,
  kJobNames,
  kFanIn,
  kFinalStatus,
  kWorkspace,
  kLiterals,
  kIfPresent,
  kCacheKey,
  kInitContainers,
  kRetryPolicy,
  kResourceClaims,
};

KfpVersion FirstVersionWith(KfpFeature feature);

// Whether `version` has the feature. No version means kDefaultKfpVersion.
bool Supports(std::optional<KfpVersion> version, KfpFeature feature);

// Names the feature for a message, as in "a resource claim".
std::string_view Describe(KfpFeature feature);

}  // namespace penstock

#endif  // PENSTOCK_COMPILER_IR_KFP_VERSION_H_
