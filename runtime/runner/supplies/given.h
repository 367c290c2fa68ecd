// Reads what the user gave for secrets, config maps, claims and variables.

#ifndef PENSTOCK_RUNTIME_RUNNER_SUPPLIES_GIVEN_H_
#define PENSTOCK_RUNTIME_RUNNER_SUPPLIES_GIVEN_H_

#include <map>
#include <set>
#include <string>
#include <utility>

#include "penstock/runtime/runner/supply_options.h"
#include "penstock/runtime/runner/workflow/needs.h"
#include "penstock/runtime/runner/workflow/values.h"

namespace penstock::runner::internal {

// A secret, a config map or a claim.
struct ObjectName {
  auto operator<=>(const ObjectName&) const = default;

  // Such as "config map 'tuning'".
  std::string Describe() const;
  // The flag of `run` for its kind, such as "--config-map".
  std::string Flag() const;

  Need::Kind kind = Need::Kind::kSecret;
  std::string name;
};

// Values by their keys, or by the names of their variables.
using GivenValues = std::map<std::string, std::string>;

struct Given {
  // The secrets and the config maps.
  std::map<ObjectName, GivenValues> objects;
  // The claims' folders, with no link in their paths.
  std::map<std::string, std::string> claims;
  GivenValues container_variables;
  // The variables of this process from which any of the above was taken.
  std::set<std::string> source_variables;
};

// Reads each file once. No mistake repeats a value, nor what follows the '=' of
// a secret or a config map, since a user may have put the value there.
Given ReadGiven(const SupplyOptions& options, Mistakes& mistakes);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_SUPPLIES_GIVEN_H_
