// The values that flow between tasks, and how text becomes one.

#ifndef PENSTOCK_RUNTIME_RUNNER_WORKFLOW_VALUES_H_
#define PENSTOCK_RUNTIME_RUNNER_WORKFLOW_VALUES_H_

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/runner/records.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {

using ::penstock::internal::Invalid;

using Json = nlohmann::json;

inline constexpr int kMaxValueDepth = 200;

// Numbered as in the IR.
enum class Type {
  kAny,
  kDouble,
  kInteger,
  kString,
  kBoolean,
  kList,
  kStruct,
  kFinalStatus,
  kTaskConfig,
};

// A parameter or a list of artifacts. Shared, so that passing one through a
// group costs the same whatever its size.
struct Payload {
  Json parameter;
  std::vector<Artifact> artifacts;
  // False in a dry run, for what only running could tell.
  bool known = true;
  // Whether a loop collected it, so that an outer loop splices it.
  bool collected = false;
};
using PayloadPtr = std::shared_ptr<const Payload>;

PayloadPtr Share(Payload value);
PayloadPtr Unknown();

// Values by name. What is absent has no entry.
using PayloadMap = std::map<std::string, PayloadPtr>;
struct Bindings {
  PayloadMap parameters;
  PayloadMap artifacts;
};

// Null if there is none.
PayloadPtr Find(const PayloadMap& values, const std::string& name);

// Independent mistakes, to be reported together as the lines of one status.
using Mistakes = std::vector<std::string>;
absl::Status ToStatus(const Mistakes& mistakes);

// Such as "an integer".
std::string_view Describe(Type type);

// The messages of the next four read on from the name of the value: "must be".

absl::StatusOr<Json> ParseJson(std::string_view text);

// Reads text as a cluster reads an output file.
absl::StatusOr<Json> ParseParameter(std::string_view text, Type type);

// A string takes any value, as its text. Nothing else is converted.
absl::StatusOr<Json> Conform(Json value, Type type);

// An empty list of `literals` allows everything.
absl::Status CheckLiterals(const Json& value,
                           const std::vector<Json>& literals);

// Whether `uri` has a scheme, other than file.
bool IsRemote(std::string_view uri);

std::string AbsolutePath(std::string_view path, const std::string& base);

// A remote URI as it is, and a local one as an absolute path.
std::string ResolveUri(std::string_view uri, const std::string& base);

// Fails if `uri`, from ResolveUri(), is local and there is nothing at it.
absl::Status CheckExists(const std::string& uri);

// A short name for a file, which has no separator and no leading dot.
std::string SafeFileName(std::string_view name);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_WORKFLOW_VALUES_H_
