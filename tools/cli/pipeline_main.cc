// The main() of every penstock_pipeline.

#include <filesystem>

#include "penstock/compiler/compiler.h"
#include "penstock/sdk/pipeline.h"
#include "penstock/tools/cli/pipeline_verbs.h"
#include "penstock/tools/runs/runs_verb.h"

int main(int argc, char** argv) {
  namespace cli = penstock::cli;
  const cli::Source source = {
      .compile = [](const penstock::CompileOptions& options,
                    penstock::Diagnostics& diagnostics) {
        return penstock::Compile(PenstockPipelineOfThisProgram(), diagnostics,
                                 options);
      }};
  const cli::Verb check = {
      .name = "check", .help = "Print every diagnostic", .run = [&] {
        return source.Load(penstock::Severity::kNote) ? 0 : cli::kExitFailure;
      }};
  return cli::RunProgram(
      {.name = std::filesystem::path(argv[0]).filename(),
       .help =
           "A Kubeflow pipeline, written with Penstock. With no verb it runs.",
       .verbs = {cli::RunVerb(source), check, cli::CompileVerb(source),
                 cli::GraphVerb(source), cli::RunsVerb()},
       .default_verb = "run"},
      argc, argv);
}
