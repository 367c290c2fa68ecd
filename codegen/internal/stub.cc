#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "penstock/codegen/internal/cpp_text.h"
#include "penstock/codegen/internal/data_members.h"
#include "penstock/codegen/internal/printers.h"
#include "penstock/codegen/internal/spec_types.h"
#include "penstock/sdk/graph/implementation.h"

namespace penstock::codegen::internal {
namespace {

constexpr std::string_view kHeader = R"(#pragma once

#include "$STEM.h"
$INCLUDE#include "penstock/tools/testing/stub_call.h"

$DECLAREDtemplate <>
struct penstock::internal::StubPorts<$TYPE> {
$STRUCTS
  static void Bind([[maybe_unused]] StubCall& call, [[maybe_unused]] Args& in,
                   [[maybe_unused]] Results& out) {
$BINDINGS  }
};
)";

constexpr std::string_view kOwnStructs = R"(  struct Args {
$INPUTS  };

  struct Results {
$OUTPUTS  };
)";

// A component with a body reuses its structs, so the body can serve as a stub.
constexpr std::string_view kBodyStructs = R"(  using Args = $TYPEArgs;
  using Results = $TYPEResults;
)";

}  // namespace

std::string PrintStubHeader(const Subject& subject, const std::string& stem) {
  const Component& component = subject.component;
  std::string bindings;
  for (size_t i = 0; i < component.inputs.size(); ++i) {
    const Port& port = component.inputs[i];
    if (port.type.kind == Type::Kind::kTaskConfig) continue;
    absl::StrAppend(&bindings, "    call.Input(", Literal(port.key), ", in.",
                    subject.names.inputs[i], ");\n");
  }
  for (size_t i = 0; i < component.outputs.size(); ++i) {
    absl::StrAppend(&bindings, "    call.Output(",
                    Literal(component.outputs[i].key), ", out.",
                    subject.names.outputs[i], ");\n");
  }

  const bool has_body =
      !component.implementation->container.program_name.empty();
  const DataMembers members = PrintDataMembers(subject, 4);
  const std::string type =
      absl::StrCat(subject.name_space.empty() ? "" : "::", subject.name_space,
                   "::", subject.names.type);
  const std::string structs = absl::StrReplaceAll(
      has_body ? kBodyStructs : kOwnStructs, {{"$TYPE", type},
                                              {"$INPUTS", members.inputs},
                                              {"$OUTPUTS", members.outputs}});
  return absl::StrReplaceAll(
      kHeader,
      {{"$STEM", stem},
       {"$INCLUDE",
        has_body ? "#include \"" + stem + ".body.h\"\n" : members.include},
       {"$TYPE", type},
       {"$DECLARED", has_body ? "" : PrintDataTypes(TypesIn(component))},
       {"$STRUCTS", structs},
       {"$BINDINGS", bindings}});
}

}  // namespace penstock::codegen::internal
