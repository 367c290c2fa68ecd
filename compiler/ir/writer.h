// Writes IR. Equal documents give the same bytes, with keys in sorted order.
//
// The document should have passed Verify(). Otherwise it may hold what the
// format cannot: NaN and infinities become strings, and bytes that are not
// UTF-8 become U+FFFD.

#ifndef PENSTOCK_COMPILER_IR_WRITER_H_
#define PENSTOCK_COMPILER_IR_WRITER_H_

#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/compiler/ir/document.h"

namespace penstock::ir {

// Platform settings, if any, are a second YAML document.
std::string ToYaml(const Document& document);

// Fails if there are platform settings, for which a JSON file has no place.
absl::StatusOr<std::string> ToJson(const Document& document);

// Replaces the file, in the form that its name gives: .yaml, .yml or .json.
absl::Status WriteDocument(const Document& document, const std::string& path);

}  // namespace penstock::ir

#endif  // PENSTOCK_COMPILER_IR_WRITER_H_
