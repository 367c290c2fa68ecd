// Where the parts of an image that are not the user's come from.

#ifndef PENSTOCK_TOOLS_IMAGE_ENVIRONMENT_H_
#define PENSTOCK_TOOLS_IMAGE_ENVIRONMENT_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace penstock::image {

inline constexpr char kLoader[] = "ld-linux-x86-64.so.2";

// A C library on which an image's programs run.
struct Glibc {
  // Where its loader and its libraries are.
  std::string folder;
  // Their names. It is empty if the folder has nothing else.
  std::vector<std::string> files;
  // The folder of iconv's encodings, if there is one, and where in an image
  // this glibc looks for them.
  std::string encodings;
  std::string encodings_in_image = "usr/lib64/gconv";
  // The folder of the locale C.UTF-8, if there is one.
  std::string locale;
  // Another glibc can stand in for this one if it has symbols of this version.
  std::string version = "GLIBC_2.34";
};

// Describes the glibc of this machine, given the path of its libc.so.6.
absl::StatusOr<Glibc> GlibcAt(const std::string& libc);

// A conda environment, or the release archive, which is laid out like one.
struct Environment {
  std::string prefix;
  std::string patchelf = prefix + "/bin/patchelf";
  // The folder in which libcurl and OpenSSL were built to find certificates.
  std::string openssl_folder = prefix + "/ssl";
  // By default this is the glibc that the environment's compiler links against.
  Glibc glibc = {.folder = sysroot() + "/lib64",
                 .encodings = sysroot() + "/usr/lib64/gconv",
                 .locale = sysroot() + "/usr/lib64/locale/C.utf8"};

  std::string libraries() const { return prefix + "/lib"; }
  std::string sysroot() const {
    return prefix + "/x86_64-conda-linux-gnu/sysroot";
  }
};

}  // namespace penstock::image

#endif  // PENSTOCK_TOOLS_IMAGE_ENVIRONMENT_H_
