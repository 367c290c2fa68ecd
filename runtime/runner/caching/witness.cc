#include "penstock/runtime/runner/caching/witness.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <system_error>
#include <tuple>
#include <vector>

#include "absl/strings/str_cat.h"
#include "penstock/runtime/runner/caching/fingerprint.h"
#include "penstock/runtime/runner/storage/encoding.h"
#include "penstock/runtime/runner/workflow/paths.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

// A shorter name of a folder is found in most outputs by chance.
constexpr size_t kShortestTellingName = 3;

std::string RealPath(const std::string& path) {
  std::error_code error;
  const std::filesystem::path real =
      std::filesystem::weakly_canonical(path, error);
  return error ? path : real.string();
}

// Returns the text of a task's output values and metadata, and of the paths of
// those artifacts that are not in its own folder.
std::string OutputText(const Launch& launch) {
  Json values = Json::array({launch.record.outputs.parameters});
  for (const auto& [name, artifacts] : launch.record.outputs.artifacts) {
    for (const Artifact& artifact : artifacts.items) {
      values.push_back(artifact.metadata);
      if (!IsWithin(artifact.uri, launch.folder))
        values.push_back(artifact.uri);
    }
  }
  return Pack(values);
}

}  // namespace

Witness::Witness(const RunContext& run, Digests& digests,
                 CodeVersions& versions)
    : run_(run),
      digests_(digests),
      versions_(versions),
      real_root_(RealPath(run.root)) {}

Evidence Witness::Record(const Launch& launch, const Fingerprint& fingerprint,
                         Footprint footprint) const {
  // The task's work is done, so only a second request to stop throws it away.
  const Digests::GiveUp give_up = [&] { return launch.stop.requests() > 1; };
  const std::string outputs = OutputText(launch);

  // These differ between runs and are not in the key, so the outputs are
  // searched for them.
  const std::string runs = JoinPath(run_.root, "runs/");
  const std::string real_runs = JoinPath(real_root_, "runs/");
  const std::string& pod = launch.environment.at("KFP_POD_UID");
  TextSearch search{.wanted = {runs, real_runs, run_.working_directory, pod}};
  // A temporary file counts only if the outputs name it.
  std::set<std::string> temporary;
  for (const Fact& fact : footprint.facts) {
    if (fact.is_temporary &&
        !temporary.contains(std::string(ParentOf(fact.path))))
      search.wanted.emplace(NameOf(fact.path));
    if (fact.is_temporary) temporary.insert(fact.path);
  }
  const std::string project(NameOf(run_.working_directory));
  if (project.size() >= kShortestTellingName) search.wanted.insert(project);
  search.LookIn(outputs);
  if (footprint.obstacle.empty()) {
    absl::Status status = CheckInputs(fingerprint, give_up);
    if (status.ok())
      status = AddOutputs(launch, search, give_up, footprint.facts);
    footprint.obstacle = status.message();
  }
  if (search.found.contains(pod))
    footprint.obstacle = "its outputs hold KFP_POD_UID";
  if (!footprint.obstacle.empty()) footprint.facts.clear();
  const bool names_temporary =
      std::ranges::any_of(temporary, [&](const std::string& path) {
        return search.found.contains(std::string(NameOf(path)));
      });
  if (!names_temporary)
    std::erase_if(footprint.facts,
                  [](const Fact& fact) { return fact.is_temporary; });
  // What it wrote elsewhere is not searched, and so may hold any path.
  const bool wrote_elsewhere =
      std::ranges::any_of(footprint.facts, [&](const Fact& fact) {
        return fact.is_written && !IsWithin(fact.path, launch.folder);
      });

  const Anchors anchors(run_, real_root_, launch.record.inputs);
  for (Fact& fact : footprint.facts) fact.path = anchors.Store(fact);
  const bool names_root =
      search.found.contains(runs) || search.found.contains(real_runs);
  return {.parts = fingerprint.parts,
          .variables = fingerprint.variables->packed,
          .footprint = std::move(footprint),
          .working_directory = run_.working_directory,
          .names_working_directory =
              wrote_elsewhere ||
              search.found.contains(run_.working_directory) ||
              search.found.contains(project),
          .named_paths = names_root ? NamedPaths(fingerprint) : ""};
}

absl::Status Witness::CheckInputs(const Fingerprint& fingerprint,
                                  const Digests::GiveUp& give_up) const {
  for (const auto& [path, before] : fingerprint.files) {
    PENSTOCK_ASSIGN_OR_RETURN(const TreeDigest now,
                              DigestOfInput(path, run_, digests_, give_up));
    if (now.content != before.content || now.versions != before.versions) {
      return absl::AbortedError(absl::StrCat(
          Shortened(path, run_.working_directory), " changed while it ran"));
    }
  }
  return absl::OkStatus();
}

absl::Status Witness::AddOutputs(const Launch& launch, TextSearch& search,
                                 const Digests::GiveUp& give_up,
                                 std::vector<Fact>& facts) const {
  const auto add = [&](const std::string& path, TextSearch* in_files) {
    PENSTOCK_ASSIGN_OR_RETURN(
        TreeDigest tree,
        digests_.OfTree(path, {.search = in_files, .give_up = give_up}));
    facts.push_back({.aspect = Fact::Aspect::kTree,
                     .path = path,
                     .state = std::move(tree.content),
                     .is_written = true});
    return absl::OkStatus();
  };
  const Ports& outputs = launch.record.outputs;
  if (outputs.artifacts.empty() && search.found.empty())
    return absl::OkStatus();
  for (const auto& [name, artifacts] : outputs.artifacts) {
    for (const Artifact& artifact : artifacts.items) {
      if (IsRemote(artifact.uri) || IsWithin(artifact.uri, launch.folder))
        continue;
      PENSTOCK_RETURN_IF_ERROR(add(artifact.uri, nullptr));
    }
  }

  // All of its folder counts, since an artifact can be written beside its path.
  std::error_code error;
  for (std::filesystem::directory_iterator at(launch.folder, error), end;
       at != end; at.increment(error)) {
    if (at->path().filename() == kExecutorOutputFile) continue;
    PENSTOCK_RETURN_IF_ERROR(add(at->path(), &search));
  }
  PENSTOCK_ASSIGN_OR_RETURN(
      std::string names,
      digests_.StateOf(launch.folder, Fact::Aspect::kNames, give_up));
  facts.push_back({.aspect = Fact::Aspect::kNames,
                   .path = launch.folder,
                   .state = std::move(names),
                   .is_written = true});
  return absl::OkStatus();
}

std::string Witness::NamedPaths(const Fingerprint& fingerprint) const {
  std::string paths = run_.root;
  for (const auto& [path, digest] : fingerprint.files) (paths += '\0') += path;
  return penstock::internal::Digest(paths);
}

std::string Witness::Flaw(const Evidence& evidence, Inquiry& inquiry) const {
  const Footprint& footprint = evidence.footprint;
  if (std::string change = DescribeChange(evidence.parts, evidence.variables,
                                          inquiry.fingerprint);
      !change.empty()) {
    return change;
  }
  if (!footprint.obstacle.empty()) return "last time, " + footprint.obstacle;
  if (!inquiry.reuse_is_asked && !footprint.network.empty()) {
    return absl::StrCat("it uses the network (", footprint.network, ")");
  }
  if (!inquiry.reuse_is_asked && !footprint.unobserved.empty()) {
    return "it could not be observed: " + footprint.unobserved;
  }
  const bool has_moved = evidence.working_directory != run_.working_directory;
  if ((evidence.names_working_directory && has_moved) ||
      (!evidence.named_paths.empty() &&
       evidence.named_paths != NamedPaths(inquiry.fingerprint))) {
    return "its earlier outputs hold paths that are no longer its own";
  }

  const Anchors anchors(run_, real_root_, inquiry.inputs);
  std::vector<std::pair<std::string, const Fact*>> code;
  for (const Fact& fact : footprint.facts) {
    const std::vector<std::string> paths =
        anchors.Load(fact, evidence.working_directory);
    if (paths.empty()) return "it has other inputs";
    for (const std::string& path : paths) {
      const auto [known, is_new] =
          inquiry.states.try_emplace({fact.aspect, path});
      if (is_new)
        known->second =
            digests_.StateOf(path, fact.aspect, inquiry.give_up).value_or("");
      if (known->second != fact.state)
        return DescribeFact(fact, path, known->second);
    }
    if (fact.is_code) code.emplace_back(paths.front(), &fact);
  }
  for (const auto& [path, fact] : code) {
    if (!versions_.Agrees(path, fact->state))
      return DescribeFact(*fact, path, "");
  }
  return "";
}

std::string Witness::DescribeFact(const Fact& fact, const std::string& path,
                                  const std::string& state) const {
  const std::string_view name = Shortened(path, run_.working_directory);
  if (const auto before = NamesIn(fact.state), now = NamesIn(state);
      fact.aspect == Fact::Aspect::kNames && before && now) {
    for (const auto& [one, other, verb] :
         {std::tuple(&*now, &*before, " is new"),
          std::tuple(&*before, &*now, " is gone")}) {
      for (const std::string& entry : *one) {
        if (other->contains(entry)) continue;
        return absl::StrCat(
            Shortened(JoinPath(path, entry.substr(1)), run_.working_directory),
            verb, " in a folder that it listed");
      }
    }
  }
  const char* what = "changed";
  if (state == kNothing) {
    what = "is gone";
  } else if (fact.state == kNothing) {
    what = "is new";
  } else if (fact.aspect == Fact::Aspect::kNames) {
    what = "has other entries";
  }
  if (fact.is_written) return absl::StrCat(name, ", which it wrote, ", what);
  const bool is_folder = fact.aspect == Fact::Aspect::kNames;
  return absl::StrCat(is_folder ? "the folder " : "",
                      is_folder && name == "." ? path : name, " ", what);
}

}  // namespace penstock::runner::internal
