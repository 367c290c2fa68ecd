// `penstock transform`: applies a fitted transform to a file.

#ifndef PENSTOCK_TOOLS_TRANSFORM_TRANSFORM_VERB_H_
#define PENSTOCK_TOOLS_TRANSFORM_TRANSFORM_VERB_H_

#include "penstock/tools/cli/verb.h"

namespace penstock::cli {

Verb TransformVerb();

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_TRANSFORM_TRANSFORM_VERB_H_
