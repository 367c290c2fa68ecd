// The layer under the programs: all that they expect of a Linux system.

#ifndef PENSTOCK_TOOLS_IMAGE_SYSTEM_H_
#define PENSTOCK_TOOLS_IMAGE_SYSTEM_H_

#include <string>
#include <vector>

#include "penstock/tools/image/environment.h"
#include "penstock/tools/image/tar.h"

namespace penstock::image {

// Where an image with no base keeps its libraries, and where OpenSSL and
// libcurl find the CA certificates.
inline constexpr char kSystemLibraries[] = "usr/lib64";
inline constexpr char kCertificates[] = "etc/ssl/certs/ca-certificates.crt";

// Returns the files, other than libraries, that programs expect to find.
Tree SystemFiles(const Environment& environment);

// Returns all of glibc, which loads some of its parts only when they are called
// for. Its libraries go in `folder`.
Tree GlibcTree(const Glibc& glibc, const std::string& folder);

// Returns the layer of an image that has no base: those files, glibc, and
// `libraries`, which are names of files in `environment.libraries()`.
Tree SystemTree(const Environment& environment,
                const std::vector<std::string>& libraries);

}  // namespace penstock::image

#endif  // PENSTOCK_TOOLS_IMAGE_SYSTEM_H_
