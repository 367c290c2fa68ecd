// Remembers the digests of files, so that an unchanged file is read only once.

#ifndef PENSTOCK_RUNTIME_RUNNER_OBSERVING_DIGEST_MEMO_H_
#define PENSTOCK_RUNTIME_RUNNER_OBSERVING_DIGEST_MEMO_H_

#include <array>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace penstock::runner::internal {

// Thread-safe. A version of a file is known by the checksum of its stamp.
class DigestMemo {
 public:
  // Keeps the memo between runs, as one piece of text for each folder. Without
  // these functions, it lasts as long as this object.
  struct Storage {
    std::function<std::string(const std::string& folder)> load;
    std::function<void(const std::string& folder, const std::string&)> save;
  };

  struct File {
    const std::string& folder;
    std::string_view name;
    uint64_t version = 0;
    uint64_t bytes = 0;
  };

  explicit DigestMemo(Storage storage) : storage_(std::move(storage)) {}

  // Returns the file's digest, and calls `read` for it if it is not known. If
  // another thread is reading that file, it waits for that one, or until
  // `give_up` says so.
  absl::StatusOr<std::string> Get(
      const File& file, absl::FunctionRef<absl::StatusOr<std::string>()> read,
      const std::function<bool()>& give_up);

  // Drops the files of `folder` that are not among `names`.
  void KeepOnly(const std::string& folder,
                const std::vector<std::string>& names);

  // Saves what was learnt since the last call.
  void Save();

 private:
  struct Entry {
    uint64_t version = 0;
    std::array<char, 32> digest = {};
  };
  struct Folder {
    // The key is the checksum of a file's name.
    absl::flat_hash_map<uint64_t, Entry> files;
    // How much reading a later run is spared if the folder is saved.
    uint64_t unsaved_work = 0;
  };

  Folder& FolderAt(const std::string& path);
  void Save(const std::string& path, Folder& folder) const;

  const Storage storage_;
  std::mutex mutex_;
  std::condition_variable done_reading_;
  std::unordered_map<std::string, Folder> folders_;
  absl::flat_hash_set<uint64_t> being_read_;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_OBSERVING_DIGEST_MEMO_H_
