#include "penstock/runtime/runner/observing/observer.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/runner/observing/executables.h"
#include "penstock/runtime/runner/observing/python_cache.h"
#include "penstock/runtime/runner/observing/socket_address.h"
#include "penstock/runtime/runner/workflow/paths.h"

namespace penstock::runner::internal {
namespace {

// The kernel allows this many interpreters of interpreters.
constexpr int kMaxInterpreters = 5;

// Programs look up users' names and write to the system's log through these.
constexpr std::string_view kSystemServices[] = {
    "/dev/log", "/run/nscd", "/run/systemd/journal", "/run/systemd/userdb",
    "/var/lib/sss/pipes"};

bool IsProtected(const Destination& place) {
  return place.zone == Zone::kInput || place.zone == Zone::kBesideInput;
}

bool IsFolder(const Destination& place) {
  return place.exists() && S_ISDIR(place.info.st_mode);
}

// These programs look at their destination only to choose how to replace it.
bool IsProber(std::string_view program) {
  return program == "cp" || program == "mv" || program == "install" ||
         program == "rm";
}

// Whether mkdtemp() or mktemp could have chosen this name.
bool LooksRandom(std::string_view name) {
  return name.starts_with("tmp") ||
         std::ranges::any_of(name, absl::ascii_isupper);
}

}  // namespace

Observer::Observer(const Task& task, Digests& digests, CodeVersions& versions,
                   Digests::GiveUp give_up)
    : working_directory_(task.working_directory),
      // The root is outside the inputs even if one of them is a folder above
      // it.
      ledger_(digests, versions, std::move(give_up), task.working_directory,
              resolver_.SetZone(task.root, Zone::kOutside, Last::kFollow)),
      on_checkpoint_(task.on_checkpoint),
      is_mounting_(task.has_mounts),
      temporary_folders_{task.temporary_folder, "/tmp", "/var/tmp",
                         "/dev/shm"} {
  const auto add = [&](const std::string& path, Zone zone, Last last) {
    std::string real = resolver_.SetZone(path, zone, last);
    for (std::string_view above = ParentOf(real);
         ancestors_.emplace(above).second; above = ParentOf(above)) {
    }
    return real;
  };
  for (const std::string& input : task.inputs) {
    if (const std::string_view folder = TaskFolderOf(input, task.root);
        !folder.empty()) {
      add(std::string(folder), Zone::kBesideInput, Last::kKeep);
    }
  }
  for (const std::string& input : task.inputs) {
    add(input, Zone::kInput, Last::kKeep);
    add(input, Zone::kInput, Last::kFollow);
  }
  for (const std::string& path : task.own) add(path, Zone::kOwn, Last::kKeep);
  if (!task.checkpoint.empty()) {
    checkpoint_ = add(task.checkpoint, Zone::kOwn, Last::kKeep);
    ledger_.CollectNews();
  }
  for (std::string_view above = working_directory_;
       ancestors_.emplace(above).second; above = ParentOf(above)) {
  }
  // Folders that were resolved on the way may since have got a zone.
  if (!task.inputs.empty()) resolver_.ForgetFolders();
  for (const std::string& input : task.inputs) resolver_.ClaimLinks(input);
}

void Observer::Serve(int listener) {
  std::optional<HeldCall> call = HeldCall::Receive(listener);
  if (!call) return;
  process_ = call->process();
  signals_.Count(*call);
  int error = 0;
  if (const SystemCall* kind =
          FindSystemCall(call->architecture(), call->number())) {
    error = Handle(*kind, *call);
  } else {
    Miss("it ran a program for another processor");
  }
  if (call->is_hidden()) Miss("the system does not let Penstock look into it");
  if (!call->Answer(is_lost() ? ESTALE : error)) signals_.NoteUnanswered();
}

int Observer::Handle(const SystemCall& kind, HeldCall& call) {
  if (is_mounting_ && kind.deed != Deed::kRun) return 0;
  is_mounting_ = false;
  const uint64_t flags =
      kind.flags == SystemCall::kNone ? 0 : call.argument(kind.flags);
  // Where a call has no flags, a mode or a size follows its path.
  const uint64_t next = call.argument(std::max(kind.path, kind.flags) + 1);
  switch (kind.deed) {
    case Deed::kOpen:
      return Open(kind, call, flags, next);
    case Deed::kOpenHow: {
      uint64_t how[2] = {};
      return call.Read(flags, how, sizeof how)
                 ? Open(kind, call, how[0], how[1])
                 : 0;
    }
    case Deed::kCreate:
      return Open(kind, call, O_WRONLY | O_CREAT | O_TRUNC, next);
    case Deed::kRename:
      return Rename(kind, call);
    case Deed::kHardLink:
      return HardLink(kind, call);
    case Deed::kBind:
      return Bind(call, call.argument(kind.path), next);
    case Deed::kReach:
      Reach(call, call.argument(kind.path), next);
      return 0;
    case Deed::kSendMessage:
      if (msghdr message = {};
          call.Read(call.argument(kind.path), &message, sizeof message)) {
        Reach(call, reinterpret_cast<uint64_t>(message.msg_name),
              message.msg_namelen);
      }
      return 0;
    case Deed::kListen:
      if (has_port_ && footprint_.network.empty())
        footprint_.network = "a port of its own";
      return 0;
    case Deed::kHandleSignal:
      signals_.SeeHandler(call);
      return 0;
    case Deed::kGetAttribute:
      // The others hold access rights, which programs such as ls always ask
      // for.
      if (call.ReadText(call.argument(1)).value_or("").starts_with("user.")) {
        Miss("it read an extended attribute");
      }
      return 0;
    case Deed::kEscape:
      Miss(absl::StrCat("it used ", kind.name));
      return 0;
    default:
      break;
  }

  Last last = kind.follows && (flags & AT_SYMLINK_NOFOLLOW) == 0 ? Last::kFollow
                                                                 : Last::kKeep;
  if (kind.deed == Deed::kGlance && last == Last::kFollow)
    last = Last::kFollowOutsideInputs;
  const std::optional<Destination> place = Locate(kind, call, last);
  if (!place) return 0;
  switch (kind.deed) {
    case Deed::kRun:
      Run(call, *place);
      return 0;
    case Deed::kList:
      if (Counts(*place) && IsFolder(*place))
        ledger_.List(*place, probers_.contains(process_) ? Sight::kProbe
                                                         : Sight::kGlance);
      return 0;
    case Deed::kTruncate:
      return Alter(*place, Change::kModify, /*changes_content=*/true);
    case Deed::kSetMetadata:
      return Alter(*place, Change::kModify, /*changes_content=*/false);
    case Deed::kRemove:
      if (place->exists() && !S_ISREG(place->info.st_mode))
        resolver_.ForgetFolders();
      return Alter(*place, Change::kReplace, /*changes_content=*/true);
    case Deed::kMakeFolder:
      // A copy goes into its destination if that is a folder already.
      if (probers_.contains(process_) && Counts(*place))
        ledger_.See(*place, Sight::kGlance);
      return Create(*place, next == S_IRWXU && LooksRandom(NameOf(place->path))
                                ? Change::kMakeTemporary
                                : Change::kReplace);
    case Deed::kMakeEntry:
      return Create(*place, Change::kReplace);
    default:
      break;
  }
  See(*place, Sight::kGlance);
  return 0;
}

int Observer::Open(const SystemCall& kind, HeldCall& call, uint64_t flags,
                   uint64_t mode) {
  const auto has = [flags](uint64_t bits) { return (flags & bits) == bits; };
  const bool opens_content = !has(O_PATH) && !has(O_DIRECTORY);
  const bool reads = opens_content && (flags & O_ACCMODE) != O_WRONLY;
  const bool writes = opens_content && (flags & (O_ACCMODE | O_TRUNC)) != 0;
  const bool creates = opens_content && has(O_CREAT);
  Last last =
      reads && !writes && !creates ? Last::kFollowOutsideInputs : Last::kFollow;
  if (has(O_NOFOLLOW) || has(O_CREAT | O_EXCL)) last = Last::kKeep;
  const std::optional<Destination> place = Locate(kind, call, last);
  if (!place) return 0;
  wanted_terminal_ |= place->path == "/dev/tty";

  if (creates && (has(O_EXCL) || !place->exists())) {
    const bool like_mkstemp =
        has(O_EXCL | O_RDWR) && mode == (S_IRUSR | S_IWUSR);
    if (like_mkstemp) return Create(*place, Change::kMakeTemporary);
    if (has(O_EXCL) || has(O_TRUNC)) return Create(*place, Change::kReplace);
    // The next time, it would read what it writes now.
    if (reads) See(*place, Sight::kRead);
    return Create(*place, has(O_APPEND) ? Change::kAppend : Change::kModify);
  }
  const mode_t type = place->exists() ? place->info.st_mode & S_IFMT : 0;
  if ((type == S_IFIFO || type == S_IFBLK) && opens_content && Counts(*place) &&
      !ledger_.Created(place->path)) {
    ledger_.Obstruct(place->path, "is a pipe or a device, and it used that");
  }
  if (type != S_IFREG || !writes) {
    See(*place, reads ? Sight::kRead : Sight::kGlance);
    return 0;
  }
  if (has(O_TRUNC))
    return Alter(*place, Change::kReplace, /*changes_content=*/true);
  if (reads) See(*place, Sight::kRead);
  // A database tries to open its file for both, and then settles for reading.
  return Alter(*place, has(O_APPEND) ? Change::kAppend : Change::kModify,
               /*changes_content=*/!reads);
}

int Observer::Create(const Destination& place, Change change) {
  if (place.error != ENOENT || !place.is_last) {
    See(place, Sight::kGlance);
    return 0;
  }
  if (IsProtected(place)) {
    if (refused_path_.empty() && !IsInPythonCache(place.path))
      refused_path_ = place.path;
    return EROFS;
  }
  if (change == Change::kMakeTemporary &&
      !temporary_folders_.contains(std::string(ParentOf(place.path)))) {
    change = Change::kReplace;
  }
  ledger_.Pass(place, /*to_code=*/false);
  if (Counts(place)) ledger_.Write(place, change);
  return 0;
}

int Observer::Alter(const Destination& place, Change change,
                    bool changes_content) {
  if (!place.exists() || !place.is_last) {
    See(place, Sight::kGlance);
    return 0;
  }
  if (IsProtected(place)) {
    if (!refused_content_ && !IsInPythonCache(place.path)) {
      refused_path_ = place.path;
      refused_content_ = changes_content;
    }
    return EROFS;
  }
  ledger_.Pass(place, /*to_code=*/false);
  if (Counts(place)) ledger_.Write(place, change);
  return 0;
}

int Observer::Rename(const SystemCall& kind, HeldCall& call) {
  const auto from = Locate(kind, call, Last::kKeep);
  const auto to = Locate(kind, call, Last::kKeep, kind.path + 1);
  if (!from || !to) return 0;
  const uint64_t flags =
      kind.flags == SystemCall::kNone ? 0 : call.argument(kind.flags);
  if (!from->exists() || !to->is_last ||
      (to->exists() && (flags & RENAME_NOREPLACE) != 0)) {
    See(*from, Sight::kGlance);
    See(*to, Sight::kGlance);
    return 0;
  }
  // Moving a folder above an input would take the input along.
  if (ancestors_.contains(from->path)) return EBUSY;
  if (IsProtected(*from))
    return Alter(*from, Change::kReplace, /*changes_content=*/true);

  if ((flags & RENAME_EXCHANGE) != 0) See(*to, Sight::kRead);
  if (const int error =
          to->exists() ? Alter(*to, Change::kMoveOnto, /*changes_content=*/true)
                       : Create(*to, Change::kMoveOnto)) {
    return error;
  }
  if (!S_ISREG(from->info.st_mode) ||
      (to->exists() && !S_ISREG(to->info.st_mode))) {
    resolver_.ForgetFolders();
  }
  See(*from, Sight::kRead);
  return Alter(*from, Change::kMoveAway, /*changes_content=*/true);
}

int Observer::HardLink(const SystemCall& kind, HeldCall& call) {
  const bool follows = kind.flags != SystemCall::kNone &&
                       (call.argument(kind.flags) & AT_SYMLINK_FOLLOW) != 0;
  const auto from = Locate(kind, call, follows ? Last::kFollow : Last::kKeep);
  const auto to = Locate(kind, call, Last::kKeep, kind.path + 1);
  if (from) {
    // The input could be changed by its new name.
    if (IsProtected(*from) && from->exists()) {
      if (refused_path_.empty()) refused_path_ = from->path;
      return EXDEV;
    }
    See(*from, Sight::kRead);
    Alter(*from, Change::kModify, /*changes_content=*/false);
  }
  return to ? Create(*to, Change::kReplace) : 0;
}

void Observer::Run(HeldCall& call, Destination program) {
  probers_.erase(process_);
  if (program.exists() && IsProber(NameOf(program.path)))
    probers_.insert(process_);
  for (int depth = 0; depth <= kMaxInterpreters; ++depth) {
    See(program, Sight::kRun);
    if (!program.exists() || !S_ISREG(program.info.st_mode)) return;
    if ((program.info.st_mode & (S_ISUID | S_ISGID)) != 0 && geteuid() != 0) {
      privileged_program_ = program.path;
    }
    const std::string interpreter = InterpreterOf(program.path, program.info);
    if (interpreter.empty()) return;
    std::optional<Destination> next =
        Locate(call, AT_FDCWD, interpreter, Last::kFollow);
    if (!next) return;
    program = *std::move(next);
  }
}

void Observer::Reach(HeldCall& call, uint64_t at, uint64_t size) {
  const std::optional<SocketAddress> address =
      SocketAddress::Read(call, at, size);
  if (!address || !footprint_.network.empty()) return;
  if (address->family() == AF_UNSPEC || address->family() == AF_NETLINK) return;
  if (address->family() != AF_UNIX) {
    footprint_.network = address->HostAndPort();
    return;
  }
  const std::string name = address->LocalName();
  if (name.starts_with('@')) {
    if (!own_sockets_.contains(name)) footprint_.network = "a local socket";
    return;
  }
  const auto place = Locate(call, AT_FDCWD, name, Last::kFollow);
  if (!place || place->zone == Zone::kOwn || ledger_.Created(place->path) ||
      std::ranges::any_of(kSystemServices, [&](std::string_view service) {
        return IsWithin(place->path, service);
      })) {
    return;
  }
  if (place->exists()) footprint_.network = "the socket " + place->path;
  See(*place, Sight::kGlance);
}

int Observer::Bind(HeldCall& call, uint64_t at, uint64_t size) {
  const std::optional<SocketAddress> address =
      SocketAddress::Read(call, at, size);
  if (!address) return 0;
  // Libraries bind a port only to see whether IPv6 works, so listening counts.
  has_port_ |= address->family() == AF_INET || address->family() == AF_INET6;
  if (address->family() != AF_UNIX) return 0;
  const std::string name = address->LocalName();
  if (name.starts_with('@')) {
    own_sockets_.insert(name);
    return 0;
  }
  const auto place = Locate(call, AT_FDCWD, name, Last::kKeep);
  return place ? Create(*place, Change::kReplace) : 0;
}

std::optional<Destination> Observer::Locate(const SystemCall& kind,
                                            HeldCall& call, Last last,
                                            int shift) {
  const int folder = kind.folder == SystemCall::kNone
                         ? AT_FDCWD
                         : static_cast<int>(call.argument(kind.folder + shift));
  const uint64_t address =
      kind.path == SystemCall::kNone ? 0 : call.argument(kind.path + shift);
  const std::optional<std::string> path =
      address == 0 ? "" : call.ReadText(address);
  if (!path || (path->empty() && folder == AT_FDCWD)) return std::nullopt;
  std::optional<Destination> place = Locate(call, folder, *path, last);
  if (place && IsWithin(place->path, checkpoint_)) TellCheckpoint();
  return place;
}

std::optional<Destination> Observer::Locate(HeldCall& call, int folder,
                                            const std::string& path,
                                            Last last) {
  if (path.starts_with('/')) return resolver_.Resolve(path, last, process_);
  const std::optional<std::string> base = call.PathOf(folder);
  if (!base) return std::nullopt;
  return resolver_.Resolve(path.empty() ? *base : JoinPath(*base, path), last,
                           process_, !IsWithin(*base, working_directory_));
}

bool Observer::Counts(const Destination& place) const {
  return (place.zone == Zone::kOutside || place.zone == Zone::kBesideInput) &&
         !IsInPythonCache(place.path);
}

void Observer::See(const Destination& place, Sight sight) {
  if (const std::string source = sight == Sight::kRead && place.exists()
                                     ? PythonSourceOf(place.path)
                                     : "";
      !source.empty()) {
    const Destination module =
        resolver_.Resolve(source, Last::kFollow, process_, place.is_absolute);
    if (module.exists() &&
        MisleadsPython(place.path, place.info, module.info)) {
      ledger_.Obstruct(module.path, "changed too soon for Python to notice");
    }
    See(module, sight);
    return;
  }
  if (sight == Sight::kGlance && probers_.contains(process_))
    sight = Sight::kProbe;
  if (sight == Sight::kRead && HasNameOfCode(NameOf(place.path)))
    sight = Sight::kRun;
  ledger_.Pass(place, sight == Sight::kRun && place.exists() && Counts(place));
  if (Counts(place)) ledger_.See(place, sight);
}

void Observer::Miss(std::string reason) {
  if (footprint_.unobserved.empty()) footprint_.unobserved = std::move(reason);
}

Observer::Hindrance Observer::HindranceTo(const absl::Status& exit) const {
  if (is_lost()) return Hindrance::kNone;
  if (signals_.may_have_misled()) return Hindrance::kSignal;
  const bool was_refused =
      !refused_path_.empty() && (refused_content_ || !exit.ok());
  return was_refused ? Hindrance::kRefusal : Hindrance::kNone;
}

bool Observer::HasLeftTraces() const {
  return !footprint_.network.empty() || !footprint_.unobserved.empty() ||
         ledger_.HasLeftTraces();
}

absl::Status Observer::Verdict(const absl::Status& exit) const {
  if (is_lost()) {
    return absl::AbortedError(absl::StrCat(
        ledger_.changed_code(),
        " changed during this run, and an earlier task used the old version; "
        "run again or resume to use the new one throughout"));
  }
  const Hindrance hindrance = HindranceTo(exit);
  std::string cause;
  if (hindrance == Hindrance::kSignal) {
    cause =
        "a signal interrupted a system call that Penstock was holding, so it "
        "may have misread a file; "
        "name the task in --unobserved";
  } else if (hindrance == Hindrance::kRefusal) {
    cause = absl::StrCat("it tried to change ",
                         Shortened(refused_path_, working_directory_),
                         ", but inputs are read-only; work on a copy, or name "
                         "the task in --unobserved, which gives it copies");
  } else if (!exit.ok() && !privileged_program_.empty()) {
    cause = absl::StrCat("it ran ", privileged_program_,
                         ", which gains no privileges while it is observed; "
                         "name the task in --unobserved to allow that");
  } else if (!exit.ok() && wanted_terminal_) {
    cause = "it asked for the terminal, as for a password, but tasks have none";
  } else {
    return exit;
  }
  if (exit.ok()) return absl::FailedPreconditionError(cause);
  return {exit.code(), absl::StrCat(exit.message(), ": ", cause)};
}

void Observer::DropAncestors(Footprint& footprint) const {
  std::erase_if(footprint.facts, [&](const Fact& fact) {
    return fact.state.starts_with(kAFolder) && ancestors_.contains(fact.path);
  });
}

void Observer::TellCheckpoint() {
  if (checkpoint_.empty()) return;
  Footprint news = ledger_.TakeNews();
  DropAncestors(news);
  news.network = footprint_.network;
  news.unobserved = footprint_.unobserved;
  on_checkpoint_(std::move(news));
}

Footprint Observer::Close() {
  ledger_.Close(footprint_);
  DropAncestors(footprint_);
  return std::move(footprint_);
}

}  // namespace penstock::runner::internal
