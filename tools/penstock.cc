// The `penstock` program.

#include "penstock/tools/cli/file_verbs.h"
#include "penstock/tools/cli/pipeline_verbs.h"
#include "penstock/tools/cluster/cluster_verbs.h"
#include "penstock/tools/events/events_verb.h"
#include "penstock/tools/init/init_verb.h"
#include "penstock/tools/runs/runs_verb.h"

int main(int argc, char** argv) {
  namespace cli = penstock::cli;
  const cli::Source file = cli::FileSource();
  // Loading Arrow would add 35 ms to every other verb.
  const cli::Verb transform = {
      .name = "transform",
      .help = "Apply a fitted transform to a CSV or Parquet file",
      .program = "penstock-transform"};
  const char* const cluster = "penstock-cluster";
  return cli::RunProgram(
      {.name = "penstock",
       .help = "Penstock: Kubeflow Pipelines in C++.",
       .verbs = {cli::GenerateVerb(), cli::CheckVerb(), cli::CompileVerb(file),
                 cli::GraphVerb(file), cli::RunVerb(file), cli::RunsVerb(),
                 cli::SubmitVerb(file, cluster), cli::ClusterVerb(cluster),
                 cli::EventsVerb(), transform, cli::InitVerb()}},
      argc, argv);
}
