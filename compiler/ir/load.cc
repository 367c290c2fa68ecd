#include "penstock/compiler/ir/load.h"

#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/compiler/ir/archive.h"
#include "penstock/compiler/ir/reader.h"
#include "penstock/compiler/ir/verify/verifier.h"
#include "penstock/sdk/base/status.h"

namespace penstock::ir {

absl::StatusOr<std::shared_ptr<const Document>> LoadDocument(
    const std::string& path) {
  PENSTOCK_ASSIGN_OR_RETURN(const std::string text, ReadMaybeArchived(path));
  Diagnostics diagnostics;
  SourceMap places;
  std::optional<Document> document =
      ParseDocument(text, path, diagnostics, &places);
  if (document) Verify(*document, diagnostics, &places);
  if (diagnostics.has_errors()) {
    return absl::InvalidArgumentError(
        absl::StripAsciiWhitespace(diagnostics.ToString(Severity::kError)));
  }
  return std::make_shared<const Document>(*std::move(document));
}

}  // namespace penstock::ir
