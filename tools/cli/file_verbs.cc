#include "penstock/tools/cli/file_verbs.h"

#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "penstock/codegen/generate_command.h"
#include "penstock/compiler/diagnostics/files.h"
#include "penstock/compiler/ir/host_access.h"
#include "penstock/compiler/ir/reader.h"
#include "penstock/compiler/ir/verifier.h"
#include "penstock/compiler/spec/load.h"
#include "penstock/sdk/internal/implementation.h"
#include "penstock/tools/cli/export_options.h"

namespace penstock::cli {
namespace {

void AddLoadFlags(LoadOptions& options, std::vector<Flag>& flags) {
  flags.push_back({"--type", "PORT=TYPE",
                   "Give a component's port another type", &options.types});
  flags.push_back({"--child", "URL=FILE",
                   "The local file for a child of a graph component",
                   &options.children});
}

// One of the two, or neither after an error.
struct Contents {
  std::optional<CompiledPipeline> pipeline;
  std::shared_ptr<const Component> component;
};

Contents Read(const std::string& file, const LoadOptions& options,
              Diagnostics& diagnostics) {
  const absl::StatusOr<std::string> text = internal::ReadFile(file);
  if (!text.ok()) {
    diagnostics.Error({}, std::string(text.status().message()));
    return {};
  }
  const auto documents = ir::ParseYaml(*text, file, diagnostics);
  if (!documents) return {};
  if (!ir::LooksLikeIr(*documents)) {
    return {.component = ParseComponent(*text, file, diagnostics, options)};
  }
  ir::SourceMap places;
  std::optional<ir::Document> document =
      ir::ParseDocument(*documents, file, diagnostics, &places);
  if (document) ir::Verify(*document, diagnostics, &places);
  if (diagnostics.has_errors()) return {};
  return {.pipeline = CompiledPipeline(
              std::make_shared<ir::Document>(*std::move(document)),
              std::make_shared<ir::HostAccess>())};
}

}  // namespace

Source FileSource() {
  struct Flags {
    std::string file;
    LoadOptions load;
  };
  const auto flags = std::make_shared<Flags>();
  Source source = {{{"FILE", "", "A component or IR", &flags->file, true}}};
  AddLoadFlags(flags->load, source.flags);
  source.flags.push_back({"--program-name", "NAME",
                          "For a spec with a body in C++, the name of its rule",
                          &flags->load.program_name});
  source.compile = [flags](const CompileOptions& options,
                           Diagnostics& diagnostics) {
    const Contents contents = Read(flags->file, flags->load, diagnostics);
    if (contents.pipeline && !options.image.empty()) {
      return std::optional(
          BindImage(*contents.pipeline, options.image, diagnostics));
    }
    return contents.component == nullptr
               ? contents.pipeline
               : CompileComponent(contents.component, flags->file, diagnostics,
                                  options);
  };
  return source;
}

Verb CheckVerb() {
  struct Flags {
    std::vector<std::string> files;
    LoadOptions load;
  };
  const auto flags = std::make_shared<Flags>();
  Verb verb = {"check",
               "Print every diagnostic of components or IR",
               {{"FILE", "", "Components or IR", &flags->files, true}}};
  AddLoadFlags(flags->load, verb.flags);
  verb.run = [flags] {
    bool failed = false;
    for (const std::string& file : flags->files) {
      Diagnostics diagnostics;
      const auto component = Read(file, flags->load, diagnostics).component;
      // Only the compiler checks the connections inside a graph.
      if (component && !component->implementation->tasks.empty()) {
        CompileComponent(component, file, diagnostics);
      }
      std::cerr << diagnostics.ToString();
      failed |= diagnostics.has_errors();
    }
    return failed ? kExitFailure : 0;
  };
  return verb;
}

Verb GenerateVerb() {
  const auto flags = std::make_shared<codegen::GenerateFlags>();
  Verb verb = {
      "generate",
      "Write the typed C++ class for a component or a compiled pipeline",
      {{"FILE", "", "A component or IR", &flags->file, true},
       {"--out", "DIR", "The folder to write in", &flags->out, true},
       {"--stem", "STEM", "What the files are called; by default, as FILE is",
        &flags->generate.stem},
       {"--namespace", "NAME", "The C++ namespace of the class",
        &flags->generate.name_space},
       {"--on-host", "", "Let local runs start the command outside a container",
        &flags->load.on_host},
       {"--program-path", "PATH", "For a body in C++, where its binary will be",
        &flags->load.program_path}}};
  AddLoadFlags(flags->load, verb.flags);
  verb.run = [flags] {
    // As a Bazel rule's name is both.
    flags->load.program_name = flags->generate.stem;
    return codegen::GenerateCommand(*flags);
  };
  return verb;
}

}  // namespace penstock::cli
