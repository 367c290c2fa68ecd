// Puts programs on a base image without changing what the base's own programs
// load.
//
// Our libraries go into /penstock/lib, which only our programs search. They use
// the base's glibc if that is at least as new as the one they were linked
// against, and else a copy of ours in the same folder. Either way they run on
// the newer of the two, so they can also load every library of the base.

#ifndef PENSTOCK_TOOLS_IMAGE_BASE_H_
#define PENSTOCK_TOOLS_IMAGE_BASE_H_

#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/tools/image/environment.h"
#include "penstock/tools/image/layout.h"
#include "penstock/tools/image/tar.h"

namespace penstock::image {

inline constexpr char kOwnLibraries[] = "penstock/lib";

// What the layers of a base add up to, as far as it matters to ours.
struct Survey {
  bool has_recent_glibc = false;
  // The base's files and folders on the way to those that we might add.
  std::map<std::string, Ownership> entries;
};

// Reads every layer, which takes long for a large base.
absl::StatusOr<Survey> SurveyBase(const StoredImage& base,
                                  const Environment& environment);

// Returns the layer that SystemTree() would, for an image on this base. It
// replaces no file of the base.
Tree TreeOnBase(const Survey& base, const Environment& environment,
                const std::vector<std::string>& libraries);

// Writes a copy of `program` that finds its libraries in such an image.
absl::Status AdaptToBase(const Survey& base, const Environment& environment,
                         const std::string& program, const std::string& copy);

// Returns `library` if it leaves the search for libraries to its program. If it
// names folders of its own, this writes a `copy` that does not, and returns
// that.
absl::StatusOr<std::string> WithoutSearchPath(const Environment& environment,
                                              const std::string& library,
                                              const std::string& copy);

}  // namespace penstock::image

#endif  // PENSTOCK_TOOLS_IMAGE_BASE_H_
