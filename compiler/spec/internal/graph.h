// The `graph` of a v1 spec.

#ifndef PENSTOCK_COMPILER_SPEC_INTERNAL_GRAPH_H_
#define PENSTOCK_COMPILER_SPEC_INTERNAL_GRAPH_H_

#include <functional>
#include <memory>

#include "penstock/compiler/spec/internal/spec_reader.h"
#include "penstock/sdk/component.h"
#include "penstock/sdk/graph/implementation.h"

namespace penstock::internal {

// Gives the component of a task's `componentRef`, or reports why not.
using ChildLoader = std::function<std::shared_ptr<const Component>(
    const YamlNode& reference, const std::string& task)>;

// Reads the tasks of a graph. The ports of `component` must be settled already.
Implementation ReadGraph(const SpecReader& reader, const YamlNode& node,
                         const Component& component,
                         const ChildLoader& load_child);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_SPEC_INTERNAL_GRAPH_H_
