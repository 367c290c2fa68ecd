#include "penstock/runtime/runner/storage/moved_links.h"

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "penstock/runtime/runner/storage/layout.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> LinksUnder(const fs::path& folder) {
  std::vector<fs::path> links;
  std::error_code error;
  for (fs::recursive_directory_iterator
           at(folder, fs::directory_options::skip_permission_denied, error),
       end;
       at != end; at.increment(error)) {
    if (at->is_symlink(error)) links.push_back(at->path());
  }
  return links;
}

// Returns whether it could. Opens up a read-only folder for as long as it
// takes.
bool Repoint(const fs::path& link, const fs::path& target) {
  const fs::path folder = link.parent_path();
  const fs::path draft = folder / ".penstock-draft-link";
  std::error_code error;
  std::error_code ignored;
  const fs::perms mode = fs::status(folder, ignored).permissions();
  fs::permissions(folder, fs::perms::owner_write, fs::perm_options::add,
                  ignored);
  fs::remove(draft, ignored);
  fs::create_symlink(target, draft, error);
  if (!error) fs::rename(draft, link, error);
  fs::permissions(folder, mode, ignored);
  return !error;
}

}  // namespace

absl::Status MendMovedLinks(Database& database) {
  std::error_code error;
  const std::string place = ::penstock::internal::Digest(
      fs::canonical(database.root(), error).native());
  PENSTOCK_ASSIGN_OR_RETURN(
      const int64_t has_stayed,
      database.Number("SELECT 1 FROM place WHERE digest = ?", {place}));
  if (has_stayed != 0) return absl::OkStatus();

  std::set<std::string> ids;
  PENSTOCK_RETURN_IF_ERROR(
      database.Query("SELECT id FROM runs", {}, [&](const SqlRow& row) {
        if (IsRunId(row.Bytes(0))) ids.emplace(row.Bytes(0));
      }));
  bool mended_all = true;
  for (const std::string& id : ids) {
    for (const fs::path& link : LinksUnder(database.RunFolder(id))) {
      const std::string target = fs::read_symlink(link, error);
      constexpr std::string_view kRuns = "/runs/";
      for (size_t at = target.find(kRuns); at != target.npos;
           at = target.find(kRuns, at + 1)) {
        const std::string rest = target.substr(at + kRuns.size());
        if (!ids.contains(rest.substr(0, rest.find('/')))) continue;
        const std::string own = database.RunFolder("") + rest;
        if (target.starts_with('/') && own != target)
          mended_all &= Repoint(link, own);
        break;
      }
    }
  }
  // A link that cannot be written stops no run, and is tried again next time.
  return mended_all
             ? database.Execute(
                   "REPLACE INTO place (rowid, digest) VALUES (1, ?)", {place})
             : absl::OkStatus();
}

}  // namespace penstock::runner::internal
