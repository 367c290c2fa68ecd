// Counts the files that exist and have the path that `names` gives for them.

#include <cstddef>
#include <cstdint>
#include <filesystem>

#include "absl/status/status.h"
#include "tests/integration/gathering/count_files.body.h"

absl::Status RunCountFiles(const CountFilesArgs& in, CountFilesResults& out) {
  int64_t count = 0;
  for (size_t i = 0; i < in.files.size(); ++i) {
    count += in.files[i].path == in.names.at(i) &&
             std::filesystem::exists(in.files[i].path);
  }
  out.count = count;
  return absl::OkStatus();
}
