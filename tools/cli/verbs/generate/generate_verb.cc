#include "penstock/tools/cli/verbs/generate/generate_verb.h"

#include <memory>

#include "penstock/codegen/generate_command.h"
#include "penstock/tools/cli/file_source.h"

namespace penstock::cli {

Verb GenerateVerb() {
  const auto flags = std::make_shared<codegen::GenerateFlags>();
  Verb verb = {
      "generate",
      "Write the typed C++ class for a component or a compiled pipeline",
      {{"FILE", "", "A component, IR or a file of types", &flags->file, true},
       {"--out", "DIR", "The folder to write in", &flags->out, true},
       {"--stem", "STEM", "What the files are called; by default, as FILE is",
        &flags->generate.stem},
       {"--namespace", "NAME", "The C++ namespace of the class",
        &flags->generate.name_space},
       {"--on-host", "", "Let local runs start the command outside a container",
        &flags->load.on_host},
       {"--program-path", "PATH", "For a body in C++, where its binary will be",
        &flags->load.program_path},
       {"--depfile", "FILE", "Also write a Makefile rule with the files read",
        &flags->depfile}}};
  AddLoadFlags(flags->load, verb.flags);
  verb.run = [flags] {
    // The program is named after the generated files, as it is by the Bazel
    // rule.
    flags->load.program_name = flags->generate.stem;
    return codegen::GenerateCommand(*flags);
  };
  return verb;
}

}  // namespace penstock::cli
