// Searches files and folders for a copy of one file or folder.

#ifndef PENSTOCK_TOOLS_HISTORY_CONTENT_H_
#define PENSTOCK_TOOLS_HISTORY_CONTENT_H_

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace penstock::history {

// A file's bytes, or the names and bytes of all files under a folder. Times,
// permissions, empty folders and its own name do not count.
class Content {
 public:
  // Fails if `path` is neither a readable file nor a folder that has files.
  static absl::StatusOr<Content> Of(const std::string& path);

  // Returns the paths at or under `place` that have this content. It reads only
  // files of the right size, and passes over what it cannot read.
  std::vector<std::string> FindIn(const std::string& place) const;

 private:
  // The size of each file, by the rest of its path: "" for a file that stands
  // alone, and such as "/a/b" for one in a folder.
  using Sizes = std::map<std::string, uintmax_t>;

  Content(std::string path, Sizes sizes)
      : path_(std::move(path)), sizes_(std::move(sizes)) {}

  bool IsAt(const std::string& place, const Sizes& found,
            const std::string& inner) const;

  std::string path_;
  Sizes sizes_;
};

}  // namespace penstock::history

#endif  // PENSTOCK_TOOLS_HISTORY_CONTENT_H_
