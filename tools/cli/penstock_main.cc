// The `penstock` program.

#include "penstock/tools/cli/completion.h"
#include "penstock/tools/cli/file_source.h"
#include "penstock/tools/cli/verbs/check/check_verb.h"
#include "penstock/tools/cli/verbs/cluster/cluster_verbs.h"
#include "penstock/tools/cli/verbs/compile/compile_verb.h"
#include "penstock/tools/cli/verbs/events/events_verb.h"
#include "penstock/tools/cli/verbs/generate/generate_verb.h"
#include "penstock/tools/cli/verbs/graph/graph_verb.h"
#include "penstock/tools/cli/verbs/init/init_verb.h"
#include "penstock/tools/cli/verbs/inspect/inspect_verb.h"
#include "penstock/tools/cli/verbs/run/run_verb.h"
#include "penstock/tools/cli/verbs/runs/runs_verb.h"

int main(int argc, char** argv) {
  namespace cli = penstock::cli;
  const cli::PipelineSource file = cli::FileSource();
  // These verbs are separate programs, since loading Arrow would add 35 ms to
  // every other verb.
  const cli::Verb transform = {
      .name = "transform",
      .help = "Apply a fitted transform to a CSV or Parquet file",
      .program = "penstock-transform"};
  const cli::Verb validate = {
      .name = "validate",
      .help = "Compare new data with the data that a transform was fitted on",
      .program = "penstock-validate"};
  const char* const cluster = "penstock-cluster";
  return cli::RunProgram(
      {.name = "penstock",
       .help = "Penstock: Kubeflow Pipelines in C++.",
       .verbs = {cli::GenerateVerb(), cli::CheckVerb(), cli::CompileVerb(file),
                 cli::GraphVerb(file), cli::RunVerb(file, cluster),
                 cli::RunsVerb(cluster), cli::SubmitVerb(file, cluster),
                 cli::ClusterVerb(file, cluster), cli::EventsVerb(), transform,
                 cli::InspectVerb(), validate, cli::InitVerb(),
                 cli::CompletionVerb()}},
      argc, argv);
}
