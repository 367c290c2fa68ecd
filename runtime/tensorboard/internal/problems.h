// Gathers what goes wrong while reading goes on.

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_PROBLEMS_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_PROBLEMS_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace penstock::tensorboard::internal {

// Collects the problems of one read. It keeps the first few messages and counts
// the rest.
class Problems {
 public:
  void CannotRead(int error, std::string_view path) {
    Add(absl::ErrnoToStatus(error, absl::StrCat("cannot read ", path)));
  }

  void Damage(std::string_view path, uint64_t offset, std::string_view what) {
    Add(absl::DataLossError(
        absl::StrCat(path, ": at offset ", offset, ": ", what)));
  }

  // Returns a status with the code of the first problem, and a line for each
  // that was kept.
  absl::Status ToStatus() const {
    if (count_ <= kMostLines) return absl::Status(code_, lines_);
    return absl::Status(
        code_, absl::StrCat(lines_, "\nand ", count_ - kMostLines, " more"));
  }

 private:
  static constexpr size_t kMostLines = 10;

  void Add(const absl::Status& problem) {
    if (++count_ > kMostLines) return;
    if (count_ == 1) code_ = problem.code();
    absl::StrAppend(&lines_, count_ == 1 ? "" : "\n", problem.message());
  }

  absl::StatusCode code_ = absl::StatusCode::kOk;
  std::string lines_;
  size_t count_ = 0;
};

}  // namespace penstock::tensorboard::internal

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_PROBLEMS_H_
