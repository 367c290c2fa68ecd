// The components of the connectors, with the scripts that a cluster runs.
// ir/connectors.h says what each does.

#ifndef PENSTOCK_COMPILER_PLAN_CONNECTOR_SCRIPTS_H_
#define PENSTOCK_COMPILER_PLAN_CONNECTOR_SCRIPTS_H_

#include <string>
#include <string_view>
#include <vector>

#include "penstock/compiler/ir/connectors.h"
#include "penstock/sdk/component.h"

namespace penstock::internal {

struct ConnectorForm {
  ir::Connector connector;
  // The type of its output, if it has one.
  Type type;
  // For kJoin and kAll, the number of its inputs.
  int parts = 0;
  // For kPassValue, whether its input may be absent.
  bool is_optional = false;
  // For kStandIn, the types of its outputs.
  std::vector<Type> outputs = {};
  // For kFlatten, whether the items describe artifacts. A cluster's cache may
  // give two iterations the same one, so each item is marked with its list.
  bool has_descriptions = false;
};

// `image` needs sh, cp, mkdir and awk.
Component MakeConnector(const ConnectorForm& form, const std::string& image);

// Returns the value that stands for a parameter of `type` which a failed or
// skipped task did not give.
Json PlaceholderFor(const Type& type);

// Returns functions in awk that cut JSON into its parts. Of those,
// field(text, name) gives the text of an object's field, or else "".
std::string_view AwkJsonFunctions();

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_PLAN_CONNECTOR_SCRIPTS_H_
