#include "penstock/runtime/analysis/fitting/cache.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal {
namespace {

using ::penstock::internal::Digest;

constexpr Format kFormat = {"PENSTOCK-ANALYSIS-CACHE\n", 1, "cache entry"};

namespace fs = std::filesystem;

// An entry's time of change is the time of its last use.
void MarkUsed(const std::string& path) {
  std::error_code read_only;
  fs::last_write_time(path, fs::file_time_type::clock::now(), read_only);
}

bool IsNamedByDigest(const fs::path& path) {
  constexpr size_t kDigits = 32;
  const std::string name = path.filename();
  return name.size() == kDigits &&
         std::ranges::all_of(name, absl::ascii_isxdigit);
}

// Returns what `folder` holds of one type. Links are not followed.
std::vector<fs::path> Children(const fs::path& folder, fs::file_type type) {
  std::vector<fs::path> children;
  std::error_code error;
  for (fs::directory_iterator child(folder, error), end; !error && child != end;
       child.increment(error)) {
    std::error_code gone;
    if (child->symlink_status(gone).type() == type)
      children.push_back(child->path());
  }
  return children;
}

struct StoredEntry {
  fs::file_time_type used;
  fs::path path;
  uint64_t bytes;
};

// Returns the files that are named and placed as entries are.
std::vector<StoredEntry> ListEntries(const fs::path& cache) {
  // Most entries are tiny, but each takes a whole block of the disk.
  constexpr uint64_t kBlock = 4096;
  std::vector<StoredEntry> entries;
  for (const fs::path& folder : Children(cache, fs::file_type::directory)) {
    if (folder.filename() != "stamps" && !IsNamedByDigest(folder)) continue;
    for (const fs::path& file : Children(folder, fs::file_type::regular)) {
      std::error_code gone;
      const uint64_t size = fs::file_size(file, gone);
      if (gone || !IsNamedByDigest(file)) continue;
      entries.push_back({fs::last_write_time(file, gone), file,
                         (size + kBlock - 1) / kBlock * kBlock});
    }
  }
  return entries;
}

bool LacksMagic(const StoredEntry& entry) {
  std::string start(kFormat.magic.size(), '\0');
  std::ifstream(entry.path, std::ios::binary)
      .read(start.data(), static_cast<std::streamsize>(start.size()));
  return start != kFormat.magic;
}

uint64_t BytesOf(const std::vector<StoredEntry>& entries) {
  uint64_t bytes = 0;
  for (const StoredEntry& entry : entries) bytes += entry.bytes;
  return bytes;
}

}  // namespace

absl::Status CheckUnchanged(const DataSource& source, const Stamp& stamp) {
  PENSTOCK_ASSIGN_OR_RETURN(const Stamp now, source.TakeStamp());
  if (now.value == stamp.value) return absl::OkStatus();
  return absl::AbortedError("it changed during the fit");
}

// An entry begins with its own name, so a copy under another is not believed.
std::optional<std::string> Cache::Read(const std::string& entry) const {
  const std::string path = absl::StrCat(folder_, "/", entry);
  const auto file =
      penstock::internal::ReadFile(path, std::numeric_limits<size_t>::max());
  if (!file.ok()) return std::nullopt;
  const auto content = Unseal(kFormat, *file);
  if (!content.ok() || !content->starts_with(entry)) return std::nullopt;
  MarkUsed(path);
  return std::string(content->substr(entry.size()));
}

absl::Status Cache::Write(const std::string& entry,
                          std::string_view content) const {
  const std::string path = absl::StrCat(folder_, "/", entry);
  const std::string file = Seal(kFormat, absl::StrCat(entry, content));
  // Trim() in another process may remove the entry's folder while it is empty,
  // so a failure gets a second try.
  if (!penstock::internal::ReplaceFile(path, file).ok()) {
    PENSTOCK_RETURN_IF_ERROR(penstock::internal::ReplaceFile(path, file));
  }
  MarkUsed(path);
  return absl::OkStatus();
}

void Cache::Trim(uint64_t max_bytes) const {
  std::vector<StoredEntry> entries = ListEntries(folder_);
  // A cache with room to spare is the common case, and opens no file.
  if (BytesOf(entries) <= max_bytes) return;
  std::erase_if(entries, LacksMagic);
  std::ranges::sort(entries, {}, &StoredEntry::used);
  uint64_t bytes = BytesOf(entries);
  for (const StoredEntry& entry : entries) {
    if (bytes <= max_bytes) return;
    std::error_code error;
    fs::remove(entry.path, error);
    if (error) continue;
    bytes -= entry.bytes;
    // This fails unless the folder is empty now.
    fs::remove(entry.path.parent_path(), error);
  }
}

absl::StatusOr<std::string> Cache::Fingerprint(const DataSource& source,
                                               const Stamp& stamp) const {
  if (!stamp.settled) return source.Fingerprint();
  const std::string entry = "stamps/" + Digest(stamp.value);
  if (std::optional<std::string> known = Read(entry)) return *known;
  PENSTOCK_ASSIGN_OR_RETURN(std::string fingerprint, source.Fingerprint());
  PENSTOCK_RETURN_IF_ERROR(CheckUnchanged(source, stamp));
  // It only saves time, so a cache that is read-only can do without.
  Write(entry, fingerprint).IgnoreError();
  return fingerprint;
}

std::unique_ptr<Accumulator> Cache::Find(std::string_view fingerprint,
                                         const Job& job) const {
  if (!job.IsCacheable()) return nullptr;
  const std::optional<std::string> content =
      Read(absl::StrCat(fingerprint, "/", job.key));
  if (!content) return nullptr;
  std::unique_ptr<Accumulator> accumulator = job.Make();
  Decoder in(*content);
  accumulator->Load(in);
  if (!in.Done()) return nullptr;
  return accumulator;
}

absl::Status Cache::Store(std::string_view fingerprint, const Job& job,
                          Accumulator& accumulator) const {
  if (!job.IsCacheable()) return absl::OkStatus();
  Encoder out;
  accumulator.Save(out);
  return Write(absl::StrCat(fingerprint, "/", job.key), out.Take());
}

}  // namespace penstock::analysis::internal
