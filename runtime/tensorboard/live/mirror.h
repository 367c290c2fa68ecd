// Copies a folder of growing event files to a store, whose objects cannot grow.
//
// A file becomes a series of objects, NAME.00000000, NAME.00000001 and so on,
// each of whole records. TensorBoard reads them in that order. A new object for
// each upload would make tens of thousands in a day, and one object that is
// sent again and again would cost the square of its size. So the last object is
// replaced with a longer one a few times, while it is small, and then the next
// one begins.

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_LIVE_MIRROR_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_LIVE_MIRROR_H_

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace penstock::tensorboard::internal {

// It is not thread-safe.
class Mirror {
 public:
  // No byte is sent more often than this, unless an upload fails.
  static constexpr int kMaxVersions = 16;
  // An object of this size grows no more.
  static constexpr int64_t kFullBytes = int64_t{256} << 10;
  // One upload adds at most this much, or else one event.
  static constexpr int64_t kBatchBytes = int64_t{4} << 20;

  // Each function creates or replaces the object `name`.
  struct Store {
    std::function<absl::Status(const std::string& name, std::string_view bytes)>
        put_bytes;
    std::function<absl::Status(const std::string& name,
                               const std::string& path)>
        put_file;
  };

  // Whether the disk space of events is given back once they are in the store.
  enum class Originals { kKeep, kDiscard };

  // The event files that `folder` has already are left out.
  Mirror(std::string folder, Originals originals, Store store);

  // Uploads what is new. After a failure, the next call goes on from there.
  absl::Status Update();

  // Returns how many bytes of the folder the store does not have.
  int64_t MissingBytes() const;

 private:
  // How far an event file has been copied.
  struct Progress {
    // The last object: its number, its place in the file, and how often it has
    // been written.
    int number = 0;
    int64_t begin = 0;
    int64_t end = 0;
    int versions = 0;
    // Where the upload ended that failed last, or 0 if none did.
    int64_t failed_end = 0;
  };

  struct File {
    int64_t size = 0;
    std::filesystem::file_time_type time;
    bool operator==(const File&) const = default;
  };

  std::map<std::string, File> List() const;
  absl::Status CopyEvents(const std::string& name, int64_t size);

  const std::string folder_;
  const Originals originals_;
  const Store store_;
  std::set<std::string> earlier_;
  std::map<std::string, Progress> events_;
  // The projector's files, as they were when they were copied.
  std::map<std::string, File> copied_;
};

}  // namespace penstock::tensorboard::internal

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_LIVE_MIRROR_H_
