#include "penstock/runtime/runner/launching/keepers.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "penstock/runtime/runner/launching/keeper_process.h"
#include "penstock/runtime/runner/observing/observer.h"
#include "penstock/runtime/runner/workflow/paths.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

using ::penstock::internal::Invalid;

absl::Status CannotObserve(int error) {
  if (error == EBUSY)
    return absl::UnimplementedError(
        "another run or a sandbox observes this one");
  if (error == EINVAL)
    return absl::UnimplementedError(
        "this kernel lacks what Linux 5.7 has for that");
  return absl::UnimplementedError(absl::StrCat(
      "the system refuses a seccomp filter (", std::strerror(error), ")"));
}

// Returns the order to start a process, followed by its words.
absl::StatusOr<std::string> StartOrder(const ProcessSpec& spec) {
  if (spec.command.empty()) return Invalid("its command is empty");
  std::string program = spec.program;
  if (program.empty()) {
    PENSTOCK_ASSIGN_OR_RETURN(program, FindProgram(spec.command.front()));
  }
  std::vector<std::string> clean_up = spec.clean_up;
  if (!clean_up.empty()) {
    PENSTOCK_ASSIGN_OR_RETURN(clean_up.front(), FindProgram(clean_up.front()));
  }

  std::string message(sizeof(KeeperOrder), '\0');
  message.append(program.c_str()) += '\0';
  for (const auto* words : {&spec.command, &spec.environment,
                            &std::as_const(clean_up), &spec.mounts}) {
    for (const std::string& word : *words) {
      if (word.find('\0') != word.npos) {
        if (words != &spec.command)
          return Invalid("one of its variables holds a NUL byte");
        return Invalid("argument ", &word - words->data(),
                       " of its command holds a NUL byte");
      }
      (message += word) += '\0';
    }
  }
  const KeeperOrder order = {
      .command_words = static_cast<uint32_t>(spec.command.size()),
      .variables = static_cast<uint32_t>(spec.environment.size()),
      .clean_up_words = static_cast<uint32_t>(clean_up.size()),
      .mount_words = static_cast<uint32_t>(spec.mounts.size()),
      .text_bytes = message.size() - sizeof(KeeperOrder),
      .timeout_ms = spec.timeout > absl::Hours(1e6)
                        ? -1
                        : absl::ToInt64Milliseconds(spec.timeout),
      .adopts = spec.owns_descendants};
  std::memcpy(message.data(), &order, sizeof order);
  return message;
}

absl::Status StatusOf(const KeeperReport& report, const ProcessSpec& spec) {
  if (report.error == E2BIG) {
    return Invalid(
        "its command is too long: Linux takes 128 KiB in one argument, so "
        "pass large values as artifacts");
  }
  if (report.error != 0) {
    return absl::ErrnoToStatus(
        report.error,
        absl::StrCat("cannot start ", spec.command.front(),
                     spec.mounts.empty() ? "" : " with its mounts"));
  }
  if (report.timed_out != 0) {
    return absl::DeadlineExceededError("timed out after " +
                                       absl::FormatDuration(spec.timeout));
  }
  if (const int status = report.wait_status; WIFSIGNALED(status)) {
    return absl::AbortedError(absl::StrCat("killed by signal ",
                                           WTERMSIG(status), " (",
                                           strsignal(WTERMSIG(status)), ")"));
  }
  return ExitStatus(WEXITSTATUS(report.wait_status));
}

void AddUsage(const KeeperReport& report, Usage& usage) {
  if (report.error != 0) return;
  usage.cpu_time = usage.cpu_time.value_or(absl::ZeroDuration()) +
                   absl::Microseconds(report.cpu_microseconds);
  if (report.peak_kib > report.inherited_kib) {
    usage.peak_memory_bytes =
        std::max(usage.peak_memory_bytes.value_or(0), report.peak_kib * 1024);
  }
}

int OpenLog(const std::string& path) {
  return open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
}

}  // namespace

// The runner's end of one keeper.
class Keepers::Keeper {
 public:
  static absl::StatusOr<std::unique_ptr<Keeper>> Start(bool observed) {
    const auto filter =
        observed ? ObservingFilter() : std::span<const sock_filter>();
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
      return absl::ErrnoToStatus(errno, "cannot start a process");
    }
    // The child must not run this process's handlers.
    sigset_t all;
    sigset_t blocked;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &blocked);
    const pid_t runner = getpid();
    const pid_t process = fork();
    if (process == 0) RunKeeper(ends[1], runner, filter);
    const int error = errno;
    pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
    close(ends[1]);
    auto keeper = std::make_unique<Keeper>(process, ends[0]);
    if (process < 0)
      return absl::ErrnoToStatus(error, "cannot start a process");

    KeeperReport ready;
    if (!ReceiveWithDescriptors(ends[0], &ready, sizeof ready,
                                {&keeper->listener_, 1})) {
      return absl::UnavailableError("cannot start a process");
    }
    if (ready.error != 0) return CannotObserve(ready.error);
    if (observed && !keeper->is_observed())
      return absl::ErrnoToStatus(EMFILE, "cannot start a process");
    if (!observed) return keeper;
    if (!CanLookInto(process)) {
      return absl::UnimplementedError(
          "the system does not let Penstock look into its processes");
    }
    PreferDirectHandOver(keeper->listener_);
    return keeper;
  }

  Keeper(pid_t process, int socket) : process_(process), socket_(socket) {}

  ~Keeper() {
    Dismiss();
    if (is_observed()) close(listener_);
    if (process_ > 0) TEMP_FAILURE_RETRY(waitpid(process_, nullptr, 0));
    close(socket_);
  }

  bool is_observed() const { return listener_ >= 0; }

  // Makes the keeper kill what it has started, and exit.
  void Dismiss() const { shutdown(socket_, SHUT_RDWR); }

  // Returns nothing if the keeper has died.
  std::optional<KeeperReport> Run(const std::string& order,
                                  std::span<const int> descriptors,
                                  Stopper& stop, Observer* observer) {
    if (!SendWithDescriptors(socket_, order.data(), order.size(), descriptors))
      return std::nullopt;
    stop.Listen([this] { Send(KeeperOrder::Kind::kStop); });
    const absl::Cleanup stop_listening = [&stop] { stop.Listen(nullptr); };
    while (observer != nullptr && AwaitCall()) {
      observer->Serve(listener_);
      if (observer->is_lost()) Send(KeeperOrder::Kind::kKill);
    }
    KeeperReport report;
    const bool has_report =
        ReceiveWithDescriptors(socket_, &report, sizeof report);
    return has_report ? std::optional(report) : std::nullopt;
  }

  // Lets the calls of surviving processes go on, until Dismiss().
  void LetCallsThrough() const {
    while (is_observed() && AwaitCall()) {
      if (const auto call = HeldCall::Receive(listener_)) call->Answer();
    }
  }

 private:
  // Returns false once the keeper has something to say, or is gone.
  bool AwaitCall() const {
    pollfd events[] = {{socket_, POLLIN}, {listener_, POLLIN}};
    TEMP_FAILURE_RETRY(poll(events, std::size(events), -1));
    return events[0].revents == 0 && (events[1].revents & POLLIN) != 0;
  }

  void Send(KeeperOrder::Kind kind) const {
    const KeeperOrder order = {.kind = kind};
    SendWithDescriptors(socket_, &order, sizeof order);
  }

  const pid_t process_;
  const int socket_;
  int listener_ = -1;
};

absl::Status ExitStatus(int code) {
  if (code == 0) return absl::OkStatus();
  return absl::UnknownError(absl::StrCat("exit status ", code));
}

absl::StatusOr<std::string> FindProgram(const std::string& name) {
  if (name.find('/') != name.npos) return name;
  const char* folders = std::getenv("PATH");
  for (const std::string_view folder :
       absl::StrSplit(folders != nullptr ? folders : "/bin:/usr/bin", ':')) {
    const std::string path = JoinPath(folder.empty() ? "." : folder, name);
    if (struct stat info = {}; stat(path.c_str(), &info) == 0 &&
                               S_ISREG(info.st_mode) &&
                               access(path.c_str(), X_OK) == 0) {
      return path;
    }
  }
  return absl::ErrnoToStatus(ENOENT, "cannot start " + name);
}

Keepers::Keepers(std::string tasks_folder)
    : tasks_folder_(std::move(tasks_folder)) {}

Keepers::~Keepers() { DismissAll(); }

void Keepers::DismissAll() {
  for (const auto& keeper : idle_) keeper->Dismiss();
  for (auto& [keeper, thread] : retired_) {
    keeper->Dismiss();
    thread.join();
  }
  retired_.clear();
  idle_.clear();
  if (locked_folder_ >= 0) close(std::exchange(locked_folder_, -1));
}

absl::Status Keepers::Run(const ProcessSpec& spec, Stopper& stop,
                          Observer* observer) {
  PENSTOCK_ASSIGN_OR_RETURN(const std::string order, StartOrder(spec));
  const int output = OpenLog(spec.log);
  if (output < 0) return absl::ErrnoToStatus(errno, "cannot write " + spec.log);
  const absl::Cleanup close_output = [output] { close(output); };
  const int errors = spec.error_log.empty() ? output : OpenLog(spec.error_log);
  if (errors < 0)
    return absl::ErrnoToStatus(errno, "cannot write " + spec.error_log);
  const absl::Cleanup close_errors = [&] {
    if (errors != output) close(errors);
  };
  const int descriptors[] = {output, errors, LockedFolder()};

  PENSTOCK_ASSIGN_OR_RETURN(std::unique_ptr<Keeper> keeper,
                            Take(observer != nullptr));
  const std::optional<KeeperReport> report = keeper->Run(
      order, {descriptors, descriptors[2] < 0 ? 2U : 3U}, stop, observer);
  if (!report)
    return absl::DataLossError("the process that kept it was killed");
  if (spec.usage != nullptr) AddUsage(*report, *spec.usage);

  const std::lock_guard lock(mutex_);
  if (report->has_survivors != 0) {
    if (observer != nullptr) observer->NoteSurvivors();
    std::thread thread(&Keeper::LetCallsThrough, keeper.get());
    retired_.emplace_back(std::move(keeper), std::move(thread));
  } else {
    idle_.push_back(std::move(keeper));
  }
  return StatusOf(*report, spec);
}

absl::StatusOr<std::string> Keepers::OutputOf(ProcessSpec spec, Stopper& stop) {
  const int output = memfd_create("output", MFD_CLOEXEC);
  if (output < 0) return absl::ErrnoToStatus(errno, "cannot keep its output");
  const absl::Cleanup close_output = [output] { close(output); };
  const int errors = memfd_create("errors", MFD_CLOEXEC);
  if (errors < 0) return absl::ErrnoToStatus(errno, "cannot keep its output");
  const absl::Cleanup close_errors = [errors] { close(errors); };
  spec.log = absl::StrCat("/proc/self/fd/", output);
  spec.error_log = absl::StrCat("/proc/self/fd/", errors);

  const absl::Status status = Run(spec, stop);
  if (status.ok()) return penstock::internal::ReadFile(spec.log);
  std::string reason =
      penstock::internal::ReadFile(spec.error_log).value_or("");
  absl::StripAsciiWhitespace(&reason);
  if (reason.empty()) return status;
  return absl::Status(status.code(), reason.substr(0, reason.find('\n')));
}

absl::StatusOr<std::unique_ptr<Keepers::Keeper>> Keepers::Take(bool observed) {
  std::unique_lock lock(mutex_);
  if (observed) PENSTOCK_RETURN_IF_ERROR(cannot_observe_);
  for (auto& idle : idle_) {
    if (idle->is_observed() != observed) continue;
    std::swap(idle, idle_.back());
    std::unique_ptr<Keeper> keeper = std::move(idle_.back());
    idle_.pop_back();
    return keeper;
  }
  lock.unlock();
  absl::StatusOr<std::unique_ptr<Keeper>> keeper = Keeper::Start(observed);
  lock.lock();
  if (absl::IsUnimplemented(keeper.status())) cannot_observe_ = keeper.status();
  return keeper;
}

int Keepers::LockedFolder() {
  const std::lock_guard lock(mutex_);
  if (locked_folder_ < 0) {
    locked_folder_ =
        open(tasks_folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (locked_folder_ >= 0) TEMP_FAILURE_RETRY(flock(locked_folder_, LOCK_SH));
  }
  return locked_folder_;
}

}  // namespace penstock::runner::internal
