#include "penstock/tools/cli/verbs/compile/compile_verb.h"

#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "penstock/compiler/ir/host_access.h"
#include "penstock/sdk/base/output_file.h"
#include "penstock/sdk/base/status.h"
#include "penstock/tools/cli/export_flags.h"
#include "penstock/tools/cli/verbs/compile/manifests.h"

namespace penstock::cli {
namespace {

struct CompileFlags {
  std::string output;
  std::string host_access;
  std::string manifests;
  bool dump_plan = false;
  ExportFlags exported;
};

absl::Status CheckOutputs(const PipelineSource& source,
                          const CompiledPipeline& pipeline,
                          const CompileFlags& flags) {
  PENSTOCK_RETURN_IF_ERROR(source.CheckOutput(flags.output, pipeline));
  PENSTOCK_RETURN_IF_ERROR(source.CheckOutput(flags.host_access, pipeline));
  if (flags.output.empty() || flags.host_access.empty() ||
      internal::IsStream(flags.host_access) ||
      !internal::Overwrites(flags.host_access, flags.output)) {
    return absl::OkStatus();
  }
  return internal::Invalid(flags.host_access,
                           ": -o and --write-host-access name the same file");
}

absl::Status Write(const CompiledPipeline& pipeline,
                   const CompileFlags& flags) {
  if (flags.manifests.empty() && !flags.output.empty()) {
    return pipeline.Write(flags.output);
  }
  PENSTOCK_ASSIGN_OR_RETURN(const std::string text,
                            flags.manifests.empty()
                                ? pipeline.ToYaml()
                                : ToManifests(pipeline, flags.manifests));
  if (flags.output.ends_with(".json")) {
    return absl::InvalidArgumentError(flags.output + ": manifests are YAML");
  }
  if (!flags.output.empty()) return internal::WriteOutput(flags.output, text);
  // The host access may follow on the same descriptor.
  std::cout << text << std::flush;
  return absl::OkStatus();
}

void PrintPlan(std::string_view pass, std::string_view plan) {
  std::cerr << "== after " << pass << " ==\n" << plan;
}

}  // namespace

Verb CompileVerb(const PipelineSource& source) {
  const auto flags = std::make_shared<CompileFlags>();
  Verb verb = {"compile", "Write Kubeflow's IR", source.flags};
  verb.flags.insert(
      verb.flags.end(),
      {{"-o,--output", "OUT",
        "A .yaml or .json file. Without it, YAML goes to standard output",
        &flags->output},
       {"--manifests", "VERSION",
        "Write a Kubernetes Pipeline, and a PipelineVersion of this name",
        &flags->manifests},
       {"--write-host-access", "FILE",
        "Also write what `penstock run --host-access` needs to run the IR here",
        &flags->host_access},
       {"--dump-plan", "",
        "For contributors: print the plan after each pass, on standard error",
        &flags->dump_plan}});
  flags->exported.AddTo(verb.flags);
  verb.run = [source, flags] {
    if (flags->dump_plan) flags->exported.options.after_pass = PrintPlan;
    const std::optional<CompiledPipeline> pipeline =
        flags->exported.Load(source);
    if (!pipeline) return kExitFailure;
    absl::Status status = CheckOutputs(source, *pipeline, *flags);
    if (status.ok()) status = Write(*pipeline, *flags);
    if (status.ok() && !flags->host_access.empty()) {
      status = ir::WriteHostAccess(pipeline->host_access(), flags->host_access);
    }
    return ExitStatus(status);
  };
  return verb;
}

}  // namespace penstock::cli
