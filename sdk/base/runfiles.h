// Finds the files that Bazel gives a program.

#ifndef PENSTOCK_SDK_BASE_RUNFILES_H_
#define PENSTOCK_SDK_BASE_RUNFILES_H_

#include <cstdlib>
#include <filesystem>
#include <system_error>

namespace penstock::internal {

// Where Bazel puts the `data` of this program: beside it, or for a program that
// is itself data, in the folder of the one that started it.
inline std::filesystem::path RunfilesFolder() {
  std::error_code error;
  const std::filesystem::path own =
      std::filesystem::read_symlink("/proc/self/exe", error) += ".runfiles";
  const char* inherited = std::getenv("RUNFILES_DIR");
  return inherited == nullptr || std::filesystem::exists(own, error)
             ? own
             : std::filesystem::absolute(inherited, error);
}

}  // namespace penstock::internal

#endif  // PENSTOCK_SDK_BASE_RUNFILES_H_
