// The names of the images that Penstock builds.

#ifndef PENSTOCK_TOOLS_IMAGE_NAMES_H_
#define PENSTOCK_TOOLS_IMAGE_NAMES_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace penstock::image {

// Fails unless `repository` is a registry's host and a path, with no tag.
absl::Status CheckRepository(const std::string& repository);

// Returns the tag of the image with this digest: its first 12 digits.
std::string TagFor(std::string_view digest);

}  // namespace penstock::image

#endif  // PENSTOCK_TOOLS_IMAGE_NAMES_H_
