#include "penstock/compiler/test_components.h"

#include <memory>
#include <string>
#include <string_view>

#include "absl/strings/substitute.h"
#include "gtest/gtest.h"
#include "penstock/compiler/spec/load.h"

namespace penstock::test {
namespace {

std::shared_ptr<const Component> Shell(const std::string& name,
                                       const std::string& input_type,
                                       const std::string& output_type,
                                       const std::string& script,
                                       const std::string& reads) {
  const auto typed = [](const std::string& type) {
    return type.empty() ? "" : ", type: " + type;
  };
  return Load(absl::Substitute(R"(
name: $0
inputs: [{name: in$1}]
outputs: [{name: out$2}]
implementation:
  container:
    image: shell@sha256:0
    command: [sh, -ec, '$3', {$4: in}, {outputPath: out}]
)",
                               name, typed(input_type), typed(output_type),
                               script, reads));
}

constexpr char kPrint[] = R"(printf %s "$0" >"$1")";

}  // namespace

std::shared_ptr<const Component> Load(std::string_view yaml) {
  Diagnostics diagnostics;
  auto component =
      ParseComponent(yaml, "component.yaml", diagnostics, {.on_host = true});
  EXPECT_NE(component, nullptr) << diagnostics.ToString();
  return component;
}

std::shared_ptr<const Component> Echo(const std::string& type,
                                      const std::string& name) {
  return Shell(name, type, type, kPrint, "inputValue");
}

std::shared_ptr<const Component> Write(const std::string& type) {
  return Shell("write", "String", type, R"(printf "%s\n" "$0" >"$1")",
               "inputValue");
}

std::shared_ptr<const Component> Read(const std::string& type) {
  return Shell("read", type, "String", R"(cat "$0" >"$1")", "inputPath");
}

std::shared_ptr<const Component> Exit(int status, const std::string& name) {
  return Load(absl::Substitute(R"(
name: $0
implementation:
  container: {image: shell@sha256:0, command: [sh, -c, 'exit $1', $0]}
)",
                               name, status));
}

std::shared_ptr<const Component> Report() {
  return Shell("report", "PipelineTaskFinalStatus", "Dict", kPrint,
               "inputValue");
}

}  // namespace penstock::test
