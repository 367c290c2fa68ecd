// What a report shows of the contents of an artifact. It follows the rules by
// which the UI of Kubeflow chooses a viewer.

#ifndef PENSTOCK_TOOLS_REPORT_VIEWERS_H_
#define PENSTOCK_TOOLS_REPORT_VIEWERS_H_

#include <string>
#include <string_view>
#include <vector>

#include "penstock/runtime/runner/records.h"
#include "penstock/sdk/base/html.h"
#include "penstock/tools/report/page.h"

namespace penstock::report {

struct View {
  std::string title;
  Html content;
  bool is_wide = false;
  // Whether the view is only a line of text, which needs no card around it.
  bool is_note = false;
};

View Note(std::string_view text);

// What the artifact of the output `name` has to show. It bounds what it reads
// and writes, and what cannot be shown becomes a note.
std::vector<View> ViewArtifact(const Page& page, std::string_view name,
                               const runner::Artifact& artifact);

// The metadata that ViewArtifact() does not draw, as a table.
Html ViewMetadata(const runner::Artifact& artifact);

}  // namespace penstock::report

#endif  // PENSTOCK_TOOLS_REPORT_VIEWERS_H_
