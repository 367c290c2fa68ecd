#include "penstock/runtime/client/view/argo_workflow.h"

#include <algorithm>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/client/view/archives.h"
#include "penstock/sdk/base/status.h"
#include "re2/re2.h"

namespace penstock::client::internal {
namespace {

using nlohmann::json;

// One node as Argo lists it.
struct Attempt {
  std::string key;
  // The attempt that each part of the name is in, or -1 if the part has no
  // number. So a node sorts before its own attempts, and those in their order.
  std::vector<int> numbers;
  const json* node;
};

const json& Member(const json& object, const char* key) {
  static const json* const kNull = new json;
  const auto found = object.find(key);
  return found == object.end() ? *kNull : *found;
}

std::string TextAt(const json& object, const char* key) {
  const json& text = Member(object, key);
  return text.is_string() ? text.get<std::string>() : "";
}

std::optional<absl::Time> TimeAt(const json& object, const char* key) {
  absl::Time time;
  if (absl::ParseTime(absl::RFC3339_full, TextAt(object, key), &time,
                      nullptr)) {
    return time;
  }
  return std::nullopt;
}

Attempt ReadName(const json& node, const std::string& workflow) {
  static const LazyRE2 kItem = {R"(\((\d+):\d+\))"};
  static const LazyRE2 kAttempt = {R"((.*)\((\d+)\))"};
  std::string name(absl::StripPrefix(TextAt(node, "name"), workflow));
  RE2::GlobalReplace(&name, *kItem, R"([\1])");
  Attempt attempt = {.node = &node};
  for (std::string_view part : absl::StrSplit(name, '.')) {
    int number = -1;
    RE2::FullMatch(part, *kAttempt, &part, &number);
    absl::StrAppend(&attempt.key, attempt.numbers.empty() ? "" : ".", part);
    attempt.numbers.push_back(number);
  }
  return attempt;
}

ArgoNode::Phase PhaseOf(const json& node) {
  using Phase = ArgoNode::Phase;
  const std::string phase = TextAt(node, "phase");
  if (phase == "Running") return Phase::kRunning;
  if (phase == "Succeeded") return Phase::kSucceeded;
  if (phase == "Failed" || phase == "Error") return Phase::kFailed;
  if (phase == "Skipped") return Phase::kSkipped;
  if (phase == "Omitted") return Phase::kOmitted;
  return Phase::kPending;
}

// A pod's name is the workflow's, the template's, and the hash that ends the
// node's ID. Old versions of Argo use the ID itself.
Pod PodOf(const json& node, const json& metadata) {
  Pod pod = {.name = TextAt(node, "id"),
             .has_started = PhaseOf(node) != ArgoNode::Phase::kPending};
  if (TextAt(Member(metadata, "annotations"),
             "workflows.argoproj.io/pod-name-format") != "v1") {
    pod.name = absl::StrCat(TextAt(metadata, "name"), "-",
                            TextAt(node, "templateName"), "-",
                            pod.name.substr(pod.name.rfind('-') + 1));
  }
  for (const json& artifact : Member(Member(node, "outputs"), "artifacts")) {
    pod.has_archived_log |= TextAt(artifact, "name") == "main-logs";
  }
  return pod;
}

// Adds a node, or a later attempt of it, to what is known under its key.
void Merge(const Attempt& attempt, const json& metadata, ArgoNode& merged) {
  const json& node = *attempt.node;
  const ArgoNode::Phase phase = PhaseOf(node);
  if (TextAt(node, "type") == "Pod") {
    merged.pods.push_back(PodOf(node, metadata));
  }
  if (attempt.numbers.back() < 0) {
    merged.phase = phase;
    merged.message = TextAt(node, "message");
    merged.started = TimeAt(node, "startedAt");
    merged.finished = TimeAt(node, "finishedAt");
    return;
  }
  // The node around the attempts knows whether another will follow, but only an
  // attempt knows what it waits for or why it failed.
  const bool is_open = !merged.finished.has_value();
  if (is_open) {
    merged.phase =
        phase == ArgoNode::Phase::kPending ? phase : ArgoNode::Phase::kRunning;
  }
  const std::string message = TextAt(node, "message");
  if (is_open || !message.empty()) merged.message = message;
}

// The drivers get the address of ML Metadata as arguments.
std::string MetadataUrl(const json& spec) {
  for (const json& each : Member(spec, "templates")) {
    const json& args = Member(Member(each, "container"), "args");
    const auto after = [&](const char* flag) -> std::string {
      auto at = std::find(args.begin(), args.end(), json(flag));
      if (at == args.end() || ++at == args.end() || !at->is_string()) return "";
      return at->get<std::string>();
    };
    const std::string address = absl::StrCat(after("--mlmd_server_address"),
                                             ":", after("--mlmd_server_port"));
    if (!RE2::FullMatch(address, R"([\w.-]+:\d+)")) continue;
    const bool has_tls =
        std::find(args.begin(), args.end(), json("--metadata_tls_enabled")) !=
        args.end();
    return (has_tls ? "https://" : "http://") + address;
  }
  return "";
}

// Argo compresses the nodes of a workflow that would pass 1 MB.
absl::StatusOr<json> Uncompressed(const std::string& nodes) {
  std::string bytes;
  if (!absl::Base64Unescape(nodes, &bytes)) {
    return absl::DataLossError("the workflow's nodes are not base64");
  }
  PENSTOCK_ASSIGN_OR_RETURN(const std::string text, Decompress(bytes));
  return json::parse(text, nullptr, /*allow_exceptions=*/false);
}

}  // namespace

const ArgoNode* ArgoWorkflow::Find(const std::string& key) const {
  const auto found = nodes.find(key);
  return found == nodes.end() ? nullptr : &found->second;
}

absl::StatusOr<ArgoWorkflow> ReadArgoWorkflow(std::string_view text) {
  const json object = json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!object.is_object()) {
    return absl::DataLossError("the run's workflow is not a JSON object");
  }
  const json& metadata = Member(object, "metadata");
  const json& spec = Member(object, "spec");
  const json& status = Member(object, "status");
  ArgoWorkflow workflow = {
      .name_space = TextAt(metadata, "namespace"),
      .message = TextAt(status, "message"),
      .is_stopped = Member(spec, "activeDeadlineSeconds") == 0 ||
                    spec.contains("shutdown"),
      .metadata_url = MetadataUrl(spec)};

  json unpacked;
  const std::string packed = TextAt(status, "compressedNodes");
  if (!packed.empty()) {
    PENSTOCK_ASSIGN_OR_RETURN(unpacked, Uncompressed(packed));
  }
  const json& nodes = packed.empty() ? Member(status, "nodes") : unpacked;
  if (!nodes.is_object() && !nodes.is_null()) {
    return absl::DataLossError("the workflow's nodes are not a JSON object");
  }
  std::vector<Attempt> attempts;
  for (const json& node : nodes) {
    attempts.push_back(ReadName(node, TextAt(metadata, "name")));
  }
  std::ranges::sort(attempts, {}, &Attempt::numbers);
  for (const Attempt& attempt : attempts) {
    Merge(attempt, metadata, workflow.nodes[attempt.key]);
  }
  return workflow;
}

}  // namespace penstock::client::internal
