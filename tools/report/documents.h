// The files that steps write to be seen: HTML, Markdown and lists of viewers.
// Each function throws a std::exception that says why it cannot show one.

#ifndef PENSTOCK_TOOLS_REPORT_DOCUMENTS_H_
#define PENSTOCK_TOOLS_REPORT_DOCUMENTS_H_

#include <string>
#include <vector>

#include "penstock/sdk/base/html.h"
#include "penstock/tools/report/page.h"
#include "penstock/tools/report/viewers.h"

namespace penstock::report {

View HtmlFile(const std::string& path);
View MarkdownFile(const std::string& path);

// Returns the viewers of an mlpipeline-ui-metadata file. A faulty viewer
// becomes a note.
// The list may also have confusion_matrix and roc viewers. A viewer is shown if
// its source is inline or an artifact of the run.
std::vector<View> ViewersFile(const Page& page, const std::string& path);

}  // namespace penstock::report

#endif  // PENSTOCK_TOOLS_REPORT_DOCUMENTS_H_
