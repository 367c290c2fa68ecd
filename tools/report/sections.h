// The parts of a report. Each is empty if the run has nothing for it.

#ifndef PENSTOCK_TOOLS_REPORT_SECTIONS_H_
#define PENSTOCK_TOOLS_REPORT_SECTIONS_H_

#include "penstock/sdk/base/html.h"
#include "penstock/tools/report/page.h"

namespace penstock::report {

Html GraphSection(const Page& page);
Html ResultsSection(const Page& page);
Html TrialsSection(const Page& page);
Html TimelineSection(const Page& page);
Html MetricsSection(const Page& page);
Html ArtifactsSection(const Page& page);
Html TasksSection(const Page& page);

}  // namespace penstock::report

#endif  // PENSTOCK_TOOLS_REPORT_SECTIONS_H_
