#include "penstock/compiler/lowering/wrappers.h"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "penstock/compiler/ir/connectors.h"
#include "penstock/compiler/ir/host_access.h"
#include "penstock/compiler/lowering/ir_types.h"
#include "penstock/compiler/plan/connector_scripts.h"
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

// The arguments before "--" are the executor input or "none", and then for each
// output parameter its type, its name and its file. `valid` reduces JSON from
// the inside out, with \001 for a string and \002 for any other value.
constexpr std::string_view kCheckOutputsAwk = R"awk(
function slurp(file,    line, text, state) {
  while ((state = (getline line <file)) > 0) text = text line "\n"
  found = state == 0; close(file)
  return trim(text)
}
function valid(text) {
  gsub(/"([^"\\]|\\.)*"/, "\001", text)
  gsub(/-?[0-9]+([.][0-9]+)?([eE][-+]?[0-9]+)?|true|false|null/, "\002", text)
  gsub(/[ \t\r\n]+/, "", text)
  while (gsub(composite, "\002", text)) continue
  return text == "\002"
}
function fits(type, text) {
  if (type == "NUMBER_INTEGER") return text ~ /^[-+]?[0-9]+$/
  if (type == "NUMBER_DOUBLE") {
    return text ~ /^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$/ &&
      text + 0 <= 1.7976931348623157e308 && text + 0 >= -1.7976931348623157e308
  }
  if (type == "BOOLEAN") return text ~ /^([01tTfF]|[Tt]rue|TRUE|[Ff]alse|FALSE)$/
  if (type == "STRING") return 1
  return substr(text, 1, 1) == (type == "LIST" ? "[" : "{") && valid(text)
}
function fail(message) { if (message != "") print "error: " message | "cat >&2"; print file; exit 1 }
BEGIN {
  any = "[\001\002]"; pair = "\001:" any
  composite = "[[](" any "(," any ")*)?[]]|[{](" pair "(," pair ")*)?[}]"
  file = field(field(ARGV[2], "outputs"), "outputFile")
  file = substr(file, 2, length(file) - 2)
  if (ARGV[1] != 0) fail("")
  if (file != "") response = slurp(file)
  if (found && !fits("STRUCT", response)) fail("an output is not JSON, or is no finite number")
  values = field(response, "parameterValues") field(response, "parameter_values")
  for (i = 3; ARGV[i] != "--"; i += 3) {
    text = field(values, ARGV[i + 1])
    if (text == "" || text == "null") {
      text = slurp(ARGV[i + 2])
      if (!found) fail("the output " ARGV[i + 1] " was not written")
    } else if (ARGV[i] == "NUMBER_INTEGER") sub(/[.]0+$/, "", text)
    if (!fits(ARGV[i], text)) fail("the output " ARGV[i + 1] " cannot be " substr(text, 1, 80))
  }
}
)awk";

// The awk between these two prints the ExecutorOutput's path if it fails. That
// file must not outlast the attempt.
constexpr std::string_view kCheckOutputsStart =
    R"sh(run() { while [ "$1" != -- ]; do shift; done; shift; "$@"; }
run "$@"; status=$?
response=$(awk ')sh";
constexpr std::string_view kCheckOutputsEnd = R"sh(' "$status" "$@") && exit
[ -z "$response" ] || rm -f "$response"
exit $((status ? status : 1))
)sh";

// The arguments before "--" are the file of ir::kSucceededOutput, and then
// pairs of an output's path and either '=' with its placeholder, or '-'.
constexpr char kCatchFailureScript[] =
    R"sh(run() { while [ "$1" != -- ]; do shift; done; shift; "$@"; }
command -v awk >/dev/null || { echo "error: a task that may fail needs awk in its image" >&2; exit 1; }
succeeded=$1; shift
run "$@"; status=$?
mkdir -p "${succeeded%/*}"
[ $status != 0 ] || { echo true >"$succeeded"; exit; }
echo "penstock: the task ended with status $status; this failure is allowed" >&2
while [ "$1" != -- ]; do
  rm -rf "$1" || exit
  [ "$2" = - ] || printf %s "${2#=}" >"$1" || exit
  shift 2
done
echo false >"$succeeded"
)sh";

bool IsProgram(const Leaf& leaf) {
  const auto& command = leaf.executor.container().command();
  return !command.empty() && command[0].starts_with(ir::kProgramFolder);
}

void AddFlag(const char* flag, const std::string& value, Leaf& leaf) {
  leaf.executor.mutable_container()->add_args(flag);
  leaf.executor.mutable_container()->add_args(value);
}

// The new wrapper goes around all others, except one that catches a failure,
// which would hide that failure from it.
void Wrap(const std::string& script, const std::vector<std::string>& arguments,
          Leaf& leaf) {
  auto& command = *leaf.executor.mutable_container()->mutable_command();
  std::vector<std::string> words = {"sh", "-c", script,
                                    std::string(ir::kClusterWrapper)};
  words.insert(words.end(), arguments.begin(), arguments.end());
  words.emplace_back("--");
  auto inner = command.begin();
  if (const auto catcher = std::ranges::find(command, kCatchFailureScript);
      catcher != command.end()) {
    const auto mark = std::find(catcher, command.end(), "--");
    if (mark != command.end()) inner = mark + 1;
  }
  words.insert(words.begin(), command.begin(), inner);
  words.insert(words.end(), inner, command.end());
  command.Assign(words.begin(), words.end());
}

std::string ArtifactPlaceholder(const std::string& key, std::string_view part) {
  return absl::StrCat("{{$.outputs.artifacts['", key, "'].", part, "}}");
}

std::string FilePlaceholder(const std::string& key) {
  return absl::StrCat("{{$.outputs.parameters['", key, "'].output_file}}");
}

using OutputType = ml_pipelines::ParameterType;

// Returns the output parameters in sorted order, less ir::kSucceededOutput.
std::map<std::string, OutputType::ParameterTypeEnum> OutputParameters(
    const Leaf& leaf) {
  std::map<std::string, OutputType::ParameterTypeEnum> types;
  for (const auto& [key, output] :
       leaf.component.output_definitions().parameters()) {
    if (key != ir::kSucceededOutput) types[key] = output.parameter_type();
  }
  return types;
}

Json PlaceholderOf(OutputType::ParameterTypeEnum type) {
  return PlaceholderFor(type == OutputType::STRING    ? TypeOf<std::string>()
                        : type == OutputType::BOOLEAN ? TypeOf<bool>()
                        : type == OutputType::LIST    ? TypeOf<List>()
                        : type == OutputType::STRUCT  ? TypeOf<Dict>()
                                                      : TypeOf<int64_t>());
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

void CheckOutputs(bool may_respond, Leaf& leaf) {
  std::vector<std::string> arguments = {may_respond ? "{{$}}" : "none"};
  for (const auto& [key, type] : OutputParameters(leaf)) {
    arguments.insert(arguments.end(),
                     {std::string(OutputType::ParameterTypeEnum_Name(type)),
                      key, FilePlaceholder(key)});
  }
  Wrap(absl::StrCat(kCheckOutputsStart, AwkJsonFunctions(), kCheckOutputsAwk,
                    kCheckOutputsEnd),
       arguments, leaf);
}

void CatchFailure(Leaf& leaf) {
  Dict placeholders;
  for (const auto& [key, type] : OutputParameters(leaf)) {
    placeholders[key] = PlaceholderOf(type);
  }
  if (IsProgram(leaf)) {
    AddFlag(ir::kMayFailFlag, Json(placeholders).ToString(), leaf);
    return;
  }
  std::map<std::string, std::string> texts;
  for (const auto& [key, value] : placeholders) {
    texts[FilePlaceholder(key)] =
        value == Json("") ? "=" : "=" + value.ToString();
  }
  for (const auto& [key, output] :
       leaf.component.output_definitions().artifacts()) {
    texts[ArtifactPlaceholder(key, "path")] = "-";
  }
  std::vector<std::string> arguments = {FilePlaceholder(ir::kSucceededOutput)};
  for (const auto& [path, text] : texts) {
    arguments.insert(arguments.end(), {path, text});
  }
  Wrap(kCatchFailureScript, arguments, leaf);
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
