// Compares components by their content.

#ifndef PENSTOCK_SDK_GRAPH_EQUALITY_H_
#define PENSTOCK_SDK_GRAPH_EQUALITY_H_

#include "penstock/sdk/component.h"

namespace penstock::internal {

// Whether two components, and the children of their graphs, agree in all but
// the lines and columns at which their specs declare the ports. The constants 1
// and 1.0 differ here, since a command would get different text for them.
bool SameComponent(const Component& a, const Component& b);

}  // namespace penstock::internal

#endif  // PENSTOCK_SDK_GRAPH_EQUALITY_H_
