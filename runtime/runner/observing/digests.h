// Says what a path holds, as text that changes when the content does.

#ifndef PENSTOCK_RUNTIME_RUNNER_OBSERVING_DIGESTS_H_
#define PENSTOCK_RUNTIME_RUNNER_OBSERVING_DIGESTS_H_

#include <sys/stat.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/runner/observing/digest_memo.h"
#include "penstock/runtime/runner/observing/footprint.h"

namespace penstock::runner::internal {

// The state of a path at which there is nothing.
inline constexpr char kNothing[] = "nothing";
// The state of a folder itself, whatever it holds, starts with this.
inline constexpr char kAFolder[] = "folder:";

// Returns the names in a state of Fact::Aspect::kNames, each with a letter for
// its type in front. Returns nothing if the folder was too large to keep them.
std::optional<std::set<std::string>> NamesIn(std::string_view state);

// Whether any later write is sure to change the file's times. Their clock
// moves in steps, so two writes in quick succession can leave the same times.
bool IsSettled(const struct stat& info);

// Returns a checksum that changes with each write to a settled file.
uint64_t VersionOf(const struct stat& info);

// Whether a file is so large that a glance at it does not count its content.
bool IsTooLargeToGlance(const struct stat& info);

// Looks for pieces of text in what is read.
struct TextSearch {
  void LookIn(std::string_view text);

  std::set<std::string> wanted;
  // A text moves here from `wanted`.
  std::set<std::string> found;
};

struct TreeDigest {
  // It covers names, contents, files' permissions, and links with their
  // targets.
  std::string content;
  // It changes with each write, even with one that is undone.
  uint64_t versions = 0;
  // What changed last, and when, in nanoseconds since 1970.
  std::string newest;
  int64_t newest_time = 0;
};

// Thread-safe.
class Digests {
 public:
  // Long work asks this now and then, and ends with Cancelled if it is true.
  using GiveUp = std::function<bool()>;

  struct TreeOptions {
    // Whether files such as PATH.pkl count as parts of PATH.
    bool with_neighbours = false;
    bool follows_links = true;
    // If it is set, this looks in the names of links' targets and in all files
    // but those behind a link.
    TextSearch* search = nullptr;
    GiveUp give_up;
  };

  // A tree that holds `root`, the folder of the runs, leaves that out.
  Digests(std::string root, DigestMemo::Storage storage);

  // Returns the value for a Fact. Fails if the file changes while it is read.
  absl::StatusOr<std::string> StateOf(const std::string& path,
                                      Fact::Aspect aspect,
                                      const GiveUp& give_up);

  // A missing path has a digest too. Fails on a pipe or a device.
  absl::StatusOr<TreeDigest> OfTree(const std::string& path,
                                    const TreeOptions& options);

  // Saves the digests of files for later runs.
  void Save() { memo_.Save(); }

 private:
  class Walk;

  absl::StatusOr<std::string> OfFile(const std::string& folder,
                                     std::string_view name,
                                     const struct stat& info,
                                     TextSearch* search, const GiveUp& give_up);

  const std::string root_;
  DigestMemo memo_;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_OBSERVING_DIGESTS_H_
