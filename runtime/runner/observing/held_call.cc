#include "penstock/runtime/runner/observing/held_call.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstring>

#include "absl/strings/str_cat.h"

namespace penstock::runner::internal {

void PreferDirectHandOver(int listener) {
  // These are SECCOMP_IOCTL_NOTIF_SET_FLAGS and its flag SYNC_WAKE_UP.
  ioctl(listener, SECCOMP_IOW(4, uint64_t), 1UL);
}

bool CanLookInto(pid_t fork) {
  // A fork has this at the same address.
  static char byte = 0;
  char copy = 0;
  const iovec here = {&copy, 1};
  const iovec there = {&byte, 1};
  char self[16] = {};
  return process_vm_readv(fork, &here, 1, &there, 1, 0) == 1 &&
         readlink("/proc/self", self, sizeof self - 1) > 0 &&
         self == absl::StrCat(getpid());
}

std::optional<HeldCall> HeldCall::Receive(int listener) {
  HeldCall held(listener);
  if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &held.call_) != 0) {
    return std::nullopt;
  }
  return held;
}

bool HeldCall::Answer(int error) const {
  seccomp_notif_resp answer = {.id = call_.id, .error = -error};
  if (error == 0) answer.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
  return TEMP_FAILURE_RETRY(
             ioctl(listener_, SECCOMP_IOCTL_NOTIF_SEND, &answer)) == 0;
}

bool HeldCall::Read(uint64_t address, void* to, size_t size) {
  const iovec here = {to, size};
  const iovec there = {reinterpret_cast<void*>(address), size};
  const ssize_t count = process_vm_readv(process(), &here, 1, &there, 1, 0);
  is_hidden_ |= count < 0 && errno != EFAULT && errno != ESRCH;
  return count == static_cast<ssize_t>(size);
}

bool HeldCall::Write(uint64_t address, const void* from, size_t size) const {
  const iovec here = {const_cast<void*>(from), size};
  const iovec there = {reinterpret_cast<void*>(address), size};
  return process_vm_writev(process(), &here, 1, &there, 1, 0) ==
         static_cast<ssize_t>(size);
}

std::optional<std::string> HeldCall::ReadText(uint64_t address) {
  // No piece crosses into a page that the text may not reach.
  constexpr size_t kPage = 4096;
  char piece[256];
  std::string text;
  while (text.size() < PATH_MAX) {
    const uint64_t from = address + text.size();
    const size_t size = std::min(sizeof piece, kPage - from % kPage);
    if (!Read(from, piece, size)) break;
    const size_t length = strnlen(piece, size);
    text.append(piece, length);
    if (length < size) return text;
  }
  return std::nullopt;
}

std::optional<std::string> HeldCall::PathOf(int descriptor) {
  const std::string link =
      descriptor == AT_FDCWD
          ? absl::StrCat("/proc/", process(), "/cwd")
          : absl::StrCat("/proc/", process(), "/fd/", descriptor);
  char target[PATH_MAX];
  const ssize_t size = readlink(link.c_str(), target, sizeof target);
  is_hidden_ |= size < 0 && errno != ENOENT;
  // A pipe, a socket and a deleted file have names that are no paths.
  if (size <= 0 || target[0] != '/') return std::nullopt;
  std::string path(target, size);
  if (path.ends_with(" (deleted)")) return std::nullopt;
  return path;
}

}  // namespace penstock::runner::internal
