// The Markdown that steps commonly write, as HTML.

#ifndef PENSTOCK_TOOLS_REPORT_MARKDOWN_H_
#define PENSTOCK_TOOLS_REPORT_MARKDOWN_H_

#include <string_view>

#include "penstock/tools/report/html.h"

namespace penstock::report {

// Sets headings, paragraphs, flat lists, tables, code and starred emphasis. All
// else, such as tags, links and images, stays as the text that was written.
Html Markdown(std::string_view text);

}  // namespace penstock::report

#endif  // PENSTOCK_TOOLS_REPORT_MARKDOWN_H_
