#include "penstock/compiler/plan/adapters.h"

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "penstock/sdk/graph/implementation.h"

namespace penstock::internal {
namespace {

constexpr char kWriteScript[] = R"(printf %s "$2" >"$1")";

// ARGV has the output's path, the pattern, and then the parts.
constexpr char kJoinScript[] = R"(exec awk 'BEGIN {
  for (i = 1; i < 32; i++) escaped[sprintf("%c", i)] = sprintf("\\u%04x", i)
  escaped["\""] = "\\\""
  escaped["\\"] = "\\\\"
  for (i = 3; i < ARGC; i++) {
    if (substr(ARGV[2], i - 2, 1) == "r") { printf "%s", ARGV[i]; continue }
    printf "\""
    for (j = 1; j <= length(ARGV[i]); j++) {
      c = substr(ARGV[i], j, 1)
      printf "%s", (c in escaped) ? escaped[c] : c
    }
    printf "\""
  }
}' "$@" >"$1"
)";

Port MakePort(const std::string& name, const Type& type) {
  return {.name = name,
          .key = name,
          .type = type,
          .delivery = type.is_artifact() ? Port::Delivery::kFile
                                         : Port::Delivery::kValue};
}

Port TextInput(const std::string& name = kAdapterInput) {
  return MakePort(name, TypeOf<std::string>());
}

Port FileInput() { return MakePort(kAdapterInput, TypeOf<Artifact>()); }

// The script gets the output's path as $1, and then `words`.
Component Shell(const std::string& image, const std::string& name,
                const std::string& script, std::vector<Port> inputs,
                const Type* output, const std::vector<Word>& words) {
  Component component = {.name = name, .inputs = std::move(inputs)};
  Container container = {
      .image = image,
      .command = {
          {.text = "sh"}, {.text = "-ec"}, {.text = script}, {.text = name}}};
  if (output != nullptr) {
    component.outputs.push_back(MakePort(kAdapterOutput, *output));
    container.args.push_back({.kind = Word::Kind::kOutputPath});
  }
  container.args.insert(container.args.end(), words.begin(), words.end());
  component.implementation = std::make_shared<const Implementation>(
      Implementation{.container = std::move(container), .on_host = true});
  return component;
}

}  // namespace

std::string StripNewlineScript(const std::string& from, const std::string& to) {
  // The dot keeps the shell from cutting all trailing newlines.
  return absl::StrCat("text=$(cat ", from, " && echo .)\n",
                      "text=${text%.}\n",  //
                      "printf %s \"${text%\n}\" >", to, "\n");
}

Adapters::Pointer Adapters::Share(const std::string& key, Component component) {
  // The structs and enums of different specs may have one name.
  const Type type =
      component.outputs.empty() ? Type() : component.outputs[0].type;
  Pointer& shared = made_[absl::StrCat(component.name, " ", type.ToString(),
                                       static_cast<int>(type.kind), " ", key)];
  if (!shared) shared = std::make_shared<const Component>(std::move(component));
  return shared;
}

Adapters::Pointer Adapters::ToValue(const Type& type) {
  return Share("",
               Shell(image_, "to-value", StripNewlineScript("\"$2\"", "\"$1\""),
                     {FileInput()}, &type, {{.kind = Word::Kind::kInputPath}}));
}

Adapters::Pointer Adapters::FromValue(const Type& type) {
  return Share("", Shell(image_, type.is_artifact() ? "to-file" : "pass-value",
                         kWriteScript, {TextInput()}, &type,
                         {{.kind = Word::Kind::kInputValue}}));
}

Adapters::Pointer Adapters::OrElse(const Type& type,
                                   const Json& default_value) {
  Port input = TextInput();
  input.optional = true;
  const std::string text = default_value.kind() == Json::Kind::kString
                               ? default_value.string()
                               : default_value.ToString();
  input.default_value = text;
  return Share(text, Shell(image_, "fill-default", kWriteScript, {input}, &type,
                           {{.kind = Word::Kind::kInputValue}}));
}

Adapters::Pointer Adapters::Uri(bool from_text) {
  const Type type = TypeOf<std::string>();
  const Word uri = {.kind = from_text ? Word::Kind::kInputValue
                                      : Word::Kind::kInputUri};
  return Share(from_text ? "text" : "file",
               Shell(image_, kUriAdapterName, kWriteScript,
                     {from_text ? TextInput() : FileInput()}, &type, {uri}));
}

Adapters::Pointer Adapters::Join(const Type& type, const std::string& pattern) {
  std::vector<Port> inputs;
  std::vector<Word> words = {{.text = pattern}};
  for (int i = 0; std::cmp_less(i, pattern.size()); ++i) {
    inputs.push_back(TextInput(absl::StrCat(kAdapterInput, "-", i)));
    words.push_back({.kind = Word::Kind::kInputValue, .port = i});
  }
  return Share(pattern, Shell(image_, "join-values", kJoinScript,
                              std::move(inputs), &type, words));
}

Adapters::Pointer Adapters::Nothing() {
  return Share("", Shell(image_, "do-nothing", "true", {}, nullptr, {}));
}

}  // namespace penstock::internal
