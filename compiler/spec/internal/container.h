// The `container` of a v1 spec.

#ifndef PENSTOCK_COMPILER_SPEC_INTERNAL_CONTAINER_H_
#define PENSTOCK_COMPILER_SPEC_INTERNAL_CONTAINER_H_

#include "penstock/compiler/spec/internal/spec_reader.h"
#include "penstock/sdk/component.h"
#include "penstock/sdk/graph/implementation.h"

namespace penstock::internal {

// Reads the container, and settles the type and delivery of each port of
// `component` by what the command does with it.
Container ReadContainer(const SpecReader& reader, const YamlNode& node,
                        Component& component);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_SPEC_INTERNAL_CONTAINER_H_
