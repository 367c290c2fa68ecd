// Names for the IR, made from names that users chose.

#ifndef PENSTOCK_COMPILER_PLAN_NAMES_H_
#define PENSTOCK_COMPILER_PLAN_NAMES_H_

#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"

namespace penstock::internal {

// Returns `name` in lower-case letters and digits, with one dash for each run
// of anything else.
std::string Dashed(std::string_view name);

// Is like Dashed, but the result starts with a letter, and is short enough for
// a cluster to add its suffixes.
std::string TaskNameFor(std::string_view name);

// The placeholder for the value of a task's input.
std::string ParameterPlaceholder(std::string_view input);

class UniqueNames {
 public:
  // Returns `name` the first time, then "name-2", "name-3" and so on.
  std::string Claim(const std::string& name);

 private:
  // The last suffix tried for each name that is taken.
  absl::flat_hash_map<std::string, int> suffixes_;
};

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_PLAN_NAMES_H_
