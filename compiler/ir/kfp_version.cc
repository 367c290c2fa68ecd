#include "penstock/compiler/ir/kfp_version.h"

#include <iterator>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace penstock {
namespace {

struct FeatureFacts {
  KfpVersion first;
  std::string_view description;
};

// The facts are in the order of KfpFeature.
constexpr FeatureFacts kFeatures[] = {
    {{2, 4}, "a resource that is given as text or at run time"},
    {{2, 4}, "merging the results of branches"},
    {{2, 5}, "a retry"},
    {{2, 5}, "the name or id of the run"},
    {{2, 14}, "collecting from a loop"},
    {{2, 14}, "a final status"},
    {{2, 15}, "a workspace"},
    {{2, 16}, "a list of allowed values"},
    {{2, 17}, "an argument that depends on whether an input is given"},
    {{2, 18}, "a custom cache key"},
    {{2, 18}, "an init container"},
    {{2, 18}, "a retry's policy"},
    {{2, 18}, "a resource claim"},
};
static_assert(std::size(kFeatures) ==
              static_cast<int>(KfpFeature::kResourceClaims) + 1);

}  // namespace

std::optional<KfpVersion> KfpVersion::Parse(std::string_view text) {
  text = absl::StripPrefix(text, "v");
  std::vector<int> numbers;
  for (const std::string_view part :
       absl::StrSplit(text.substr(0, text.find_first_of("-+")), '.')) {
    if (part.find_first_not_of("0123456789") != std::string_view::npos ||
        !absl::SimpleAtoi(part, &numbers.emplace_back())) {
      return std::nullopt;
    }
  }
  if (numbers.size() < 2 || numbers.size() > 3 || numbers[0] < 2) {
    return std::nullopt;
  }
  return KfpVersion{numbers[0], numbers[1]};
}

std::string KfpVersion::ToString() const {
  return absl::StrCat(major, ".", minor);
}

KfpVersion FirstVersionWith(KfpFeature feature) {
  return kFeatures[static_cast<int>(feature)].first;
}

bool Supports(std::optional<KfpVersion> version, KfpFeature feature) {
  return version.value_or(kDefaultKfpVersion) >= FirstVersionWith(feature);
}

std::string_view Describe(KfpFeature feature) {
  return kFeatures[static_cast<int>(feature)].description;
}

}  // namespace penstock
