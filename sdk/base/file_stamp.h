// Tells whether a file has changed, without reading it.

#ifndef PENSTOCK_SDK_BASE_FILE_STAMP_H_
#define PENSTOCK_SDK_BASE_FILE_STAMP_H_

#include <sys/stat.h>

#include <chrono>
#include <cstdint>
#include <ctime>

namespace penstock::internal {

// What the file system says about one version of a file. If a stamp was settled
// when it was taken, any later write gives the file a different one.
struct FileStamp {
  using Clock = std::chrono::system_clock;

  // The coarsest clock of a file system, FAT's, ticks this often.
  static constexpr std::chrono::nanoseconds kTick = std::chrono::seconds(2);

  static FileStamp Of(const struct stat& facts) {
    return {facts.st_dev, facts.st_ino, facts.st_size,
            Nanoseconds(facts.st_mtim), Nanoseconds(facts.st_ctim)};
  }

  // Whether the last change was more than a tick before `now`. A younger file
  // could be written again within the same tick, and keep its stamp.
  bool IsSettled(Clock::time_point now) const { return IsOld(changed, now); }

  // Whether the time of modification is that old too.
  bool IsSettledInBothTimes(Clock::time_point now) const {
    return IsSettled(now) && IsOld(modified, now);
  }

  bool operator==(const FileStamp&) const = default;

  dev_t device = 0;
  ino_t inode = 0;
  off_t size = 0;
  // Both times are nanoseconds since 1970. A program can set `modified` to any
  // time, but not `changed`.
  int64_t modified = 0;
  int64_t changed = 0;

 private:
  static bool IsOld(int64_t time, Clock::time_point now) {
    return time < (now.time_since_epoch() - kTick).count();
  }

  // A time past the year 2262 wraps around, which still tells versions apart.
  static int64_t Nanoseconds(std::timespec time) {
    return static_cast<int64_t>(
        static_cast<uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec);
  }
};

}  // namespace penstock::internal

#endif  // PENSTOCK_SDK_BASE_FILE_STAMP_H_
