#include "penstock/runtime/runner/observing/system_calls.h"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <vector>

namespace penstock::runner::internal {
namespace {

constexpr int8_t kNone = SystemCall::kNone;

// These are newer than the oldest kernel headers that Penstock builds with.
constexpr int kFchmodat2 = 452;
constexpr unsigned kWaitKillably = 1U << 5;

// The calls of the x32 ABI have this bit, and all others have lower numbers.
constexpr uint32_t kX32Bit = 0x40000000;

constexpr SystemCall Escape(int number, const char* name) {
  return {.number = number, .deed = Deed::kEscape, .name = name};
}

// For a rename or a hard link, the second path follows the first in the same
// form. For an address, `path` points to it and the next argument is its size.
constexpr SystemCall kCalls[] = {
    {SYS_openat, Deed::kOpen, 0, 1, 2},
    {SYS_open, Deed::kOpen, kNone, 0, 1},
    {SYS_openat2, Deed::kOpenHow, 0, 1, 2},
    {SYS_creat, Deed::kCreate, kNone, 0},
    {SYS_execve, Deed::kRun, kNone, 0},
    {SYS_execveat, Deed::kRun, 0, 1, 4},
    {SYS_stat, Deed::kGlance, kNone, 0},
    {SYS_lstat, Deed::kGlance, kNone, 0, kNone, false},
    {SYS_newfstatat, Deed::kGlance, 0, 1, 3},
    {SYS_statx, Deed::kGlance, 0, 1, 2},
    {SYS_access, Deed::kGlance, kNone, 0},
    {SYS_faccessat, Deed::kGlance, 0, 1},
    {SYS_faccessat2, Deed::kGlance, 0, 1, 3},
    {SYS_readlink, Deed::kGlance, kNone, 0, kNone, false},
    {SYS_readlinkat, Deed::kGlance, 0, 1, kNone, false},
    {SYS_chdir, Deed::kEnter, kNone, 0},
    {SYS_getdents, Deed::kList, 0},
    {SYS_getdents64, Deed::kList, 0},
    {SYS_truncate, Deed::kTruncate, kNone, 0},
    {SYS_mkdir, Deed::kMakeFolder, kNone, 0, kNone, false},
    {SYS_mkdirat, Deed::kMakeFolder, 0, 1, kNone, false},
    {SYS_mknod, Deed::kMakeEntry, kNone, 0, kNone, false},
    {SYS_mknodat, Deed::kMakeEntry, 0, 1, kNone, false},
    {SYS_symlink, Deed::kMakeEntry, kNone, 1, kNone, false},
    {SYS_symlinkat, Deed::kMakeEntry, 1, 2, kNone, false},
    {SYS_unlink, Deed::kRemove, kNone, 0, kNone, false},
    {SYS_unlinkat, Deed::kRemove, 0, 1, kNone, false},
    {SYS_rmdir, Deed::kRemove, kNone, 0, kNone, false},
    {SYS_rename, Deed::kRename, kNone, 0, kNone, false},
    {SYS_renameat, Deed::kRename, 0, 1, kNone, false},
    {SYS_renameat2, Deed::kRename, 0, 1, 4, false},
    {SYS_link, Deed::kHardLink, kNone, 0, kNone, false},
    {SYS_linkat, Deed::kHardLink, 0, 1, 4, false},
    {SYS_chmod, Deed::kSetMetadata, kNone, 0},
    {SYS_fchmod, Deed::kSetMetadata, 0},
    {SYS_fchmodat, Deed::kSetMetadata, 0, 1},
    {kFchmodat2, Deed::kSetMetadata, 0, 1, 3},
    {SYS_chown, Deed::kSetMetadata, kNone, 0},
    {SYS_fchown, Deed::kSetMetadata, 0},
    {SYS_lchown, Deed::kSetMetadata, kNone, 0, kNone, false},
    {SYS_fchownat, Deed::kSetMetadata, 0, 1, 4},
    {SYS_utime, Deed::kSetMetadata, kNone, 0},
    {SYS_utimes, Deed::kSetMetadata, kNone, 0},
    {SYS_futimesat, Deed::kSetMetadata, 0, 1},
    {SYS_utimensat, Deed::kSetMetadata, 0, 1, 3},
    {SYS_setxattr, Deed::kSetMetadata, kNone, 0},
    {SYS_lsetxattr, Deed::kSetMetadata, kNone, 0, kNone, false},
    {SYS_fsetxattr, Deed::kSetMetadata, 0},
    {SYS_removexattr, Deed::kSetMetadata, kNone, 0},
    {SYS_lremovexattr, Deed::kSetMetadata, kNone, 0, kNone, false},
    {SYS_fremovexattr, Deed::kSetMetadata, 0},
    {SYS_getxattr, Deed::kGetAttribute},
    {SYS_lgetxattr, Deed::kGetAttribute},
    {SYS_fgetxattr, Deed::kGetAttribute},
    {SYS_connect, Deed::kReach, kNone, 1},
    {SYS_sendto, Deed::kReach, kNone, 4},
    {SYS_sendmsg, Deed::kSendMessage, kNone, 1},
    {SYS_sendmmsg, Deed::kSendMessage, kNone, 1},
    {SYS_bind, Deed::kBind, kNone, 1},
    {SYS_listen, Deed::kListen},
    {SYS_rt_sigaction, Deed::kHandleSignal},
    Escape(SYS_chroot, "chroot"),
    Escape(SYS_pivot_root, "pivot_root"),
    Escape(SYS_mount, "mount"),
    Escape(SYS_move_mount, "mount"),
    Escape(SYS_setns, "setns"),
    Escape(SYS_open_by_handle_at, "open_by_handle_at"),
    Escape(SYS_io_uring_setup, "io_uring"),
};

sock_filter Load(size_t offset) {
  return BPF_STMT(BPF_LD | BPF_W | BPF_ABS, static_cast<uint32_t>(offset));
}

// Loads the lower or the upper half of an argument.
sock_filter LoadArgument(int position, bool upper = false) {
  return Load(offsetof(seccomp_data, args) + 8 * position + (upper ? 4 : 0));
}

// Skips `if_true` or `if_false` instructions.
sock_filter Jump(uint16_t test, uint32_t value, size_t if_true,
                 size_t if_false) {
  return BPF_JUMP(BPF_JMP | test | BPF_K, value, static_cast<uint8_t>(if_true),
                  static_cast<uint8_t>(if_false));
}

constexpr sock_filter kAllow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
constexpr sock_filter kHold = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF);

// Holds a call that sets what happens on a signal which a program goes on
// after.
std::vector<sock_filter> SignalDecision() {
  constexpr int kSignals[] = {SIGCHLD, SIGALRM, SIGVTALRM, SIGPROF,
                              SIGUSR1, SIGUSR2, SIGIO,     SIGURG};
  constexpr int kFirstRealTimeSignal = 32;
  std::vector<sock_filter> decision = {
      LoadArgument(1),
      Jump(BPF_JEQ, 0, 0, 3),
      LoadArgument(1, /*upper=*/true),
      Jump(BPF_JEQ, 0, 0, 1),
      kAllow,
      LoadArgument(0),
      Jump(BPF_JGE, kFirstRealTimeSignal, 0, 1),
      kHold};
  for (const int signal : kSignals)
    decision.insert(decision.end(), {Jump(BPF_JEQ, signal, 0, 1), kHold});
  decision.push_back(kAllow);
  return decision;
}

// Returns the instructions that decide on a call, once its number has matched.
std::vector<sock_filter> Decision(const SystemCall& call) {
  // This is how the C library does fstat(), on a file whose opening was seen.
  if (call.number == SYS_newfstatat || call.number == SYS_statx) {
    return {LoadArgument(call.flags), Jump(BPF_JSET, AT_EMPTY_PATH, 0, 1),
            kAllow, kHold};
  }
  // With no address this is send(), on a socket whose connecting was seen.
  if (call.number == SYS_sendto) {
    return {LoadArgument(call.path),
            Jump(BPF_JEQ, 0, 0, 3),
            LoadArgument(call.path, /*upper=*/true),
            Jump(BPF_JEQ, 0, 0, 1),
            kAllow,
            kHold};
  }
  if (call.number == SYS_rt_sigaction) return SignalDecision();
  if (call.number == SYS_sendmsg) {
    return {LoadArgument(3), Jump(BPF_JEQ, kUnobservedSend, 0, 1), kAllow,
            kHold};
  }
  return {kHold};
}

std::vector<sock_filter> MakeFilter() {
  std::vector<sock_filter> filter = {Load(offsetof(seccomp_data, arch)),
                                     Jump(BPF_JEQ, AUDIT_ARCH_X86_64, 1, 0),
                                     kHold,
                                     Load(offsetof(seccomp_data, nr)),
                                     Jump(BPF_JGE, kX32Bit, 0, 1),
                                     kHold};
  for (const SystemCall& call : kCalls) {
    const std::vector<sock_filter> decision = Decision(call);
    filter.push_back(Jump(BPF_JEQ, call.number, 0, decision.size()));
    filter.insert(filter.end(), decision.begin(), decision.end());
  }
  filter.push_back(kAllow);
  return filter;
}

}  // namespace

const SystemCall* FindSystemCall(uint32_t architecture, int number) {
  if (architecture != AUDIT_ARCH_X86_64) return nullptr;
  for (const SystemCall& call : kCalls) {
    if (call.number == number) return &call;
  }
  return nullptr;
}

std::span<const sock_filter> ObservingFilter() {
  static const auto* const filter = new std::vector(MakeFilter());
  return *filter;
}

int InstallFilter(std::span<const sock_filter> filter) {
  const sock_fprog program = {static_cast<unsigned short>(filter.size()),
                              const_cast<sock_filter*>(filter.data())};
  // TSYNC_ESRCH has no effect here. It makes kernels before 5.7 refuse, some of
  // which could hold a call but not let it go on.
  unsigned flags = SECCOMP_FILTER_FLAG_NEW_LISTENER |
                   SECCOMP_FILTER_FLAG_SPEC_ALLOW |
                   SECCOMP_FILTER_FLAG_TSYNC_ESRCH | kWaitKillably;
  bool may_gain_privileges = true;
  while (true) {
    const long listener =
        syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
    if (listener >= 0) return static_cast<int>(listener);
    if (errno == EINVAL && (flags & kWaitKillably) != 0) {
      flags &= ~kWaitKillably;
    } else if (errno == EACCES && may_gain_privileges) {
      // Only an administrator may filter processes that can still use setuid.
      prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
      may_gain_privileges = false;
    } else {
      return -errno;
    }
  }
}

}  // namespace penstock::runner::internal
