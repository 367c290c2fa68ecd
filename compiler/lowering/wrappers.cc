#include "penstock/compiler/lowering/wrappers.h"

#include <algorithm>
#include <chrono>
#include <string_view>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "penstock/compiler/ir/connectors.h"
#include "penstock/compiler/ir/host_access.h"
#include "penstock/compiler/lowering/ir_types.h"
#include "penstock/compiler/plan/escapes.h"

namespace penstock::internal {
namespace {

// The arguments before "--" are pairs of a URI and the file that it goes to.
constexpr char kWriteUrisScript[] = R"sh(while [ "$1" != -- ]; do
  printf %s "$1" >"$2" || exit; shift 2
done
shift; exec "$@"
)sh";

// The arguments before "--" are the executor input, and then pairs of an
// output's name and the file that its URI goes to.
constexpr char kWriteChosenUrisScript[] =
    R"sh(run() { while [ "$1" != -- ]; do shift; done; shift; "$@"; }
run "$@" || exit
exec python3 -c 'import json, os, sys
outputs = json.loads(sys.argv[1])["outputs"]
answer = json.load(open(outputs["outputFile"])) if os.path.exists(outputs["outputFile"]) else {}
pairs = sys.argv[2:sys.argv.index("--")]
for name, path in zip(pairs[::2], pairs[1::2]):
    lists = answer.get("artifacts", {}).get(name, {}), outputs["artifacts"][name]
    uris = [it["uri"] for one in lists for it in one.get("artifacts", []) if it.get("uri")]
    with open(path, "w", encoding="utf-8") as file:
        file.write(uris[0])
' "$@"
)sh";

// The arguments before "--" are the policy, and then the paths of the outputs.
constexpr char kRetryScript[] =
    R"sh(attempt() { while [ "$1" != -- ]; do shift; done; shift; "$@"; }
clean() { while [ "$1" != -- ]; do rm -rf "$1"; shift; done; }
retries=$1 pause=$2 factor=$3 limit=$4; shift 4
[ -n "$KFP_POD_NAME" ] && [ "${KFP_RETRY_INDEX:-0}" = 0 ] || { attempt "$@"; exit; }
export KFP_RETRY_INDEX=0
end=$(($(date +%s) + limit))
until attempt "$@"; do
  status=$?
  [ "$KFP_RETRY_INDEX" -lt "$retries" ] && [ $(($(date +%s) + pause)) -le "$end" ] || exit $status
  KFP_RETRY_INDEX=$((KFP_RETRY_INDEX + 1))
  echo "Attempt $KFP_RETRY_INDEX ended with status $status. Trying again in $pause s." >&2
  sleep "$pause"; pause=$((pause * factor)); clean "$@"
done
)sh";

// It renames the list of artifacts after the key $1.
constexpr char kHideBucketScript[] = R"sh(key=\"$1\":; shift 2
for word do
  shift
  case $word in *"$key"*)
    rest=${word#*"$key"}; word=${word%%"$key"*}$key'{"hidden"'${rest#*\"artifacts\"}
  esac
  set -- "$@" "$word"
done
exec "$@"
)sh";

bool IsProgram(const Leaf& leaf) {
  const auto& command = leaf.executor.container().command();
  return !command.empty() && command[0].starts_with(ir::kProgramFolder);
}

void AddFlag(const char* flag, const std::string& value, Leaf& leaf) {
  leaf.executor.mutable_container()->add_args(flag);
  leaf.executor.mutable_container()->add_args(value);
}

void Wrap(const char* script, const std::vector<std::string>& arguments,
          Leaf& leaf) {
  auto& command = *leaf.executor.mutable_container()->mutable_command();
  std::vector<std::string> words = {"sh", "-c", script,
                                    std::string(ir::kClusterWrapper)};
  words.insert(words.end(), arguments.begin(), arguments.end());
  words.emplace_back("--");
  words.insert(words.end(), command.begin(), command.end());
  command.Assign(words.begin(), words.end());
}

std::string ArtifactPlaceholder(const std::string& key, std::string_view part) {
  return absl::StrCat("{{$.outputs.artifacts['", key, "'].", part, "}}");
}

std::string FilePlaceholder(const std::string& key) {
  return absl::StrCat("{{$.outputs.parameters['", key, "'].output_file}}");
}

bool RetriesAlready(const Leaf& leaf) {
  const auto& container = leaf.executor.container();
  return IsProgram(leaf)
             ? std::ranges::count(container.args(), ir::kRetryFlag) > 0
             : std::ranges::count(container.command(), kRetryScript) > 0;
}

}  // namespace

void WriteUris(const std::set<std::string>& keys, Leaf& leaf) {
  std::vector<std::string> arguments;
  for (const std::string& key : keys) {
    const std::string output = absl::StrCat(ir::kUriOutputPrefix, key);
    DeclareOutput(output, TypeOf<std::string>(), "", leaf.component);
    if (IsProgram(leaf)) {
      AddFlag(ir::kWriteUriFlag, absl::StrCat(key, "=", output), leaf);
    } else {
      arguments.push_back(ArtifactPlaceholder(key, "uri"));
      arguments.push_back(FilePlaceholder(output));
    }
  }
  if (!arguments.empty()) Wrap(kWriteUrisScript, arguments, leaf);
}

void WriteChosenUris(const std::set<std::string>& keys, Leaf& leaf) {
  if (keys.empty()) return;
  std::vector<std::string> arguments = {"{{$}}"};
  for (const std::string& key : keys) {
    const std::string output = absl::StrCat(ir::kUriOutputPrefix, key);
    DeclareOutput(output, TypeOf<std::string>(), "", leaf.component);
    arguments.push_back(key);
    arguments.push_back(FilePlaceholder(output));
  }
  Wrap(kWriteChosenUrisScript, arguments, leaf);
}

void RetryCommand(const RetryPolicy& retry, Leaf& leaf) {
  if (RetriesAlready(leaf)) return;
  const auto seconds = [](std::chrono::milliseconds time) {
    return absl::StrCat(std::chrono::floor<std::chrono::seconds>(time).count());
  };
  std::vector<std::string> arguments = {
      absl::StrCat(retry.count), seconds(retry.backoff.initial),
      absl::StrCat(retry.backoff.factor), seconds(retry.backoff.limit)};
  if (IsProgram(leaf)) {
    AddFlag(ir::kRetryFlag, absl::StrJoin(arguments, ","), leaf);
    return;
  }
  std::set<std::string> paths;
  const auto& outputs = leaf.component.output_definitions();
  for (const auto& [key, output] : outputs.artifacts()) {
    paths.insert(ArtifactPlaceholder(key, "path"));
  }
  for (const auto& [key, output] : outputs.parameters()) {
    paths.insert(FilePlaceholder(key));
  }
  arguments.insert(arguments.end(), paths.begin(), paths.end());
  Wrap(kRetryScript, arguments, leaf);
}

void HideBucket(Leaf& leaf) {
  Wrap(kHideBucketScript, {ir::kBucketInput}, leaf);
}

Dict EscapeCommand(Leaf& leaf) {
  Dict inputs;
  auto& container = *leaf.executor.mutable_container();
  for (auto* words : {container.mutable_command(), container.mutable_args()}) {
    for (std::string& word : *words) {
      // The driver fills in most arguments, before Argo and Kubernetes see
      // them. For those, the input's value is a placeholder for the launcher.
      const bool is_filled_early = !absl::StrContains(word, "$.outputs");
      word = EscapeForCluster(word, Hazards::kOfCommand, [&](char character) {
        std::string key = EscapeInput(character);
        inputs[key] = std::string(1, character);
        if (is_filled_early) {
          inputs[key + "-later"] = ParameterPlaceholder(key);
          key += "-later";
        }
        return ParameterPlaceholder(key);
      });
    }
  }
  return inputs;
}

void EscapeInterface(ml_pipelines::ComponentSpec& component) {
  const auto loosen = [](auto& ports) {
    for (auto& [key, port] : ports) {
      port.set_description(
          EscapeForCluster(port.description(), Hazards::kOfCommand,
                           [](char c) { return std::string{c, ' '}; }));
    }
  };
  if (component.has_input_definitions()) {
    loosen(*component.mutable_input_definitions()->mutable_parameters());
    loosen(*component.mutable_input_definitions()->mutable_artifacts());
  }
  if (component.has_output_definitions()) {
    loosen(*component.mutable_output_definitions()->mutable_parameters());
    loosen(*component.mutable_output_definitions()->mutable_artifacts());
  }
}

}  // namespace penstock::internal
