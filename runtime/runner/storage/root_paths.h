// Takes the root out of the paths in a text, and puts it back, so that a store
// can be moved.

#ifndef PENSTOCK_RUNTIME_RUNNER_STORAGE_ROOT_PATHS_H_
#define PENSTOCK_RUNTIME_RUNNER_STORAGE_ROOT_PATHS_H_

#include <string>
#include <string_view>
#include <vector>

namespace penstock::runner::internal {

// In stored text, NUL and 'R' stand for the root, NUL and 'C' for the root with
// its links resolved, and NUL and '0' for a NUL.
class RootPaths {
 public:
  // `root` is absolute and normal, and does not end in a slash.
  explicit RootPaths(const std::string& root);

  // Makes Strip() also take out a place where the root used to be.
  void AddFormer(const std::string& root);

  std::string Strip(std::string_view text) const;
  std::string Restore(std::string_view stored) const;

 private:
  struct Spelling {
    std::string path;
    char code;
  };

  // The root comes first, and its resolved form second.
  std::vector<Spelling> spellings_;
};

// Returns where `folder` is if it moved along with a root, or else `folder`.
// With the root moved from /a/.penstock to /b/.penstock, /a/src gives /b/src.
std::string MovedAlong(const std::string& folder, const std::string& old_root,
                       const std::string& new_root);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_STORAGE_ROOT_PATHS_H_
