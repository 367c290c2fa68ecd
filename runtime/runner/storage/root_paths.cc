#include "penstock/runtime/runner/storage/root_paths.h"

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <system_error>

#include "absl/strings/ascii.h"

namespace penstock::runner::internal {
namespace {

namespace fs = std::filesystem;

bool IsNameByte(char byte) {
  return absl::ascii_isalnum(byte) || !absl::ascii_isascii(byte) ||
         byte == '.' || byte == '_' || byte == '-';
}

// Whether a path can start after `before`. It can after a flag such as "-I" and
// an escape such as "\n", but not in the middle of a longer path.
bool CanStartPath(std::string_view before) {
  size_t word = before.size();
  while (word > 0 && IsNameByte(before[word - 1])) --word;
  if (word == before.size()) return true;
  const char lead = word > 0 ? before[word - 1] : ' ';
  return lead == '\\' || (lead != '/' && before[word] == '-');
}

}  // namespace

RootPaths::RootPaths(const std::string& root) {
  std::error_code error;
  const std::string resolved = fs::canonical(root, error);
  spellings_ = {{root, 'R'}, {error ? root : resolved, 'C'}};
}

void RootPaths::AddFormer(const std::string& root) {
  spellings_.push_back({root, 'R'});
}

std::string RootPaths::Strip(std::string_view text) const {
  std::string stored;
  stored.reserve(text.size());
  for (size_t at = 0; at < text.size();) {
    const Spelling* longest = nullptr;
    if (text[at] == '/') {
      for (const Spelling& spelling : spellings_) {
        const size_t size = spelling.path.size();
        if (size <= (longest != nullptr ? longest->path.size() : 1)) continue;
        if (text.substr(at).starts_with(spelling.path) &&
            text.substr(at + size).starts_with('/'))
          longest = &spelling;
      }
    }
    if (longest != nullptr && CanStartPath(text.substr(0, at))) {
      stored += {'\0', longest->code};
      at += longest->path.size();
    } else {
      stored += text[at];
      if (text[at++] == '\0') stored += '0';
    }
  }
  return stored;
}

std::string RootPaths::Restore(std::string_view stored) const {
  std::string text;
  for (size_t at = stored.find('\0');
       at != stored.npos && at + 1 < stored.size(); at = stored.find('\0')) {
    text += stored.substr(0, at);
    const auto spelling =
        std::ranges::find(spellings_, stored[at + 1], &Spelling::code);
    text +=
        spelling != spellings_.end() ? spelling->path : std::string(1, '\0');
    stored.remove_prefix(at + 2);
  }
  return text.append(stored);
}

std::string MovedAlong(const std::string& folder, const std::string& old_root,
                       const std::string& new_root) {
  // Both roots go up by the same names, until the old one holds the folder.
  fs::path from = old_root;
  fs::path to = new_root;
  while (!(folder + "/").starts_with(from.string() + "/")) {
    if (!from.has_relative_path() || from.filename() != to.filename())
      return folder;
    from = from.parent_path();
    to = to.parent_path();
  }
  std::error_code error;
  const fs::path moved =
      fs::canonical(to.string() + folder.substr(from.string().size()), error);
  return error || from == to ? folder : moved.string();
}

}  // namespace penstock::runner::internal
