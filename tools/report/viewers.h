// What a report shows of the contents of an artifact.
//
// To add a viewer, write a function like ViewMetadata() in a file of its own
// and list it in viewers.cc.

#ifndef PENSTOCK_TOOLS_REPORT_VIEWERS_H_
#define PENSTOCK_TOOLS_REPORT_VIEWERS_H_

#include "penstock/runtime/runner/records.h"
#include "penstock/tools/report/html.h"

namespace penstock::report {

// From the first viewer that has something to show, or else empty.
Html ViewArtifact(const runner::Artifact& artifact);

}  // namespace penstock::report

#endif  // PENSTOCK_TOOLS_REPORT_VIEWERS_H_
