// Turns what a task does to files into facts that a later run can check.
//
// A task that reads in.txt, finds no extra.txt and writes out.txt gives three
// facts: the digest of in.txt, that nothing is at extra.txt, and the digest of
// out.txt as the task left it. Had it also read out.txt first, its result would
// need that file both as it was and as it became. Unless those are the same, no
// later state fits, and the footprint has an obstacle.

#ifndef PENSTOCK_RUNTIME_RUNNER_OBSERVING_LEDGER_H_
#define PENSTOCK_RUNTIME_RUNNER_OBSERVING_LEDGER_H_

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "penstock/runtime/runner/observing/code_versions.h"
#include "penstock/runtime/runner/observing/digests.h"
#include "penstock/runtime/runner/observing/footprint.h"
#include "penstock/runtime/runner/observing/path_resolver.h"

namespace penstock::runner::internal {

// Each call comes just before the kernel does what it describes.
class Ledger {
 public:
  enum class Sight : uint8_t {
    // It is a glance by a program such as cp or rm, which only chooses by it
    // how
    // to replace the file.
    kProbe,
    kGlance,
    kRead,
    kRun,
  };
  enum class Change : uint8_t {
    // What was there no longer matters, as after truncating or deleting.
    kReplace,
    // The same, by a rename, which can bring or take a whole folder.
    kMoveOnto,
    kMoveAway,
    // It is created in the way of mkstemp() or mkdtemp().
    kMakeTemporary,
    kAppend,
    // Some of its bytes change, or its mode or times.
    kModify,
  };

  // Messages shorten paths under `working_directory`. Code under `root` is the
  // pipeline's own, and has no version to keep to.
  Ledger(Digests& digests, CodeVersions& versions, Digests::GiveUp give_up,
         std::string working_directory, std::string root);

  void See(const Destination& place, Sight sight);
  void List(const Destination& place, Sight sight);
  void Write(const Destination& place, Change change);

  // Notes the links and folders that lead to `place`.
  void Pass(const Destination& place, bool to_code);

  // Whether the task itself made what is at `path`.
  bool Created(const std::string& path) const;

  // Whether the task has changed any file but its own and temporary ones.
  bool HasLeftTraces() const;

  // Keeps the result from being reused, as "PATH `what`".
  void Obstruct(const std::string& path, std::string_view what);

  // The code that the task found in another version than an earlier task of the
  // run, or else "".
  const std::string& changed_code() const { return changed_code_; }

  // After CollectNews(), TakeNews() gives the facts about each path that the
  // task came by since the last call, while it is still running. A path that it
  // has changed gets one fact, which is marked as written and has no state.
  void CollectNews() { news_.emplace(); }
  Footprint TakeNews();

  // Call this once the task has ended.
  void Close(Footprint& footprint);

 private:
  struct Entry {
    // These describe what was there when the task first came by.
    bool existed = false;
    uint64_t version = 0;
    // Whether it was a file or a link that cannot change and keep `version`.
    bool was_settled = false;

    // Whether it was seen, or read, before the task changed it.
    bool seen = false;
    bool read = false;
    // Whether the task has only probed it.
    bool only_probed = false;
    // Its state at that time, if the end of the task may be too late to tell.
    std::optional<std::string> before;
    std::optional<std::string> names;
    bool names_probed = false;

    bool written = false;
    bool replaced = false;
    bool created = false;
    bool appended = false;
    bool read_after_append = false;
    bool moved = false;
    // Whether it is a folder that the task emptied, or would have.
    bool cleared = false;

    // It has the path and the flags.
    Fact fact;
  };

  Entry& EntryFor(const Destination& place);
  std::string StateOf(const std::string& path, Fact::Aspect aspect);
  void CheckVersion(Entry& entry);
  static std::optional<std::string> UnchangedState(const Entry& entry,
                                                   int error,
                                                   const struct stat& info);
  void CloseEntry(Entry& entry, std::vector<Fact>& facts);

  Digests& digests_;
  CodeVersions& versions_;
  const Digests::GiveUp give_up_;
  const std::string working_directory_;
  const std::string root_;
  std::map<std::string, Entry, std::less<>> entries_;
  std::optional<std::set<const Entry*>> news_;
  std::string obstacle_;
  std::string changed_code_;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_OBSERVING_LEDGER_H_
