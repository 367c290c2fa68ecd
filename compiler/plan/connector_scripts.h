// The components of the connectors, with the scripts that a cluster runs.
// ir/connectors.h says what each does.

#ifndef PENSTOCK_COMPILER_PLAN_CONNECTOR_SCRIPTS_H_
#define PENSTOCK_COMPILER_PLAN_CONNECTOR_SCRIPTS_H_

#include <string>

#include "penstock/compiler/ir/connectors.h"
#include "penstock/sdk/component.h"

namespace penstock::internal {

struct ConnectorForm {
  ir::Connector connector;
  // The type of its output, if it has one.
  Type type;
  // For kJoin, the number of its inputs.
  int parts = 0;
  // For kPassValue, whether its input may be absent.
  bool is_optional = false;
};

// `image` needs sh, cp, mkdir and awk.
Component MakeConnector(const ConnectorForm& form, const std::string& image);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_PLAN_CONNECTOR_SCRIPTS_H_
