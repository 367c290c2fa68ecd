// The registries' part in `submit`.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_IMAGES_H_
#define PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_IMAGES_H_

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "penstock/tools/cli/verbs/cluster/ship_flags.h"

namespace penstock::ir {
struct Document;
}  // namespace penstock::ir

namespace penstock::cli {

// Pushes the image in `flags.image_archive` to each repository where `document`
// names it by digest, and that lacks it. A registry that refuses is an error.
// One that does not answer gets a warning, since the cluster may still reach
// it and find the image there.
absl::Status PushImage(const ir::Document& document, const ShipFlags& flags,
                       absl::Duration timeout);

// Adds to each image's tag the digest that it has now. A cluster's cache knows
// an image by its text, and so would outlast a change behind a tag. A tag stays
// as it is if its registry does not tell at once.
void PinImages(ir::Document& document, const ShipFlags& flags);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_IMAGES_H_
