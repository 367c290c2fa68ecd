// Prints the flags and the help of a C++ component's program.

#include <algorithm>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "penstock/codegen/internal/cpp_text.h"
#include "penstock/codegen/internal/printers.h"
#include "penstock/codegen/internal/spec_types.h"
#include "penstock/compiler/spec/checkpoint_port.h"
#include "penstock/sdk/base/printable.h"
#include "penstock/sdk/declared_type.h"

namespace penstock::codegen::internal {
namespace {

constexpr std::string_view kProgramSpec =
    R"(using ::penstock::internal::PortFlag;

const ::penstock::internal::ProgramSpec kProgram = {
    .help =$HELP,
    .flags = {
$FLAGS    },
};
)";

// How a port is given on the command line.
struct FlagForm {
  // An enumerator of PortFlag::Kind.
  std::string_view kind;
  // What the help calls the flag's value.
  std::string_view value;
};

FlagForm FormOfInput(const Port& port) {
  if (penstock::internal::IsCheckpoint(port)) return {"kCheckpoint", "DIR"};
  switch (port.type.kind) {
    case Type::Kind::kString:
      return {"kText", "TEXT"};
    case Type::Kind::kBoolean:
      return {"kBoolean", "true|false"};
    case Type::Kind::kInteger:
    case Type::Kind::kDouble:
      return {"kJson", "NUMBER"};
    case Type::Kind::kArtifact:
      return {"kPath", "PATH"};
    case Type::Kind::kArtifactList:
      return {"kPaths", "PATH..."};
    default:
      return {"kJson", "JSON"};
  }
}

// Returns text such as "Float, default 0.1", for an input or a field.
std::string TypeAndDefault(const Port& port) {
  if (penstock::internal::IsCheckpoint(port)) {
    return "Checkpoint, by default an empty folder";
  }
  std::string text = port.type.ToString();
  if (port.type.kind == Type::Kind::kFinalStatus) {
    text += R"(, such as {"state": "FAILED"})";
  }
  if (!port.choices.empty()) {
    text += ", one of " + Json(port.choices).ToString();
  }
  if (port.default_value) {
    return text + ", default " + port.default_value->ToString();
  }
  return text + (port.optional ? ", optional" : ", required");
}

std::string HelpEntry(const std::string& subject, const std::string& facts,
                      const std::string& description) {
  std::string entry = absl::StrCat("  ", subject, "  (", facts, ")\n");
  for (const std::string_view line :
       absl::StrSplit(description, '\n', absl::SkipWhitespace())) {
    absl::StrAppend(&entry, "      ", line, "\n");
  }
  return entry;
}

std::string HelpOnType(const DeclaredType& type) {
  if (type.is_enum()) {
    return absl::StrCat("\n", type.name,
                        " is one of: ", absl::StrJoin(type.enumerators, ", "),
                        "\n");
  }
  std::string help = absl::StrCat("\n", type.name, " is a JSON object:\n");
  for (const Port& field : type.fields) {
    help += HelpEntry(field.name, TypeAndDefault(field), field.description);
  }
  return help;
}

// Chooses a name that no other flag has. An output that is named as an input is
// gets "output-" in front.
std::string ClaimFlagName(const Port& port, std::set<std::string>& taken) {
  std::string name = absl::StrReplaceAll(port.key, {{"_", "-"}});
  while (!taken.insert(name).second) name.insert(0, "output-");
  // These are the program's own, but a name may also be typed with '_'.
  if (name.starts_with("executor-input")) std::ranges::replace(name, '-', '_');
  return name;
}

std::string FlagLiteral(const std::string& name, const Port& port,
                        std::string_view kind, bool is_required) {
  return absl::StrCat(
      "        {", Literal(name), ", ", Literal(port.key), ", PortFlag::", kind,
      ", ",
      Literal(port.type.is_artifact() ? port.type.name : port.type.ToString()),
      is_required ? ", true" : ", false",
      port.choices.empty() ? "" : ", " + Literal(Json(port.choices).ToString()),
      "},\n");
}

}  // namespace

std::string PrintProgramSpec(const Component& component) {
  std::string help = component.name + "\n";
  if (const auto about = absl::StripAsciiWhitespace(component.description);
      !about.empty()) {
    absl::StrAppend(&help, about, "\n");
  }
  std::string flags;
  std::set<std::string> taken;
  if (!component.inputs.empty()) help += "\nInputs:\n";
  for (const Port& port : component.inputs) {
    const std::string name = ClaimFlagName(port, taken);
    const FlagForm form = FormOfInput(port);
    flags += FlagLiteral(name, port, form.kind, !port.optional);
    help += HelpEntry(
        absl::StrCat("--", name, name == "help" ? "=" : " ", form.value),
        TypeAndDefault(port), port.description);
  }
  if (!component.outputs.empty()) help += "\nOutputs:\n";
  for (const Port& port : component.outputs) {
    const std::string name = ClaimFlagName(port, taken);
    const bool is_file = port.type.is_artifact();
    flags += FlagLiteral(name, port, is_file ? "kOutputPath" : "kOutputValue",
                         /*is_required=*/false);
    help += HelpEntry(absl::StrCat("--", name, name == "help" ? "=" : " ",
                                   is_file ? "PATH" : "FILE"),
                      port.type.ToString() +
                          (is_file ? ", by default in a new temporary folder"
                                   : ", by default only printed"),
                      port.description);
  }
  for (const auto& type : TypesIn(component)) help += HelpOnType(*type);

  std::string lines;
  help.pop_back();
  for (const std::string_view line : absl::StrSplit(help, '\n')) {
    absl::StrAppend(&lines, "\n        ", Literal(Printable(line) + "\n"));
  }
  return absl::StrReplaceAll(kProgramSpec,
                             {{"$HELP", lines}, {"$FLAGS", flags}});
}

}  // namespace penstock::codegen::internal
