#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "penstock/codegen/internal/cpp_text.h"
#include "penstock/codegen/internal/data_members.h"
#include "penstock/codegen/internal/printers.h"
#include "penstock/codegen/internal/spec_types.h"

namespace penstock::codegen::internal {
namespace {

constexpr std::string_view kIncludes = R"(#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
$JSON#include "penstock/runtime/component/ports.h"

)";

constexpr std::string_view kDeclarations = R"(struct $TYPEArgs {
$INPUTS};

struct $TYPEResults {
$OUTPUTS};

$DESCRIPTION::absl::Status Run$TYPE(const $TYPEArgs& in, $TYPEResults& out);
)";

constexpr std::string_view kMain = R"(#include "$HEADER"
#include "penstock/runtime/component/contract/executor.h"
#include "penstock/runtime/component/contract/program.h"
#include "penstock/runtime/component/crash/process.h"

// This runs before the initializers of globals, which may print or crash too.
[[gnu::constructor(101)]] static void PenstockPrepareProcess() {
  ::penstock::internal::PrepareProcess();
}

namespace penstock::generated {
namespace {

$PROGRAM
int RunTask(int argc, const char* const* argv) {
  ::penstock::internal::Executor executor(argc, argv);
  $SCOPE::$TYPEArgs in;
$INPUTS  $SCOPE::$TYPEResults out;
$OUTPUTS  return executor.Run([&] { return $SCOPE::Run$TYPE(in, out); });
}

}  // namespace
}  // namespace penstock::generated

int main(int argc, char** argv) {
  namespace generated = ::penstock::generated;
  return ::penstock::internal::ProgramMain(generated::kProgram, argc, argv,
                                           generated::RunTask);
}
)";

// A backend need not pass an input that has a default, so the member keeps its
// own unless a value comes.
constexpr std::string_view kInputWithDefault = R"(  {
    ::std::optional<$VALUE> given;
    executor.Input($KEY, given);
    if (given) in.$MEMBER = *given;
  }
)";

}  // namespace

std::string PrintBodyHeader(const Subject& subject) {
  const DataMembers members = PrintDataMembers(subject, 2);
  return absl::StrReplaceAll(kIncludes, {{"$JSON", members.include}}) +
         PrintDataTypes(TypesIn(subject.component)) +
         subject.InNamespace(absl::StrReplaceAll(
             kDeclarations,
             {{"$TYPE", subject.names.type},
              {"$INPUTS", members.inputs},
              {"$OUTPUTS", members.outputs},
              {"$DESCRIPTION", Comment(subject.component.description, 0)}}));
}

std::string PrintMain(const Subject& subject, const std::string& body_header) {
  const Component& component = subject.component;
  std::string inputs;
  for (size_t i = 0; i < component.inputs.size(); ++i) {
    const Port& port = component.inputs[i];
    inputs += absl::StrReplaceAll(port.default_value
                                      ? kInputWithDefault
                                      : "  executor.Input($KEY, in.$MEMBER);\n",
                                  {{"$VALUE", DataType(port.type)},
                                   {"$KEY", Literal(port.key)},
                                   {"$MEMBER", subject.names.inputs[i]}});
  }
  std::string outputs;
  for (size_t i = 0; i < component.outputs.size(); ++i) {
    absl::StrAppend(&outputs, "  executor.Output(",
                    Literal(component.outputs[i].key), ", out.",
                    subject.names.outputs[i], ");\n");
  }
  return absl::StrReplaceAll(
      kMain,
      {{"$HEADER", body_header},
       {"$PROGRAM", PrintProgramSpec(component)},
       {"$SCOPE", subject.name_space.empty() ? "" : "::" + subject.name_space},
       {"$TYPE", subject.names.type},
       {"$INPUTS", inputs},
       {"$OUTPUTS", outputs}});
}

}  // namespace penstock::codegen::internal
