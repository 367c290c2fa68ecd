// Finds the shared libraries that a program loads when it starts.

#ifndef PENSTOCK_TOOLS_IMAGE_LIBRARIES_H_
#define PENSTOCK_TOOLS_IMAGE_LIBRARIES_H_

#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/tools/image/environment.h"

namespace penstock::image {

// The names of those in `environment.libraries()`, as the image's own loader
// finds them. Fails on one that is not there, in glibc, or among the files of
// `shipped`.
absl::StatusOr<std::set<std::string>> LibrariesOf(
    const std::string& program, const Environment& environment,
    const std::vector<std::string>& shipped);

// Returns the files that `program` loads on this machine, glibc's among them,
// by the names that it asks for. Fails on a library that is asked for by its
// path, since an image would not have it there.
absl::StatusOr<std::map<std::string, std::string>> LibrariesOnThisMachine(
    const std::string& program);

}  // namespace penstock::image

#endif  // PENSTOCK_TOOLS_IMAGE_LIBRARIES_H_
