// Writes tar files whose bytes depend only on the names, contents and modes in
// them.

#ifndef PENSTOCK_TOOLS_IMAGE_TAR_H_
#define PENSTOCK_TOOLS_IMAGE_TAR_H_

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace penstock::image {

struct Entry {
  enum class Kind {
    // Of the file or the whole folder that `value` names. Links are followed.
    kCopy,
    kText,
    // A symbolic link to `value`.
    kLink,
    kFolder,
    // One in which every user may write, like /tmp.
    kSharedFolder,
  };
  Kind kind = Kind::kCopy;
  std::string value;
};

// By path, with no leading slash. Parent folders are implied.
using Tree = std::map<std::string, Entry>;

struct Blob {
  // "sha256:" and 64 hexadecimal digits.
  std::string digest;
  int64_t size = 0;
};

enum class Compression { kNone, kGzip };

Blob BlobOf(std::string_view bytes);

// All belongs to root and dates from 1970. An empty `path` only measures.
absl::StatusOr<Blob> WriteTar(const Tree& tree, Compression compression,
                              const std::string& path);

}  // namespace penstock::image

#endif  // PENSTOCK_TOOLS_IMAGE_TAR_H_
