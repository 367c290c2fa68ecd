// Hashes what files and folders hold.

#ifndef PENSTOCK_RUNTIME_RUNNER_CACHING_DIGESTS_H_
#define PENSTOCK_RUNTIME_RUNNER_CACHING_DIGESTS_H_

#include <sys/stat.h>

#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/runner/storage/database.h"

namespace penstock::runner::internal {

// Reads a file again only if its inode, size or times have changed.
class Digests {
 public:
  struct Options {
    // Remembers large files between runs. Must outlive this object.
    Database* database = nullptr;
    bool read_only = false;
    // Asked between blocks.
    std::function<bool()> give_up;
  };

  explicit Digests(Options options);

  // Covers names within a folder, contents and executable bits, and follows
  // links. A missing file has a digest too. Fails on a pipe or a device.
  absl::StatusOr<std::string> Of(const std::string& path);

 private:
  absl::StatusOr<std::string> OfFolder(const std::string& path,
                                       const struct stat& info);
  absl::StatusOr<std::string> OfFile(const std::string& path,
                                     const struct stat& info);
  absl::StatusOr<std::string> Read(const std::string& path);

  const Options options_;
  std::unordered_map<std::string, std::string> by_stamp_;
  // The folders that are being read, outermost first.
  std::vector<std::pair<dev_t, ino_t>> open_folders_;
  std::vector<char> block_;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_CACHING_DIGESTS_H_
