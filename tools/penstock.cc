// The `penstock` program.

#include "penstock/tools/cli/file_verbs.h"
#include "penstock/tools/cli/pipeline_verbs.h"
#include "penstock/tools/events/events_verb.h"
#include "penstock/tools/runs/runs_verb.h"
#include "penstock/tools/transform/transform_verb.h"

int main(int argc, char** argv) {
  namespace cli = penstock::cli;
  const cli::Source file = cli::FileSource();
  return cli::RunProgram(
      {.name = "penstock",
       .help = "Penstock: Kubeflow Pipelines in C++.",
       .verbs = {cli::GenerateVerb(), cli::CheckVerb(), cli::CompileVerb(file),
                 cli::GraphVerb(file), cli::RunVerb(file), cli::RunsVerb(),
                 cli::EventsVerb(), cli::TransformVerb()}},
      argc, argv);
}
