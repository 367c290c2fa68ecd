#include "penstock/runtime/runner/supplies/claims.h"

#include <filesystem>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "penstock/runtime/runner/workflow/values.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/task_files.h"

namespace penstock::runner::internal {

std::string ClaimFolderName(const std::string& name) {
  std::string file = SafeFileName(name);
  if (file != name)
    absl::StrAppend(&file, "~", penstock::internal::ShortDigest(name));
  return file;
}

CreatedClaims::~CreatedClaims() {
  for (const auto& [name, claim] : claims_) {
    if (claim.is_deleted)
      penstock::internal::ForceRemove(*claim.folder).IgnoreError();
  }
}

absl::Status CreatedClaims::Create(const std::string& name) {
  const std::string path = absl::StrCat(folder_, "/", ClaimFolderName(name));
  const std::lock_guard lock(mutex_);
  std::error_code error;
  std::filesystem::create_directories(path, error);
  std::string real;
  if (!error) real = std::filesystem::canonical(path, error);
  if (error) return absl::ErrnoToStatus(error.value(), "cannot create " + path);
  Claim& claim = claims_[name];
  if (claim.folder == nullptr)
    claim.folder = std::make_shared<const std::string>(real);
  claim.is_deleted = false;
  return absl::OkStatus();
}

absl::Status CreatedClaims::Delete(const std::string& name) {
  const std::lock_guard lock(mutex_);
  const auto found = claims_.find(name);
  if (found == claims_.end()) return absl::OkStatus();
  Claim& claim = found->second;
  claim.is_deleted = true;
  if (claim.folder.use_count() > 1) return absl::OkStatus();
  return penstock::internal::ForceRemove(*claim.folder);
}

std::shared_ptr<const std::string> CreatedClaims::Find(
    const std::string& name) {
  const std::lock_guard lock(mutex_);
  const auto found = claims_.find(name);
  if (found == claims_.end() || found->second.is_deleted) return nullptr;
  return found->second.folder;
}

}  // namespace penstock::runner::internal
