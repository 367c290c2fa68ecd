// The layer under the programs: all that they expect of a Linux system.

#ifndef PENSTOCK_TOOLS_IMAGE_BASE_H_
#define PENSTOCK_TOOLS_IMAGE_BASE_H_

#include <string>
#include <vector>

#include "penstock/tools/image/libraries.h"
#include "penstock/tools/image/tar.h"

namespace penstock::image {

// Returns the files that every image has, and `libraries`, which are names of
// files in `environment.libraries()`.
Tree BaseTree(const Environment& environment,
              const std::vector<std::string>& libraries);

}  // namespace penstock::image

#endif  // PENSTOCK_TOOLS_IMAGE_BASE_H_
