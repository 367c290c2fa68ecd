// Renders the Markdown that steps write, for a report.

#ifndef PENSTOCK_TOOLS_REPORT_MARKDOWN_H_
#define PENSTOCK_TOOLS_REPORT_MARKDOWN_H_

#include <string_view>

#include "penstock/sdk/base/html.h"

namespace penstock::report {

// Renders CommonMark, with GitHub's tables. Raw HTML, links and images are
// shown as text, so the result loads nothing and leads nowhere. A document that
// is too intricate to parse quickly is shown whole as text.
Html Markdown(std::string_view text);

}  // namespace penstock::report

#endif  // PENSTOCK_TOOLS_REPORT_MARKDOWN_H_
