// Makes a whole image of programs that any compiler may have built.
//
// Nothing declares which libraries such programs need. So the image gets those
// that they load on this machine, and this machine's glibc, all in the place
// that base.h describes. The first layer has what is not the project's own, and
// is packed again only when one of its files changes.

#ifndef PENSTOCK_TOOLS_IMAGE_MACHINE_IMAGE_H_
#define PENSTOCK_TOOLS_IMAGE_MACHINE_IMAGE_H_

#include <map>
#include <string>

#include "absl/status/status.h"
#include "penstock/tools/image/environment.h"

namespace penstock::image {

struct MachineImage {
  // The path of each component's program, by its name in the image. A folder
  // PATH.runfiles goes along.
  std::map<std::string, std::string> programs;
  std::string repository;
  // An image in the OCI layout, or empty.
  std::string base;
  // The libraries under this folder are the project's own.
  std::string build_folder;
  // The results are OUT.tar and OUT.reference. The folder OUT.parts holds what
  // the next build may reuse.
  std::string out;
};

// The glibc of `environment` is not used.
absl::Status WriteMachineImage(const MachineImage& image,
                               Environment environment);

}  // namespace penstock::image

#endif  // PENSTOCK_TOOLS_IMAGE_MACHINE_IMAGE_H_
