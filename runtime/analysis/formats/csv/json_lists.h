// Lists as JSON text, which is how a CSV file holds them.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CSV_JSON_LISTS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CSV_JSON_LISTS_H_

#include <optional>
#include <string>
#include <string_view>

#include "penstock/runtime/analysis/formats/conversion.h"
#include "penstock/runtime/analysis/graph/cells.h"

namespace penstock::analysis::internal {

// Makes `out.cells` a list of text for each text of `in`, such as `[1, "a",
// null]`. An item that is no string becomes the text that it was written as.
std::optional<Misfit> SplitJsonLists(const Cells& in, Buffer& out);

// Returns `text`, which must be valid UTF-8, as a JSON string in quotes.
std::string JsonString(std::string_view text);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CSV_JSON_LISTS_H_
