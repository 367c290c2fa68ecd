// Compiled IR as a component.

#ifndef PENSTOCK_COMPILER_SPEC_INTERNAL_FROM_IR_H_
#define PENSTOCK_COMPILER_SPEC_INTERNAL_FROM_IR_H_

#include <vector>

#include "penstock/compiler/spec/internal/spec_reader.h"
#include "penstock/sdk/component.h"
#include "penstock/sdk/graph/implementation.h"

namespace penstock::internal {

// Verifies the IR, and fills the name and the ports of `component`. IR that
// only wraps one container, as Python writes a component, gives that container.
Implementation ReadIr(const SpecReader& reader,
                      const std::vector<YamlNode>& documents,
                      Component& component);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_SPEC_INTERNAL_FROM_IR_H_
