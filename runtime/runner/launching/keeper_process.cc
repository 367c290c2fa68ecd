// A keeper is a fork of a process with threads, so nothing here takes a lock or
// uses the heap. Once the runner is dead, every call that the filter holds
// fails, so an observed keeper opens what it needs beforehand.

#include "penstock/runtime/runner/launching/keeper_process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <climits>
#include <csignal>
#include <cstring>
#include <ctime>

#include "penstock/runtime/runner/launching/starter.h"
#include "penstock/runtime/runner/observing/system_calls.h"

namespace penstock::runner::internal {
namespace {

// This is the time from SIGTERM to SIGKILL.
constexpr int64_t kGraceMs = 5'000;
constexpr int64_t kCleanUpMs = 60'000;
constexpr int64_t kNever = INT64_MAX;

int64_t NowMs() {
  timespec now = {};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

// Returns -1 if the kernel keeps no list of children.
int OpenListOfChildren() {
  return open("/proc/thread-self/children", O_RDONLY | O_CLOEXEC);
}

int OpenSignalOfEndedChild() {
  sigset_t child_ended;
  sigemptyset(&child_ended);
  sigaddset(&child_ended, SIGCHLD);
  return signalfd(-1, &child_ended, SFD_CLOEXEC | SFD_NONBLOCK);
}

class KeeperProcess {
 public:
  KeeperProcess(int socket, pid_t runner)
      : socket_(socket),
        runner_(static_cast<int>(syscall(SYS_pidfd_open, runner, 0))),
        children_(OpenListOfChildren()),
        signals_(OpenSignalOfEndedChild()) {}

  [[noreturn]] void Serve() {
    while (true) {
      pollfd events[] = {
          {socket_, POLLIN}, {runner_, POLLIN}, {signals_, POLLIN}};
      const int64_t due = std::min(timeout_at_, kill_at_);
      poll(events, std::size(events),
           due == kNever ? -1
                         : static_cast<int>(
                               std::clamp<int64_t>(due - NowMs(), 0, INT_MAX)));
      if (events[2].revents != 0) Reap();
      if (events[1].revents != 0 || (events[0].revents != 0 && !Obey()))
        Leave();
      if (timeout_at_ <= NowMs()) {
        report_.timed_out = 1;
        Stop();
      }
      if (kill_at_ <= NowMs()) Kill();
    }
  }

 private:
  // Returns false if the runner has gone.
  bool Obey() {
    KeeperOrder order;
    int descriptors[kMaxPassedDescriptors] = {-1, -1, -1};
    if (!ReceiveWithDescriptors(socket_, &order, sizeof order, descriptors))
      return false;
    if (order.kind != KeeperOrder::Kind::kStart) {
      if (process_ != 0)
        order.kind == KeeperOrder::Kind::kStop && !stopping_ ? Stop() : Kill();
      return true;
    }
    if (descriptors[2] >= 0) {
      close(held_);
      held_ = descriptors[2];
    }
    if (!ReceiveWords(order)) return false;
    prctl(PR_SET_CHILD_SUBREAPER, order.adopts, 0, 0, 0);
    report_ = {};
    stopping_ = false;
    process_ = Spawn(program_, command_, descriptors[0], descriptors[1]);
    close(descriptors[0]);
    close(descriptors[1]);
    if (process_ == 0)
      return SendWithDescriptors(socket_, &report_, sizeof report_);
    if (order.timeout_ms >= 0) timeout_at_ = NowMs() + order.timeout_ms;
    return true;
  }

  bool ReceiveWords(const KeeperOrder& order) {
    const size_t pointers = order.command_words + order.variables +
                            order.clean_up_words + order.mount_words + 4;
    const size_t size = pointers * sizeof(char*) + order.text_bytes;
    char** next = static_cast<char**>(starter_.Reserve(size));
    if (next == nullptr) return false;
    char* text = reinterpret_cast<char*>(next + pointers);
    if (!ReceiveWithDescriptors(socket_, text, order.text_bytes)) return false;
    program_ = text;
    const auto take_list = [&](size_t count) {
      char** const list = next;
      for (size_t i = 0; i < count; ++i)
        *next++ = text += std::strlen(text) + 1;
      *next++ = nullptr;
      return list;
    };
    command_ = take_list(order.command_words);
    variables_ = take_list(order.variables);
    clean_up_ = take_list(order.clean_up_words);
    mounts_ = take_list(order.mount_words);
    return true;
  }

  // Returns 0, with the cause in the report, if the program cannot be started.
  pid_t Spawn(const char* program, char** command, int output, int errors) {
    const Starter::Started started = starter_.Start(
        {program, command, variables_, output, errors,
         command == command_ && *mounts_ != nullptr ? mounts_ : nullptr});
    report_.error = started.error;
    report_.inherited_kib = started.inherited_kib;
    return started.process;
  }

  // Is like waitpid(), and adds what the child used to the report.
  pid_t Collect(pid_t child, int* status = nullptr, int options = 0) {
    rusage usage = {};
    const pid_t ended = wait4(child, status, options, &usage);
    for (const timeval& time : {usage.ru_utime, usage.ru_stime})
      report_.cpu_microseconds += time.tv_sec * 1'000'000 + time.tv_usec;
    report_.peak_kib = std::max<int64_t>(report_.peak_kib, usage.ru_maxrss);
    return ended;
  }

  void Stop() {
    if (process_ != 0) kill(-process_, SIGTERM);
    stopping_ = true;
    timeout_at_ = kNever;
    kill_at_ = std::min(kill_at_, NowMs() + kGraceMs);
  }

  void Kill() {
    if (process_ != 0) kill(-process_, SIGKILL);
    stopping_ = true;
    timeout_at_ = kill_at_ = kNever;
  }

  void Reap() {
    signalfd_siginfo signal;
    while (read(signals_, &signal, sizeof signal) > 0) {
    }
    siginfo_t ended = {};
    while (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           ended.si_pid != 0) {
      if (ended.si_pid == process_) {
        Finish();
      } else {
        Collect(ended.si_pid);
      }
      ended.si_pid = 0;
    }
  }

  void Finish() {
    // Until the leader is reaped, no other group can have its number.
    const pid_t group = process_;
    kill(-group, SIGKILL);
    Collect(group, &report_.wait_status);
    process_ = 0;
    timeout_at_ = kill_at_ = kNever;
    if (HasChildren()) {
      EndChildren(report_.wait_status == 0 && !stopping_ ? group : 0);
      report_.has_survivors = HasChildren();
    }
    // One more held call shows the observer whether it missed the task's last.
    access("", F_OK);
    SendWithDescriptors(socket_, &report_, sizeof report_);
  }

  bool HasChildren() {
    pid_t ended = 0;
    while ((ended = Collect(-1, nullptr, WNOHANG)) > 0) {
    }
    return ended == 0;
  }

  // Kills and reaps the children in `group`, or for 0 all of them. Their own
  // children then become this process's, and are looked at in turn.
  void EndChildren(pid_t group) {
    for (bool any = true; any;) {
      any = false;
      char list[16 << 10];
      const ssize_t size = pread(children_, list, sizeof list, 0);
      const char* const end = list + std::max<ssize_t>(size, 0);
      for (const char* at = list; at < end; ++at) {
        pid_t child = 0;
        at = std::from_chars(at, end, child).ptr;
        // A number that is not followed by a space was cut short.
        const bool is_meant = at < end && child > 0 &&
                              child != starter_.process() &&
                              (group == 0 || getpgid(child) == group);
        if (is_meant && kill(child, SIGKILL) == 0) {
          Collect(child);
          any = true;
        }
      }
    }
  }

  [[noreturn]] void Leave() {
    const bool was_running = process_ != 0;
    Kill();
    EndChildren(0);
    if (was_running && clean_up_[0] != nullptr) {
      report_ = {};
      const pid_t cleaner =
          Spawn(clean_up_[0], clean_up_, STDIN_FILENO, STDIN_FILENO);
      pollfd ended = {static_cast<int>(syscall(SYS_pidfd_open, cleaner, 0)),
                      POLLIN};
      if (ended.fd >= 0) poll(&ended, 1, kCleanUpMs);
    }
    starter_.End();
    _exit(0);
  }

  const int socket_;
  const int runner_;
  const int children_;
  const int signals_;
  // The locked folder of the run's tasks.
  int held_ = -1;

  // The words of the latest order are in the starter's memory.
  Starter starter_{signals_};
  const char* program_ = nullptr;
  char** command_ = nullptr;
  char** variables_ = nullptr;
  char** clean_up_ = nullptr;
  char** mounts_ = nullptr;

  // It is 0 while the keeper is idle.
  pid_t process_ = 0;
  bool stopping_ = false;
  int64_t timeout_at_ = kNever;
  int64_t kill_at_ = kNever;
  KeeperReport report_;
};

union ControlMessage {
  cmsghdr header;
  char bytes[CMSG_SPACE(kMaxPassedDescriptors * sizeof(int))];
};

}  // namespace

bool SendWithDescriptors(int socket, const void* bytes, size_t size,
                         std::span<const int> descriptors) {
  iovec rest = {const_cast<void*>(bytes), size};
  msghdr message = {.msg_iov = &rest, .msg_iovlen = 1};
  ControlMessage control = {};
  if (!descriptors.empty()) {
    control.header = {CMSG_LEN(descriptors.size_bytes()), SOL_SOCKET,
                      SCM_RIGHTS};
    std::memcpy(CMSG_DATA(&control.header), descriptors.data(),
                descriptors.size_bytes());
    message.msg_control = &control;
    message.msg_controllen = CMSG_SPACE(descriptors.size_bytes());
  }
  while (rest.iov_len > 0) {
    const long count = TEMP_FAILURE_RETRY(
        syscall(SYS_sendmsg, socket, &message, MSG_NOSIGNAL, kUnobservedSend));
    if (count <= 0) return false;
    rest = {static_cast<char*>(rest.iov_base) + count, rest.iov_len - count};
    message.msg_controllen = 0;
  }
  return true;
}

bool ReceiveWithDescriptors(int socket, void* bytes, size_t size,
                            std::span<int> descriptors) {
  for (iovec rest = {bytes, size}; rest.iov_len > 0;) {
    ControlMessage control = {};
    msghdr message = {.msg_iov = &rest,
                      .msg_iovlen = 1,
                      .msg_control = &control,
                      .msg_controllen = sizeof control};
    const ssize_t count =
        TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC));
    if (count <= 0) return false;
    rest = {static_cast<char*>(rest.iov_base) + count, rest.iov_len - count};
    if (message.msg_controllen == 0) continue;
    std::memcpy(descriptors.data(), CMSG_DATA(&control.header),
                std::min(descriptors.size_bytes(),
                         control.header.cmsg_len - CMSG_LEN(0)));
  }
  return true;
}

void RunKeeper(int socket, pid_t runner, std::span<const sock_filter> filter) {
  // A signal to the runner's group, or to all of its name, must leave the
  // keeper.
  setsid();
  prctl(PR_SET_NAME, "task-keeper", 0, 0, 0);
  // Tasks must not inherit the signals that the runner ignores.
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);

  constexpr int kSocket = STDERR_FILENO + 1;
  dup2(socket, kSocket);
  fcntl(kSocket, F_SETFD, FD_CLOEXEC);
  closefrom(kSocket + 1);
  const int null = open("/dev/null", O_RDWR);
  for (int stream = 0; stream < kSocket; ++stream) dup2(null, stream);
  if (null > kSocket) close(null);

  KeeperProcess keeper(kSocket, runner);
  const int listener = filter.empty() ? 0 : InstallFilter(filter);
  const KeeperReport ready = {.error = std::max(-listener, 0)};
  const bool sent = SendWithDescriptors(kSocket, &ready, sizeof ready,
                                        {&listener, listener > 0 ? 1U : 0U});
  if (!sent || listener < 0) _exit(0);
  if (listener > 0) close(listener);
  keeper.Serve();
}

}  // namespace penstock::runner::internal
