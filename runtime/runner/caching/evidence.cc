#include "penstock/runtime/runner/caching/evidence.h"

#include <algorithm>
#include <filesystem>
#include <tuple>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "penstock/runtime/runner/storage/encoding.h"
#include "penstock/runtime/runner/workflow/paths.h"
#include "penstock/runtime/runner/workflow/values.h"
#include "penstock/sdk/base/digest.h"

namespace penstock::runner::internal {
namespace {

// A piece ends after about one fact in this many. The paths choose where, so a
// fact more or less changes only the piece that it is in.
constexpr uint64_t kFactsInAPiece = 64;

// Each flag is a bit of one character, counted from '@'.
constexpr bool Fact::* kFactFlags[] = {&Fact::named_absolutely, &Fact::is_code,
                                       &Fact::is_written};

void AppendFact(const Fact& fact, std::string& piece) {
  char flags = '@';
  for (size_t bit = 0; bit < std::size(kFactFlags); ++bit) {
    if (fact.*kFactFlags[bit]) flags |= 1 << bit;
  }
  piece += static_cast<char>(fact.aspect);
  piece += flags;
  (piece += fact.path) += '\0';
  (piece += fact.state) += '\0';
}

bool ReadFacts(std::string_view piece, std::vector<Fact>& facts) {
  const std::vector<std::string_view> fields = absl::StrSplit(piece, '\0');
  for (size_t i = 0; i + 2 < fields.size(); i += 2) {
    if (fields[i].size() < 3) return false;
    Fact& fact = facts.emplace_back(
        Fact{static_cast<Fact::Aspect>(fields[i][0]),
             std::string(fields[i].substr(2)), std::string(fields[i + 1])});
    for (size_t bit = 0; bit < std::size(kFactFlags); ++bit) {
      fact.*kFactFlags[bit] = (fields[i][1] >> bit & 1) != 0;
    }
  }
  return fields.size() % 2 == 1 && fields.back().empty();
}

std::string Under(std::string_view folder, std::string_view relative) {
  if (relative == ".") return std::string(folder);
  while (relative == ".." || relative.starts_with("../")) {
    folder = ParentOf(folder);
    relative.remove_prefix(std::min<size_t>(relative.size(), 3));
  }
  return relative.empty() ? std::string(folder) : JoinPath(folder, relative);
}

}  // namespace

std::vector<std::string> PackEvidence(Evidence evidence) {
  Footprint& footprint = evidence.footprint;
  Json head;
  head["parts"] = std::move(evidence.parts);
  head["network"] = footprint.network;
  head["unobserved"] = footprint.unobserved;
  head["obstacle"] = footprint.obstacle;
  head["working_directory"] = evidence.working_directory;
  head["names_working_directory"] = evidence.names_working_directory;
  head["named_paths"] = evidence.named_paths;
  head["facts"] = footprint.facts.size();
  std::vector<std::string> pieces = {Pack(head), std::move(evidence.variables)};

  // The user's own files come first, as they are the likeliest to change.
  const auto order = [](const Fact& fact) {
    return std::tuple<bool, char, const std::string&, Fact::Aspect>(
        !fact.path.starts_with('c'), fact.path.front(), fact.path, fact.aspect);
  };
  std::ranges::sort(footprint.facts, {}, order);
  char anchor = 0;
  for (const Fact& fact : footprint.facts) {
    if (std::exchange(anchor, fact.path.front()) != fact.path.front() ||
        penstock::internal::Checksum(fact.path) % kFactsInAPiece == 0) {
      pieces.emplace_back();
    }
    AppendFact(fact, pieces.back());
  }
  return pieces;
}

std::optional<Evidence> UnpackEvidence(const std::vector<std::string>& pieces) {
  if (pieces.size() < 2) return std::nullopt;
  try {
    const Json head = Unpack(pieces[0]);
    Evidence evidence{
        .parts = head.at("parts"),
        .variables = pieces[1],
        .footprint = {.network = head.at("network"),
                      .unobserved = head.at("unobserved"),
                      .obstacle = head.at("obstacle")},
        .working_directory = head.at("working_directory"),
        .names_working_directory = head.at("names_working_directory"),
        .named_paths = head.at("named_paths")};
    for (size_t i = 2; i < pieces.size(); ++i) {
      if (!ReadFacts(pieces[i], evidence.footprint.facts)) return std::nullopt;
    }
    if (head.at("facts") != evidence.footprint.facts.size())
      return std::nullopt;
    return evidence;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

Anchors::Anchors(const RunContext& run, std::string real_root,
                 const Ports& inputs)
    : run_(run),
      real_root_(std::move(real_root)),
      workspace_(Real(run.workspace)) {
  for (const auto& [name, artifacts] : inputs.artifacts) {
    for (const Artifact& artifact : artifacts.items) {
      const std::string folder = Real(TaskFolderOf(artifact.uri, run.root));
      if (!folder.empty())
        input_numbers_.emplace(folder, input_folders_.size());
      input_folders_.push_back(folder);
    }
  }
}

std::string Anchors::Real(std::string_view path) const {
  if (!IsWithin(path, run_.root)) return std::string(path);
  return Under(real_root_, Shortened(path, run_.root));
}

std::string Anchors::Store(const Fact& fact) const {
  // A fact about the root itself is about the link, if the root is one.
  const std::string path = fact.path == run_.root ? fact.path : Real(fact.path);
  // Facts about the task folder itself are found as those of a file in it.
  const std::string inside = path + "/.";
  if (const auto input = input_numbers_.find(TaskFolderOf(inside, real_root_));
      input != input_numbers_.end()) {
    return absl::StrCat("i", input->second, "/", Shortened(path, input->first));
  }
  if (IsWithin(path, workspace_))
    return absl::StrCat("w/", Shortened(path, workspace_));
  if (IsWithin(path, JoinPath(real_root_, "runs")) ||
      IsWithin(path, JoinPath(real_root_, "python"))) {
    return absl::StrCat("r/", Shortened(path, real_root_));
  }
  const std::string& here = run_.working_directory;
  if (IsWithin(path, here)) return absl::StrCat("c/", Shortened(path, here));
  if (!fact.named_relatively) return path;
  return "c/" + std::filesystem::path(path).lexically_relative(here).string();
}

std::vector<std::string> Anchors::Load(
    const Fact& fact, const std::string& old_working_directory) const {
  const std::string_view stored = fact.path;
  const size_t slash = stored.find('/');
  if (slash == 0) {
    // The task may have worked out this path from its working directory, and
    // the file may have moved along with that.
    const std::string_view top = stored.substr(0, stored.find('/', 1));
    if (old_working_directory == run_.working_directory ||
        !IsWithin(old_working_directory, top))
      return {fact.path};
    return {fact.path, Under(run_.working_directory,
                             std::filesystem::path(stored)
                                 .lexically_relative(old_working_directory)
                                 .string())};
  }
  const std::string_view anchor = stored.substr(0, slash);
  const std::string_view rest = stored.substr(slash + 1);
  if (anchor == "w") return {Under(workspace_, rest)};
  if (anchor == "r") return {Under(real_root_, rest)};
  if (anchor == "c") {
    std::vector<std::string> paths = {Under(run_.working_directory, rest)};
    if (fact.named_absolutely &&
        old_working_directory != run_.working_directory) {
      paths.push_back(Under(old_working_directory, rest));
    }
    return paths;
  }
  size_t number = 0;
  if (!absl::SimpleAtoi(anchor.substr(1), &number) ||
      number >= input_folders_.size() || input_folders_[number].empty()) {
    return {};
  }
  return {Under(input_folders_[number], rest)};
}

}  // namespace penstock::runner::internal
