// Tells whether a failure may be due to a full disk.

#ifndef PENSTOCK_SDK_BASE_FULL_DISK_H_
#define PENSTOCK_SDK_BASE_FULL_DISK_H_

#include <sys/statvfs.h>

#include <string>

namespace penstock::internal {

// Whether the file system of `path` has no room for more data or for more
// files.
inline bool IsOnFullDisk(const std::string& path) {
  struct statvfs disk = {};
  if (statvfs(path.c_str(), &disk) != 0) return false;
  return (disk.f_blocks > 0 && disk.f_bavail == 0) ||
         (disk.f_files > 0 && disk.f_favail == 0);
}

}  // namespace penstock::internal

#endif  // PENSTOCK_SDK_BASE_FULL_DISK_H_
