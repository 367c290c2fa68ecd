#include "penstock/runtime/runner/supplies/remote_inputs.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "penstock/runtime/runner/launching/environment.h"
#include "penstock/runtime/runner/storage/layout.h"
#include "penstock/runtime/runner/supplies/fetch_protocol.h"
#include "penstock/runtime/runner/workflow/paths.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/task_files.h"

namespace penstock::runner::internal {
namespace {

// A program may go by the extension, so the copy has the object's name.
std::string NameOfCopy(std::string_view uri) {
  const std::string_view name = NameOf(absl::StripSuffix(uri, "/"));
  const bool is_usable =
      !name.empty() && name != "." && name != ".." && name.size() <= 200;
  return std::string(is_usable ? name : "object");
}

// Makes the folder if need be, and returns a descriptor that holds its lock. It
// polls, since a blocked flock() could not be stopped.
absl::StatusOr<int> LockFolder(const std::string& folder, int kind,
                               Stopper& stop) {
  int fd = -1;
  while (fd < 0) {
    if (mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST)
      return absl::ErrnoToStatus(errno, "cannot create " + folder);
    fd = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const int error = errno;
    // Another run may just have renamed it.
    std::error_code ignored;
    if (fd < 0 &&
        (error != ENOENT || std::filesystem::is_symlink(folder, ignored)))
      return absl::ErrnoToStatus(error, "cannot open " + folder);
  }
  absl::Cleanup closer = [fd] { close(fd); };
  while (flock(fd, kind | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK)
      return absl::ErrnoToStatus(errno, "cannot lock " + folder);
    if (stop.requests() > 0) return absl::CancelledError("it was stopped");
    absl::SleepFor(absl::Milliseconds(20));
  }
  std::move(closer).Cancel();
  return fd;
}

// A child that was forked meanwhile may have a copy of the descriptor.
void UnlockFolder(int fd) {
  flock(fd, LOCK_UN);
  close(fd);
}

// Other runs may be waiting for the folder's lock, so the folder stays.
absl::Status EmptyFolder(const std::string& folder) {
  absl::Status status;
  std::error_code error;
  for (std::filesystem::directory_iterator at(folder, error), end; at != end;
       at.increment(error)) {
    status.Update(penstock::internal::ForceRemove(at->path()));
  }
  return status;
}

}  // namespace

std::string PathOnCluster(std::string_view uri) {
  for (const auto& [scheme, folder] :
       {std::pair("s3://", "/s3/"), std::pair("minio://", "/minio/"),
        std::pair("gs://", "/gcs/")}) {
    if (absl::ConsumePrefix(&uri, scheme))
      return absl::StrCat(folder, absl::StripSuffix(uri, "/"));
  }
  return "";
}

std::string BucketOf(std::string_view uri) {
  return std::string(uri.substr(0, uri.find('/', uri.find("://") + 3)));
}

RemoteInputs::RemoteInputs(std::string program, std::string endpoint,
                           const RunContext& run)
    : program_(std::move(program)),
      endpoint_(std::move(endpoint)),
      run_(run),
      folder_(JoinPath(run.scratch_root.empty() ? run.root : run.scratch_root,
                       kDownloadsFolder)) {}

RemoteInputs::~RemoteInputs() {
  if (lock_ >= 0) UnlockFolder(lock_);
}

absl::StatusOr<std::string> RemoteInputs::Ask(
    const char* question, const std::vector<std::string>& arguments,
    Stopper& stop) {
  if (program_.empty())
    return absl::FailedPreconditionError("downloading is off for this run");
  ProcessSpec process{
      .command = {program_, question, endpoint_},
      .environment = Environment({}, run_.working_directory).ForTool()};
  process.command.insert(process.command.end(), arguments.begin(),
                         arguments.end());
  PENSTOCK_ASSIGN_OR_RETURN(const std::string output,
                            keepers_.OutputOf(std::move(process), stop));
  const std::pair<std::string, std::string> answer =
      absl::StrSplit(output, absl::MaxSplits(' ', 1));
  int code = 0;
  if (!absl::SimpleAtoi(answer.first, &code))
    return absl::UnknownError(program_ + " gave no answer");
  if (code == 0) return answer.second;
  return absl::Status(static_cast<absl::StatusCode>(code), answer.second);
}

absl::StatusOr<std::string> RemoteInputs::Version(const std::string& uri,
                                                  bool may_go_without,
                                                  Stopper& stop) {
  if (may_go_without) {
    const std::lock_guard lock(mutex_);
    const auto known = unreachable_.find(BucketOf(uri));
    if (known != unreachable_.end()) return known->second;
  }
  absl::StatusOr<std::string> version = Ask(kAskForObjectVersion, {uri}, stop);
  const absl::Status& status = version.status();
  if (absl::IsUnauthenticated(status) || absl::IsFailedPrecondition(status) ||
      absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status)) {
    const std::lock_guard lock(mutex_);
    unreachable_.emplace(BucketOf(uri), status);
  }
  return version;
}

absl::Status RemoteInputs::KeepCleanersAway(Stopper& stop) {
  PENSTOCK_ASSIGN_OR_RETURN(const int fd, LockFolder(folder_, LOCK_SH, stop));
  const std::lock_guard lock(mutex_);
  if (const int older = std::exchange(lock_, fd); older >= 0)
    UnlockFolder(older);
  return absl::OkStatus();
}

absl::Status RemoteInputs::Fill(const std::string& folder,
                                const std::string& uri,
                                const std::string& version, Stopper& stop) {
  const std::string part = folder + ".part";
  PENSTOCK_ASSIGN_OR_RETURN(const int fd, LockFolder(part, LOCK_EX, stop));
  const absl::Cleanup unlock = [fd] { UnlockFolder(fd); };
  if (access(folder.c_str(), F_OK) == 0) {
    rmdir(part.c_str());
    return absl::OkStatus();
  }
  PENSTOCK_RETURN_IF_ERROR(EmptyFolder(part));
  const absl::StatusOr<std::string> after =
      Ask(kAskForDownload, {uri, JoinPath(part, NameOfCopy(uri))}, stop);
  if (after != absl::StatusOr<std::string>(version)) {
    EmptyFolder(part).IgnoreError();
    return after.ok()
               ? absl::AbortedError(uri + " changed while it was downloaded")
               : after.status();
  }
  if (std::rename(part.c_str(), folder.c_str()) != 0)
    return absl::ErrnoToStatus(errno, "cannot create " + folder);
  return absl::OkStatus();
}

absl::StatusOr<std::string> RemoteInputs::Provide(const std::string& uri,
                                                  const std::string& version,
                                                  Stopper& stop) {
  // With no version, a copy serves only this start of this run.
  const std::string edition =
      version.empty() ? absl::StrCat(run_.id, ".", run_.starts) : version;
  const std::string folder = JoinPath(
      folder_, penstock::internal::Digest(absl::StrCat(edition, " ", uri)));
  if (!run_.dry_run) {
    PENSTOCK_RETURN_IF_ERROR(KeepCleanersAway(stop));
    if (access(folder.c_str(), F_OK) != 0)
      PENSTOCK_RETURN_IF_ERROR(Fill(folder, uri, version, stop));
  }
  return JoinPath(folder, NameOfCopy(uri));
}

}  // namespace penstock::runner::internal
