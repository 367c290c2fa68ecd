#include "penstock/compiler/plan/connector_scripts.h"

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "penstock/compiler/plan/adapters.h"
#include "penstock/sdk/graph/expression.h"
#include "penstock/sdk/graph/implementation.h"

namespace penstock::internal {
namespace {

using ir::Connector;

static_assert(ir::kMaxCount == kMaxLoopCount);

// A cluster rewrites "{{", "$$" and "$(NAME)" in a command, so no script here
// has one of them.

// The Python SDK starts a step without Docker only if its command has this.
constexpr std::string_view kForKfpLocal =
    "# This needs no container, as kfp.dsl.executor_main needs none.\n";

// These cut JSON into its parts, and leave the text of each as it is.
constexpr std::string_view kJsonFunctions = R"awk(
function trim(text) { gsub(/^[ \t\r\n]+|[ \t\r\n]+$/, "", text); return text }
# Gives the number of items of a list or object, with each in value[] and key[].
function parts(text, value, key,    c, n, i, depth, quoted, start, name, count) {
  n = split(text, c, "")
  for (i = 1; i <= n; i++) {
    if (quoted) { if (c[i] == "\\") i++; else if (c[i] == "\"") quoted = 0 }
    else if (c[i] == "\"") quoted = 1
    else if (c[i] == "{" || c[i] == "[") { if (!depth++) start = i + 1 }
    else if (c[i] == ":" && depth == 1) {
      name = trim(substr(text, start, i - start)); start = i + 1
    } else if (c[i] == "," ? depth == 1 : (c[i] == "}" || c[i] == "]") && !--depth) {
      value[++count] = trim(substr(text, start, i - start)); key[count] = name
      if (value[count] == "") count--
      start = i + 1
    }
  }
  return count + 0
}
function field(text, name,    value, key, n) {
  for (n = parts(text, value, key); n > 0; n--) if (key[n] == "\"" name "\"") return value[n]
  return ""
}
)awk";

// These are for a script that gets the executor input as its first argument.
constexpr std::string_view kExecutorFunctions = R"awk(
function input(group, name) { return field(field(field(ARGV[1], "inputs"), group), name) }
function respond(text,    file) {
  file = field(field(ARGV[1], "outputs"), "outputFile")
  print substr(file, 2, length(file) - 2); print text
}
function give(value) { respond("{\"parameterValues\":{\"output\":" value "} }") }
)awk";

// It follows such a script, and writes what the script gave to respond().
constexpr std::string_view kWriteResponse =
    R"sh( | { IFS= read -r file; mkdir -p "${file%/*}"; cat >"$file"; })sh";

// A cluster adds two keys to an artifact's metadata, and wraps each list and
// object there. It would do so again for a copy, so this undoes both.
constexpr std::string_view kMetadataFunctions = R"awk(
function metadata(artifact,    value, key, n, inner, text) {
  for (n = parts(field(artifact, "metadata"), value, key); n > 0; n--) {
    if (key[n] == "\"display_name\"" || key[n] == "\"store_session_info\"") continue
    inner = value[n] ~ /^[{]/ ? field(value[n], "list") field(value[n], "struct") : ""
    text = key[n] ":" (inner == "" ? value[n] : inner) (text == "" ? "" : ",") text
  }
  return "{" text "}"
}
function annotate(text) {
  respond("{\"artifacts\":{\"output\":{\"artifacts\":[{\"metadata\":" text "}]} } }")
}
)awk";

// An artifact that its producer never wrote has no file.
constexpr std::string_view kCopyFile = R"sh([ ! -e "$2" ] || cp -RH "$2" "$3"
)sh";

constexpr std::string_view kJoinTexts = R"awk(
  for (i = 1; i < 32; i++) escaped[sprintf("%c", i)] = sprintf("\\u%04x", i)
  escaped["\""] = "\\\""; escaped["\\"] = "\\\\"
  for (i = 2; i < ARGC; i++) {
    if (i % 2 == 0) { printf "%s", ARGV[i]; continue }
    n = split(ARGV[i], c, "")
    for (j = 1; j <= n; j++) printf "%s", (c[j] in escaped) ? escaped[c[j]] : c[j]
  }
)awk";

// An output's URI ends with /RUN/TASK/ATTEMPT/NAME.
constexpr std::string_view kLocateScript =
    R"sh(printf %s "${2%/*/*/*/*}/penstock-bucket" >"$1")sh";

// The arguments are pairs of a file and, after one more character, its text.
constexpr std::string_view kStandInScript = R"sh(while [ $# -gt 0 ]; do
  printf %s "${2#=}" >"$1"; shift 2
done
)sh";

constexpr std::string_view kAllScript = R"sh(file=$1; shift
case "$*" in *false*) echo false ;; *) echo true ;; esac >"$file"
)sh";

constexpr std::string_view kAtLeastScript = R"awk(
  all = parts(ARGV[2], item)
  for (i = 1; i <= all; i++) left += item[i] == "true"
  if (left >= ARGV[3] + 0) { print left + 0; exit }
  printf "error: %s has %d of %d iterations left, but needs at least %d\n", \
    ARGV[4], left, all, ARGV[3] | "cat >&2"
  exit 1
)awk";

std::string Awk(std::string_view functions, std::string_view body) {
  return absl::StrCat("awk '", functions, "BEGIN {", body, "}' \"$@\"");
}

std::string Respond(std::string_view functions, std::string_view body) {
  return absl::StrCat(
      Awk(absl::StrCat(kJsonFunctions, kExecutorFunctions, functions), body),
      kWriteResponse);
}

class ConnectorBuilder {
 public:
  explicit ConnectorBuilder(const ConnectorForm& form) : form_(form) {}

  Component Build(const std::string& image) && {
    component_.name = ir::ConnectorName(form_.connector);
    if (form_.connector != Connector::kNothing &&
        form_.connector != Connector::kStandIn) {
      component_.outputs.push_back(PortOf(kAdapterOutput, form_.type));
    }
    std::string script = Script();
    // kfp.local does not make the folder of an output.
    if (!args_.empty() && args_[0].kind == Word::Kind::kOutputPath) {
      script.insert(0, "mkdir -p \"${1%/*}\"\n");
    }
    script.insert(0, kForKfpLocal);
    component_.implementation = std::make_shared<const Implementation>(
        Implementation{.container = {.image = image,
                                     .command = {{.text = "sh"},
                                                 {.text = "-ec"},
                                                 {.text = script},
                                                 {.text = component_.name}},
                                     .args = std::move(args_)}});
    return std::move(component_);
  }

 private:
  static Port PortOf(const std::string& name, const Type& type) {
    return {.name = name,
            .key = name,
            .type = type,
            .delivery = type.is_artifact() ? Port::Delivery::kFile
                                           : Port::Delivery::kValue};
  }

  Port& Take(const std::string& name, const Type& type) {
    return component_.inputs.emplace_back(PortOf(name, type));
  }

  // Declares the inputs and the arguments, and returns the script.
  std::string Script() {
    const Type text = TypeOf<std::string>();
    const Word executor_input = {.text = "{{$}}"};
    const Word output = {.kind = Word::Kind::kOutputPath};
    switch (form_.connector) {
      case Connector::kPassValue:
        Take(kAdapterInput, form_.type).optional = form_.is_optional;
        args_ = {executor_input};
        return Respond("", R"awk(
  value = input("parameterValues", "input"); give(value == "" ? "null" : value)
)awk");
      case Connector::kPassArtifact:
        Take(kAdapterInput, form_.type);
        args_ = {executor_input, {.kind = Word::Kind::kInputPath}, output};
        return absl::StrCat(kCopyFile, Respond(kMetadataFunctions, R"awk(
  parts(field(input("artifacts", "input"), "artifacts"), artifact)
  annotate(metadata(artifact[1]))
)awk"));
      case Connector::kJoin:
        args_ = {output};
        for (int i = 0; i < form_.parts; ++i) {
          Take(absl::StrCat(kAdapterInput, "-", i), text);
          args_.push_back({.kind = Word::Kind::kInputValue, .port = i});
        }
        return form_.type == text
                   ? R"sh(file=$1; shift; printf %s "$@" >"$file")sh"
                   : Awk("", kJoinTexts) + R"sh( >"$1")sh";
      case Connector::kDescribe:
        Take(kAdapterInput, TypeOf<std::vector<Artifact>>());
        args_ = {executor_input};
        return Respond(kMetadataFunctions, R"awk(
  n = parts(field(input("artifacts", "input"), "artifacts"), artifact)
  for (i = 1; i <= n; i++) {
    list = list (i > 1 ? "," : "") "{\"index\":" (i - 1) ",\"uri\":" field(artifact[i], "uri")
    list = list ",\"metadata\":" metadata(artifact[i]) "}"
  }
  give("[" list "]")
)awk");
      case Connector::kRestore:
        Take(kAdapterInput, form_.type);
        Take("description", TypeOf<Dict>());
        args_ = {executor_input, {.kind = Word::Kind::kInputPath}, output};
        return absl::StrCat(kCopyFile, Respond(kMetadataFunctions, R"awk(
  annotate(field(input("parameterValues", "description"), "metadata"))
)awk"));
      case Connector::kNumberItems:
        Take(kAdapterInput, text);
        args_ = {output, {.kind = Word::Kind::kInputValue}};
        return Awk(kJsonFunctions, R"awk(
  n = parts(ARGV[2], item)
  printf "["
  for (i = 1; i <= n; i++) {
    printf "%s{\"item\":%s,\"repeat\":%d}", (i > 1 ? "," : ""), item[i], seen[item[i]]++
  }
  printf "]"
)awk") + R"sh( >"$1")sh";
      case Connector::kIndexItems:
        Take(kAdapterInput, text);
        args_ = {output, {.kind = Word::Kind::kInputValue}};
        return Awk(kJsonFunctions, R"awk(
  n = parts(ARGV[2], item)
  printf "["
  for (i = 1; i <= n; i++) printf "%s{\"index\":%d,\"item\":%s}", (i > 1 ? "," : ""), i - 1, item[i]
  printf "]"
)awk") + R"sh( >"$1")sh";
      case Connector::kCountUp:
        Take(kAdapterInput, TypeOf<int64_t>());
        args_ = {output,
                 {.kind = Word::Kind::kInputValue},
                 {.text = absl::StrCat(ir::kMaxCount)}};
        return Awk("", R"awk(
  n = ARGV[2] + 0
  if (n < 0 || n > ARGV[3] + 0) {
    print "the count of a loop must be from 0 to " ARGV[3] ", not " ARGV[2] >"/dev/stderr"; exit 1
  }
  printf "["
  for (i = 0; i < n; i++) printf "%s%d", (i > 0 ? "," : ""), i
  printf "]"
)awk") + R"sh( >"$1")sh";
      case Connector::kResolveUri:
        Take(kAdapterInput, text);
        args_ = {output, {.kind = Word::Kind::kInputValue}};
        return R"sh(printf %s "$2" >"$1")sh";
      case Connector::kLocateBucket:
        component_.outputs.push_back(PortOf("place", TypeOf<Artifact>()));
        args_ = {output, {.kind = Word::Kind::kOutputUri, .port = 1}};
        return std::string(kLocateScript);
      case Connector::kSettleStatus:
        Take(kAdapterInput, form_.type);
        Take("task", text);
        Take("state", text);
        args_ = {executor_input};
        return Respond("", R"awk(
  task = input("parameterValues", "task"); state = input("parameterValues", "state")
  if (state != "\"COMPLETE\"") {
    error = "\"code\":2,\"message\":\"" substr(task, 2, length(task) - 2) " failed\""
  }
  job = field(input("parameterValues", "input"), "pipelineJobResourceName")
  status = "{\"state\":" state ",\"error\":{" error "},\"pipelineTaskName\":" task
  give(status ",\"pipelineJobResourceName\":" job "}")
)awk");
      case Connector::kStandIn:
        for (const Type& type : form_.outputs) GivePlaceholder(type);
        return std::string(kStandInScript);
      case Connector::kAll:
        args_ = {output};
        for (int i = 0; i < form_.parts; ++i) {
          Take(absl::StrCat(kAdapterInput, "-", i), TypeOf<bool>());
          args_.push_back({.kind = Word::Kind::kInputValue, .port = i});
        }
        return std::string(kAllScript);
      case Connector::kKeep:
        Take(kAdapterInput, TypeOf<List>());
        Take("kept", TypeOf<List>());
        args_ = {executor_input};
        return Respond("", R"awk(
  n = parts(input("parameterValues", "input"), item)
  parts(input("parameterValues", "kept"), kept)
  for (i = 1; i <= n; i++) if (kept[i] == "true") list = list (count++ ? "," : "") item[i]
  give("[" list "]")
)awk");
      case Connector::kFlatten:
        Take(kAdapterInput, TypeOf<List>());
        args_ = {executor_input, {.text = form_.has_descriptions ? "1" : "0"}};
        return Respond("", R"awk(
  n = parts(input("parameterValues", "input"), row)
  for (i = 1; i <= n; i++) {
    m = parts(row[i], item)
    for (j = 1; j <= m; j++) {
      if (ARGV[2] == 1) item[j] = "{\"row\":" i "," substr(item[j], 2)
      list = list (count++ ? "," : "") item[j]
    }
  }
  give("[" list "]")
)awk");
      case Connector::kAtLeast:
        Take(kAdapterInput, TypeOf<List>());
        Take("least", text);
        Take("loop", text);
        args_ = {output};
        for (int i = 0; i < 3; ++i) {
          args_.push_back({.kind = Word::Kind::kInputValue, .port = i});
        }
        return Awk(kJsonFunctions, kAtLeastScript) + R"sh( >"$1")sh";
      case Connector::kNothing:
        break;
    }
    return "true";
  }

  // Declares one more output of a stand-in. An artifact gets no file.
  void GivePlaceholder(const Type& type) {
    const int port = static_cast<int>(component_.outputs.size());
    component_.outputs.push_back(
        PortOf(absl::StrCat(kAdapterOutput, "-", port), type));
    if (type.is_artifact()) return;
    const Json value = PlaceholderFor(type);
    args_.push_back({.kind = Word::Kind::kOutputPath, .port = port});
    args_.push_back({.text = value == Json("") ? "=" : "=" + value.ToString()});
  }

  const ConnectorForm& form_;
  Component component_;
  std::vector<Word> args_;
};

}  // namespace

Json PlaceholderFor(const Type& type) {
  switch (type.kind) {
    case Type::Kind::kInteger:
    case Type::Kind::kDouble:
      return 0;
    case Type::Kind::kBoolean:
      return false;
    case Type::Kind::kList:
      return List();
    case Type::Kind::kDict:
    case Type::Kind::kFinalStatus:
      return Dict();
    default:
      return "";
  }
}

std::string_view AwkJsonFunctions() { return kJsonFunctions; }

Component MakeConnector(const ConnectorForm& form, const std::string& image) {
  return ConnectorBuilder(form).Build(image);
}

}  // namespace penstock::internal
