#include "penstock/runtime/runner/observing/ledger.h"

#include <algorithm>
#include <cerrno>
#include <utility>

#include "absl/strings/str_cat.h"
#include "penstock/runtime/runner/workflow/paths.h"

namespace penstock::runner::internal {
namespace {

using Aspect = Fact::Aspect;

constexpr std::string_view kChangedMeanwhile = "changed while it ran";

// A folder's times change with its entries, which count by themselves.
uint64_t VersionAt(int error, const struct stat& info) {
  if (error != 0) return 0;
  return S_ISDIR(info.st_mode) ? 1 : VersionOf(info);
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
  if (news_) news_->insert(&entry);
  const uint64_t version = VersionAt(place.error, place.info);
  if (is_new) {
    entry.existed = place.exists();
    entry.version = version;
    entry.was_settled =
        place.exists() && !S_ISDIR(place.info.st_mode) && IsSettled(place.info);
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

void Ledger::See(const Destination& place, Sight sight) {
  Entry& entry = EntryFor(place);
  if (entry.written) {
    // After a change in place, the task still sees some of what was there.
    if (entry.replaced || entry.seen || sight == Sight::kProbe) {
      entry.read_after_append |= entry.appended && sight != Sight::kProbe;
      return;
    }
    entry.read_after_append = entry.appended;
    entry.seen = true;
    entry.before = StateOf(place.path, Aspect::kContent);
    return;
  }
  entry.only_probed =
      sight == Sight::kProbe && (entry.only_probed || !entry.seen);
  entry.seen = true;
  entry.read |= sight >= Sight::kRead;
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
      See(step, Sight::kGlance);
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

void Ledger::List(const Destination& place, Sight sight) {
  Entry& entry = EntryFor(place);
  if (!entry.names && !entry.cleared) {
    entry.names = StateOf(place.path, Aspect::kNames);
    entry.names_probed = true;
  }
  entry.names_probed &= sight == Sight::kProbe;
}

void Ledger::Write(const Destination& place, Change change) {
  Entry& entry = EntryFor(place);
  const bool replaces = change != Change::kAppend && change != Change::kModify;
  const bool is_folder = place.exists() && S_ISDIR(place.info.st_mode);
  if (!entry.written) {
    if (replaces && entry.only_probed) {
      entry.seen = false;
      entry.cleared = true;
      if (entry.names_probed) entry.names.reset();
    }
    if (is_folder && change == Change::kMoveAway) {
      // The task goes on to use what the folder holds, by other names.
      entry.seen = true;
      entry.before = StateOf(place.path, Aspect::kTree);
    } else if (entry.seen && !entry.before) {
      entry.before = StateOf(place.path, Aspect::kContent);
    }
    entry.written = true;
    entry.created = !place.exists();
    entry.fact.is_temporary |= change == Change::kMakeTemporary;
  }
  entry.replaced |= replaces;
  entry.appended =
      !entry.replaced && (entry.appended || change == Change::kAppend);
  entry.moved |= change == Change::kMoveOnto || change == Change::kMoveAway;
  versions_.Forget(place.path);
}

bool Ledger::Created(const std::string& path) const {
  const auto found = entries_.find(path);
  return found != entries_.end() && found->second.created;
}

bool Ledger::HasLeftTraces() const {
  return std::ranges::any_of(entries_, [](const auto& one) {
    const auto& [path, entry] = one;
    struct stat info = {};
    return entry.written && !entry.fact.is_temporary &&
           (entry.existed || lstat(path.c_str(), &info) == 0);
  });
}

void Ledger::Obstruct(const std::string& path, std::string_view what) {
  if (!obstacle_.empty()) return;
  obstacle_ = absl::StrCat(
      path == working_directory_ ? path : Shortened(path, working_directory_),
      " ", what);
}

std::string Ledger::StateOf(const std::string& path, Aspect aspect) {
  absl::StatusOr<std::string> state = digests_.StateOf(path, aspect, give_up_);
  if (state.ok()) return *std::move(state);
  if (obstacle_.empty()) obstacle_ = state.status().message();
  return "";
}

Footprint Ledger::TakeNews() {
  Footprint news{.obstacle = obstacle_};
  for (const Entry* entry : std::exchange(*news_, {})) {
    Fact fact = entry->fact;
    if (fact.is_temporary) continue;
    if (entry->written) {
      if (entry->existed && entry->read && news.obstacle.empty()) {
        news.obstacle = absl::StrCat(Shortened(fact.path, working_directory_),
                                     " was both used and changed by it");
      }
      news.facts.push_back({.path = fact.path, .is_written = true});
      continue;
    }
    if (entry->names) {
      news.facts.push_back({.aspect = Aspect::kNames,
                            .path = fact.path,
                            .state = *entry->names,
                            .named_absolutely = fact.named_absolutely,
                            .named_relatively = fact.named_relatively});
    }
    if (!entry->seen) continue;
    if (entry->before) {
      fact.state = *entry->before;
    } else if (!entry->existed) {
      fact.state = kNothing;
    } else {
      fact.aspect = entry->read ? Aspect::kContent : Aspect::kGlance;
      fact.state =
          digests_.StateOf(fact.path, fact.aspect, give_up_).value_or("");
      // No file has the empty state, so one that has changed since the task saw
      // it will never pass for the same.
      struct stat info = {};
      const int error = lstat(fact.path.c_str(), &info) == 0 ? 0 : errno;
      if (VersionAt(error, info) != entry->version) fact.state.clear();
    }
    news.facts.push_back(std::move(fact));
  }
  return news;
}

void Ledger::Close(Footprint& footprint) {
  for (auto& [path, entry] : entries_) {
    if (entry.written) versions_.Forget(path);
    if (obstacle_.empty()) CloseEntry(entry, footprint.facts);
  }
  if (footprint.obstacle.empty()) footprint.obstacle = obstacle_;
}

// Returns the state of a path if what lstat() gives shows that it still has one
// which is known. That spares two more looks at each library of each task.
std::optional<std::string> Ledger::UnchangedState(const Entry& entry, int error,
                                                  const struct stat& info) {
  if (entry.written) return std::nullopt;
  if (!entry.existed && error == ENOENT) return kNothing;
  const bool is_same =
      entry.was_settled && VersionAt(error, info) == entry.version;
  return is_same ? entry.before : std::nullopt;
}

void Ledger::CloseEntry(Entry& entry, std::vector<Fact>& facts) {
  Fact& fact = entry.fact;
  const std::string& path = fact.path;
  struct stat info = {};
  const int error = lstat(path.c_str(), &info) == 0 ? 0 : errno;
  const bool is_folder = error == 0 && S_ISDIR(info.st_mode);
  if (error != 0 && !entry.existed &&
      (entry.written || Created(std::string(ParentOf(path))))) {
    // It came and went. Running again would be the same only if it is absent,
    // as all is in a new folder.
    if (fact.is_temporary || Created(std::string(ParentOf(path)))) return;
    fact.state = kNothing;
    facts.push_back(fact);
    return;
  }

  // A folder that the task cleared must hold nothing but what the task left.
  if (entry.names || (entry.cleared && is_folder)) {
    Fact& listing = facts.emplace_back(fact);
    listing.aspect = Aspect::kNames;
    listing.is_code = false;
    listing.state = StateOf(path, Aspect::kNames);
    if (entry.names && *entry.names != listing.state) {
      Obstruct(path, "got other entries after it had listed them");
    }
  }
  if (!entry.seen && !entry.written) return;

  const bool only_glanced = !entry.read && !entry.written && !entry.before;
  fact.aspect = only_glanced ? Aspect::kGlance : Aspect::kContent;
  if (entry.moved && is_folder) fact.aspect = Aspect::kTree;
  if (std::optional<std::string> state = UnchangedState(entry, error, info)) {
    fact.state = *std::move(state);
    facts.push_back(fact);
    return;
  }
  fact.state = StateOf(path, fact.aspect);
  const bool differs =
      entry.seen && entry.before && *entry.before != fact.state;
  if (entry.written) {
    fact.is_written = true;
    fact.is_code = false;
    if (differs || entry.read_after_append)
      Obstruct(path, "was both used and changed by it");
  } else {
    // The state must be of the version that the task saw, so this comes second.
    const int error_now = lstat(path.c_str(), &info) == 0 ? 0 : errno;
    if (differs || VersionAt(error_now, info) != entry.version)
      Obstruct(path, kChangedMeanwhile);
  }
  facts.push_back(fact);
}

}  // namespace penstock::runner::internal
