#include "penstock/codegen/generate_command.h"

#include <filesystem>
#include <iostream>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_replace.h"
#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/sdk/base/output_file.h"
#include "penstock/sdk/graph/implementation.h"

namespace penstock::codegen {
namespace {

void CheckSrcs(const GenerateFlags& flags, const Component& component,
               Diagnostics& diagnostics) {
  const bool needs_body =
      !component.implementation->container.program_name.empty();
  if (flags.has_srcs.value_or(needs_body) == needs_body) return;
  if (needs_body) {
    diagnostics
        .Error({flags.file},
               "the spec has no 'implementation', and its rule has no 'srcs'")
        .AddNote("add a container to the spec, or a body in C++ to the rule");
  } else {
    diagnostics
        .Error({flags.file},
               "the spec has an implementation, and its rule has 'srcs' too")
        .AddNote("for a body in C++, leave 'implementation' out of the spec");
  }
}

// Adds the files that the spec imports to `inputs`.
std::vector<GeneratedFile> LoadAndGenerate(const GenerateFlags& flags,
                                           std::vector<std::string>& inputs,
                                           Diagnostics& diagnostics) {
  LoadOptions load = flags.load;
  load.on_import = [&](const std::string& path) { inputs.push_back(path); };
  if (flags.is_types_file ? *flags.is_types_file : IsTypesFile(flags.file)) {
    const auto types = LoadTypes(flags.file, diagnostics, load);
    if (!types) return {};
    return GenerateTypes(*types, flags.file, flags.generate, diagnostics);
  }
  const auto component = LoadComponent(flags.file, diagnostics, load);
  if (component == nullptr) return {};
  CheckSrcs(flags, *component, diagnostics);
  return Generate(*component, flags.file, flags.generate, diagnostics);
}

std::string MakefileWord(const std::filesystem::path& path) {
  return absl::StrReplaceAll(std::filesystem::absolute(path).string(),
                             {{" ", "\\ "}, {"#", "\\#"}, {"$", "$$"}});
}

void WriteFiles(const GenerateFlags& flags, Diagnostics& diagnostics) {
  std::vector<std::string> inputs = {flags.file};
  for (const auto& [url, child] : flags.load.children) inputs.push_back(child);
  std::vector<GeneratedFile> files =
      LoadAndGenerate(flags, inputs, diagnostics);
  if (!flags.depfile.empty() && !files.empty()) {
    std::string rule =
        MakefileWord(std::filesystem::path(flags.out) / files[0].name) + ":";
    for (const std::string& input : inputs) rule += " " + MakefileWord(input);
    files.push_back({std::filesystem::absolute(flags.depfile), rule + "\n"});
  }
  for (const GeneratedFile& file : files) {
    if (diagnostics.has_errors()) return;
    const std::string path = std::filesystem::path(flags.out) / file.name;
    absl::Status status = internal::CheckNotAnInput(path, inputs);
    if (status.ok()) status = internal::WriteOutput(path, file.content);
    if (!status.ok()) diagnostics.Error({}, std::string(status.message()));
  }
}

}  // namespace

int GenerateCommand(const GenerateFlags& flags) {
  Diagnostics diagnostics;
  WriteFiles(flags, diagnostics);
  std::cerr << diagnostics.ToString(Severity::kWarning);
  return diagnostics.has_errors() ? 1 : 0;
}

}  // namespace penstock::codegen
