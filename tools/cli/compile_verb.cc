#include <iostream>
#include <memory>
#include <optional>
#include <string>

#include "penstock/compiler/ir/host_access.h"
#include "penstock/tools/cli/pipeline_verbs.h"

namespace penstock::cli {

Verb CompileVerb(const Source& source) {
  struct Flags {
    std::string output;
    std::string host_access;
    CompileOptions options;
  };
  const auto flags = std::make_shared<Flags>();
  Verb verb = {"compile", "Write Kubeflow's IR", source.flags};
  verb.flags.insert(
      verb.flags.end(),
      {{"-o,--output", "OUT",
        "A .yaml or .json file. Without it, YAML goes to standard output",
        &flags->output},
       {"--image", "IMAGE", "The image that holds the C++ components",
        &flags->options.image},
       {"--write-host-access", "FILE",
        "Also write what `penstock run --host-access` needs to run the IR here",
        &flags->host_access}});
  verb.run = [source, flags] {
    const std::optional<CompiledPipeline> pipeline =
        source.Load(Severity::kNote, flags->options);
    if (!pipeline) return kExitFailure;
    absl::Status status;
    if (flags->output.empty()) {
      std::cout << pipeline->ToYaml();
    } else {
      status = pipeline->Write(flags->output);
    }
    if (status.ok() && !flags->host_access.empty()) {
      status = ir::WriteHostAccess(pipeline->host_access(), flags->host_access);
    }
    return ExitStatus(status);
  };
  return verb;
}

}  // namespace penstock::cli
