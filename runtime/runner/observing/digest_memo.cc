#include "penstock/runtime/runner/observing/digest_memo.h"

#include <algorithm>
#include <chrono>
#include <cstring>

#include "penstock/sdk/base/digest.h"

namespace penstock::runner::internal {
namespace {

using ::penstock::internal::Checksum;

// Work is counted in bytes, and opening a file costs as much as this many.
constexpr uint64_t kWorkOfOpening = 8 << 10;
// Less work than this is quicker to repeat than to look up.
constexpr uint64_t kWorthSaving = 32 << 10;
// This much is saved at once, so that a run that is killed does not lose it.
constexpr uint64_t kWorthSavingNow = 256 << 20;

}  // namespace

absl::StatusOr<std::string> DigestMemo::Get(
    const File& file, absl::FunctionRef<absl::StatusOr<std::string>()> read,
    const std::function<bool()>& give_up) {
  const uint64_t name = Checksum(file.name);
  std::unique_lock lock(mutex_);
  Folder& folder = FolderAt(file.folder);
  while (being_read_.contains(file.version)) {
    if (give_up && give_up()) return absl::CancelledError("it was stopped");
    done_reading_.wait_for(lock, std::chrono::milliseconds(50));
  }
  if (const auto found = folder.files.find(name);
      found != folder.files.end() && found->second.version == file.version) {
    const auto& digest = found->second.digest;
    return std::string(digest.begin(), digest.end());
  }

  being_read_.insert(file.version);
  lock.unlock();
  absl::StatusOr<std::string> digest = read();
  lock.lock();
  being_read_.erase(file.version);
  done_reading_.notify_all();
  if (!digest.ok()) return digest;

  Entry& entry = folder.files[name];
  entry.version = file.version;
  digest->copy(entry.digest.data(), entry.digest.size());
  folder.unsaved_work += kWorkOfOpening + file.bytes;
  // A large folder is saved less often, so that saving stays linear.
  if (folder.unsaved_work >
      kWorthSavingNow + 2 * kWorkOfOpening * folder.files.size()) {
    Save(file.folder, folder);
  }
  return digest;
}

void DigestMemo::KeepOnly(const std::string& folder,
                          const std::vector<std::string>& names) {
  const std::lock_guard lock(mutex_);
  const auto found = folders_.find(folder);
  if (found == folders_.end() || found->second.files.size() <= names.size()) {
    return;
  }
  absl::flat_hash_set<uint64_t> kept;
  for (const std::string& name : names) kept.insert(Checksum(name));
  absl::erase_if(found->second.files,
                 [&](const auto& file) { return !kept.contains(file.first); });
  found->second.unsaved_work += kWorthSaving;
}

void DigestMemo::Save() {
  const std::lock_guard lock(mutex_);
  for (auto& [path, folder] : folders_) {
    if (folder.unsaved_work >= kWorthSaving) Save(path, folder);
  }
}

DigestMemo::Folder& DigestMemo::FolderAt(const std::string& path) {
  const auto [entry, is_new] = folders_.try_emplace(path);
  Folder& folder = entry->second;
  if (!is_new || !storage_.load) return folder;
  const std::string saved = storage_.load(path);
  constexpr size_t kSize = sizeof(uint64_t) + sizeof(Entry);
  folder.files.reserve(saved.size() / kSize);
  for (size_t at = 0; at + kSize <= saved.size(); at += kSize) {
    uint64_t name = 0;
    std::memcpy(&name, &saved[at], sizeof name);
    std::memcpy(&folder.files[name], &saved[at + sizeof name], sizeof(Entry));
  }
  return folder;
}

void DigestMemo::Save(const std::string& path, Folder& folder) const {
  folder.unsaved_work = 0;
  if (!storage_.save) return;
  std::string saved;
  for (const auto& [name, entry] : folder.files) {
    saved.append(reinterpret_cast<const char*>(&name), sizeof name);
    saved.append(reinterpret_cast<const char*>(&entry), sizeof entry);
  }
  storage_.save(path, saved);
}

}  // namespace penstock::runner::internal
