// `penstock events`: the scalars of a TensorBoard log folder.
//
// With --hparams, CSV has the columns run, hparams.NAME and metrics.TAG. A run
// without hyperparameters inside one with them adds to that row, as in
// "validation/loss". With --summary, MIN and MAX are of the finite values, and
// '!' marks a stretch with none. --follow waits for a folder that does not
// exist yet, looks four times a second, and takes damage as a warning.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_EVENTS_EVENTS_VERB_H_
#define PENSTOCK_TOOLS_CLI_VERBS_EVENTS_EVENTS_VERB_H_

#include "penstock/tools/cli/verb.h"

namespace penstock::cli {

Verb EventsVerb();

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_EVENTS_EVENTS_VERB_H_
