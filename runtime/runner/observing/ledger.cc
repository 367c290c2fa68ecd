#include "penstock/runtime/runner/observing/ledger.h"

#include <cerrno>
#include <utility>

#include "absl/strings/str_cat.h"
#include "penstock/runtime/runner/workflow/paths.h"
#include "penstock/sdk/base/files.h"

namespace penstock::runner::internal {
namespace {

using Aspect = Fact::Aspect;

constexpr std::string_view kChangedMeanwhile = "changed while it ran";

// A folder's times change with its entries, which count by themselves.
uint64_t VersionAt(int error, const struct stat& info) {
  if (error != 0) return 0;
  return S_ISDIR(info.st_mode) ? 1 : VersionOf(info);
}

// These programs look at their destination only to choose how to replace it.
bool IsCopier(pid_t process) {
  const std::string name =
      penstock::internal::ReadFile(absl::StrCat("/proc/", process, "/comm"))
          .value_or("");
  return name == "cp\n" || name == "mv\n" || name == "install\n";
}

}  // namespace

Ledger::Ledger(Digests& digests, CodeVersions& versions,
               Digests::GiveUp give_up, std::string working_directory,
               std::string root)
    : digests_(digests),
      versions_(versions),
      give_up_(std::move(give_up)),
      working_directory_(std::move(working_directory)),
      root_(std::move(root)) {}

Ledger::Entry& Ledger::EntryFor(const Destination& place) {
  const auto [at, is_new] = entries_.try_emplace(place.path);
  Entry& entry = at->second;
  const uint64_t version = VersionAt(place.error, place.info);
  if (is_new) {
    entry.existed = place.exists();
    entry.version = version;
    entry.fact = {.path = place.path, .named_absolutely = false};
    const auto parent = entries_.find(ParentOf(place.path));
    entry.fact.is_temporary =
        parent != entries_.end() && parent->second.fact.is_temporary;
  } else if (entry.seen && !entry.written && entry.version != version) {
    Obstruct(place.path, kChangedMeanwhile);
  }
  (place.is_absolute ? entry.fact.named_absolutely
                     : entry.fact.named_relatively) = true;
  return entry;
}

void Ledger::See(const Destination& place, Sight sight, pid_t process) {
  Entry& entry = EntryFor(place);
  if (entry.written) {
    entry.read_after_append |= entry.appended && sight != Sight::kGlance;
    return;
  }
  entry.seen_by = !entry.seen || entry.seen_by == process ? process : 0;
  entry.seen = true;
  entry.read |= sight != Sight::kGlance;
  if (!place.exists() || !S_ISREG(place.info.st_mode)) return;

  if (sight == Sight::kRun) {
    CheckVersion(entry);
  } else if (!entry.before && !IsSettled(place.info) &&
             (entry.read || !IsTooLargeToGlance(place.info))) {
    entry.before = StateOf(place.path, Aspect::kContent);
  }
}

void Ledger::Pass(const Destination& place, bool to_code) {
  for (const auto& [path, version] : place.passed) {
    auto known = entries_.find(path);
    if (known == entries_.end()) {
      Destination step{.path = path, .is_absolute = place.is_absolute};
      step.error = lstat(path.c_str(), &step.info) == 0 ? 0 : errno;
      See(step, Sight::kGlance, 0);
      known = entries_.find(path);
    }
    Entry& entry = known->second;
    if (version != 0 && version != entry.version && !entry.written)
      Obstruct(path, kChangedMeanwhile);
    entry.fact.named_absolutely |= place.is_absolute;
    if (to_code && !entry.written) CheckVersion(entry);
  }
}

void Ledger::CheckVersion(Entry& entry) {
  const std::string& path = entry.fact.path;
  if (entry.fact.is_code || IsWithin(path, root_)) return;
  entry.fact.is_code = true;
  entry.before = StateOf(path, Aspect::kContent);
  if (!entry.before->empty() && !versions_.Agrees(path, *entry.before)) {
    changed_code_ = Shortened(path, working_directory_);
  }
}

void Ledger::List(const Destination& place) {
  Entry& entry = EntryFor(place);
  if (!entry.names) entry.names = StateOf(place.path, Aspect::kNames);
}

void Ledger::Write(const Destination& place, Change change, pid_t process) {
  Entry& entry = EntryFor(place);
  const bool replaces = change != Change::kAppend && change != Change::kModify;
  if (!entry.written) {
    const bool only_probed = replaces && entry.seen && !entry.read &&
                             entry.seen_by == process && IsCopier(process);
    if (only_probed) entry.seen = false;
    if (entry.seen && !entry.before) {
      entry.before = StateOf(place.path, Aspect::kContent);
    }
    entry.written = true;
    entry.created = !place.exists();
    entry.fact.is_temporary |= change == Change::kMakeTemporary;
  }
  entry.replaced |= replaces;
  entry.appended =
      !entry.replaced && (entry.appended || change == Change::kAppend);
  entry.moved_onto |= change == Change::kMoveOnto;
  versions_.Forget(place.path);
}

bool Ledger::Created(const std::string& path) const {
  const auto found = entries_.find(path);
  return found != entries_.end() && found->second.created;
}

void Ledger::Obstruct(const std::string& path, std::string_view what) {
  if (!obstacle_.empty()) return;
  obstacle_ = absl::StrCat(Shortened(path, working_directory_), " ", what);
}

std::string Ledger::StateOf(const std::string& path, Aspect aspect) {
  absl::StatusOr<std::string> state = digests_.StateOf(path, aspect, give_up_);
  if (state.ok()) return *std::move(state);
  if (obstacle_.empty()) obstacle_ = state.status().message();
  return "";
}

void Ledger::Close(Footprint& footprint) {
  for (auto& [path, entry] : entries_) {
    if (entry.written) versions_.Forget(path);
    if (obstacle_.empty()) CloseEntry(entry, footprint.facts);
  }
  if (footprint.obstacle.empty()) footprint.obstacle = obstacle_;
}

void Ledger::CloseEntry(Entry& entry, std::vector<Fact>& facts) {
  Fact& fact = entry.fact;
  const std::string& path = fact.path;
  struct stat info = {};
  const int error = lstat(path.c_str(), &info) == 0 ? 0 : errno;
  // What the task made and removed again is of no account, unless the task
  // first asked whether it was there.
  const bool came_and_went =
      error != 0 && !entry.existed &&
      ((entry.created && !entry.seen) || Created(std::string(ParentOf(path))));
  if (came_and_went) return;

  if (entry.names && !(entry.created && error != 0)) {
    Fact& listing = facts.emplace_back(fact);
    listing.aspect = Aspect::kNames;
    listing.is_code = false;
    listing.state = *entry.names;
    if (StateOf(path, Aspect::kNames) != listing.state) {
      Obstruct(path, "got other entries after it had listed that folder");
    }
  }
  if (!entry.seen && !entry.written) return;

  const bool only_glanced = !entry.read && !entry.written && !entry.before;
  fact.aspect = only_glanced ? Aspect::kGlance : Aspect::kContent;
  fact.state = StateOf(path, fact.aspect);
  const bool differs =
      entry.seen && entry.before && *entry.before != fact.state;
  if (entry.written) {
    fact.is_written = true;
    fact.is_code = false;
    if (differs || entry.read_after_append) {
      Obstruct(path, "is a file that it both used and changed");
    }
    if (entry.moved_onto && error == 0 && S_ISDIR(info.st_mode)) {
      fact.aspect = Aspect::kTree;
      fact.state = StateOf(path, fact.aspect);
    }
  } else {
    // The state must be of the version that the task saw, so this comes second.
    const int error_now = lstat(path.c_str(), &info) == 0 ? 0 : errno;
    if (differs || VersionAt(error_now, info) != entry.version) {
      Obstruct(path, kChangedMeanwhile);
    }
  }
  facts.push_back(fact);
}

}  // namespace penstock::runner::internal
