#include "penstock/tools/history/content.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <string_view>
#include <system_error>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/task_files.h"

namespace penstock::history {
namespace {

namespace fs = std::filesystem;

// Adds the regular files at or under `root` + `inner`. It follows links, except
// to one of the folders in `above`, which would never end.
void ListFiles(const std::string& root, const std::string& inner,
               std::vector<fs::path>& above,
               std::map<std::string, uintmax_t>& sizes) {
  const fs::path path = root + inner;
  std::error_code error;
  if (const uintmax_t size = fs::file_size(path, error); !error) {
    sizes[inner] = size;
    return;
  }
  fs::directory_iterator entry(path, error);
  if (error) return;
  fs::path real = fs::canonical(path, error);
  if (std::ranges::count(above, real) > 0) return;
  above.push_back(std::move(real));
  for (; !error && entry != fs::directory_iterator(); entry.increment(error)) {
    ListFiles(root, absl::StrCat(inner, "/", entry->path().filename().native()),
              above, sizes);
  }
  above.pop_back();
}

std::map<std::string, uintmax_t> ListFiles(const std::string& root) {
  std::vector<fs::path> above;
  std::map<std::string, uintmax_t> sizes;
  ListFiles(root, "", above, sizes);
  return sizes;
}

bool HaveSameBytes(const std::string& first, const std::string& second) {
  constexpr std::streamsize kBlockBytes = 1 << 16;
  std::ifstream a(first, std::ios::binary);
  std::ifstream b(second, std::ios::binary);
  std::string block_a(kBlockBytes, '\0');
  std::string block_b(kBlockBytes, '\0');
  while (a && b) {
    a.read(block_a.data(), kBlockBytes);
    b.read(block_b.data(), kBlockBytes);
    if (a.gcount() != b.gcount() || block_a != block_b) return false;
  }
  return a.eof() && b.eof();
}

}  // namespace

absl::StatusOr<Content> Content::Of(const std::string& path) {
  if (access(path.c_str(), R_OK) != 0)
    return absl::ErrnoToStatus(errno, "cannot read " + path);
  if (const absl::Status status = internal::CheckNotSpecial(path); !status.ok())
    return internal::Invalid(path, " ", status.message());
  Sizes sizes = ListFiles(path);
  if (sizes.empty()) return internal::Invalid(path, " holds no files");
  for (const auto& [inner, size] : sizes) {
    const std::string file = path + inner;
    if (access(file.c_str(), R_OK) != 0)
      return absl::ErrnoToStatus(errno, "cannot read " + file);
  }
  return Content(path, std::move(sizes));
}

std::vector<std::string> Content::FindIn(const std::string& place) const {
  const Sizes found = ListFiles(place);
  // A copy of the folder {"/a", "/b"} can only be at a path P that has a P/a.
  const auto& [first_name, first_size] = *sizes_.begin();
  std::vector<std::string> copies;
  for (const auto& [name, size] : found) {
    if (size != first_size || !name.ends_with(first_name)) continue;
    const std::string inner = name.substr(0, name.size() - first_name.size());
    if (IsAt(place, found, inner)) copies.push_back(place + inner);
  }
  return copies;
}

bool Content::IsAt(const std::string& place, const Sizes& found,
                   const std::string& inner) const {
  if (!sizes_.contains("")) {
    Sizes under;
    const std::string prefix = inner + "/";
    for (auto file = found.lower_bound(prefix);
         file != found.end() && file->first.starts_with(prefix); ++file) {
      under.emplace(file->first.substr(inner.size()), file->second);
    }
    if (under != sizes_) return false;
  }
  return std::ranges::all_of(sizes_, [&](const auto& file) {
    return HaveSameBytes(path_ + file.first,
                         absl::StrCat(place, inner, file.first));
  });
}

}  // namespace penstock::history
