// Writes tar files whose bytes depend only on the names, contents and modes in
// them.

#ifndef PENSTOCK_TOOLS_IMAGE_TAR_H_
#define PENSTOCK_TOOLS_IMAGE_TAR_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace penstock::image {

struct Ownership {
  uint32_t mode = 0;  // With the file's type, as stat() gives it.
  int64_t user = 0;
  int64_t group = 0;
};

struct Entry {
  enum class Kind {
    // A copy of the file or the whole folder that `value` names. Links are
    // followed.
    kCopy,
    kText,
    // A file that holds `bytes`, which the caller keeps alive.
    kBytes,
    // A symbolic link to `value`.
    kLink,
    kFolder,
    // A folder in which every user may write, like /tmp.
    kSharedFolder,
  };
  Kind kind = Kind::kCopy;
  std::string value;
  std::string_view bytes = {};
  // For a folder that is not simply root's.
  std::optional<Ownership> ownership = {};
};

// The entries of an archive by their paths, which have no leading slash. Parent
// folders are implied.
using Tree = std::map<std::string, Entry>;

struct Blob {
  // "sha256:" and 64 hexadecimal digits.
  std::string digest;
  int64_t size = 0;
};

enum class Compression { kNone, kGzip };

Blob BlobOf(std::string_view bytes);

// Writes an archive in which files belong to root and date from 1970. If
// `path` is empty, it only computes the size and the digest.
absl::StatusOr<Blob> WriteTar(const Tree& tree, Compression compression,
                              const std::string& path);

}  // namespace penstock::image

#endif  // PENSTOCK_TOOLS_IMAGE_TAR_H_
