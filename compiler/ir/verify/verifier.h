// Checks the meaning of IR, whichever compiler wrote it.
//
// Types follow the backend. A STRING input takes anything, integers and doubles
// are interchangeable, and a loop's items and selected fields match any type. A
// task may pass inputs that its component does not declare. Artifact types that
// differ get only a warning.

#ifndef PENSTOCK_COMPILER_IR_VERIFY_VERIFIER_H_
#define PENSTOCK_COMPILER_IR_VERIFY_VERIFIER_H_

#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/compiler/ir/document.h"
#include "penstock/compiler/ir/source_map.h"

namespace penstock::ir {

// Adds an error for each bad reference, missing input, mismatch of types and
// cycle, and a warning for what is suspect but would run. Diagnostics have a
// place if there is a `source_map`. Takes time in proportion to the document.
void Verify(const Document& document, Diagnostics& diagnostics,
            const SourceMap* source_map = nullptr);

}  // namespace penstock::ir

#endif  // PENSTOCK_COMPILER_IR_VERIFY_VERIFIER_H_
