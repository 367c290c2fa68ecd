// Finds the shared libraries that a program loads when it starts.

#ifndef PENSTOCK_TOOLS_IMAGE_LIBRARIES_H_
#define PENSTOCK_TOOLS_IMAGE_LIBRARIES_H_

#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace penstock::image {

// The parts of the conda environment that go into images.
struct Environment {
  std::string prefix;

  std::string libraries() const { return prefix + "/lib"; }
  // The glibc that programs are linked against.
  std::string sysroot() const {
    return prefix + "/x86_64-conda-linux-gnu/sysroot";
  }
};

// The names of those in `environment.libraries()`, as the image's own loader
// finds them. Fails on one that is not there, in glibc, or among the files of
// `shipped`.
absl::StatusOr<std::set<std::string>> LibrariesOf(
    const std::string& program, const Environment& environment,
    const std::vector<std::string>& shipped);

}  // namespace penstock::image

#endif  // PENSTOCK_TOOLS_IMAGE_LIBRARIES_H_
