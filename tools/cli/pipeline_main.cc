// The main() of every penstock_pipeline.

#include <filesystem>
#include <string>
#include <string_view>

#include "penstock/compiler/compiler.h"
#include "penstock/sdk/base/runfiles.h"
#include "penstock/sdk/pipeline.h"
#include "penstock/tools/cli/verbs/cluster/cluster_verbs.h"
#include "penstock/tools/cli/verbs/compile/compile_verb.h"
#include "penstock/tools/cli/verbs/graph/graph_verb.h"
#include "penstock/tools/cli/verbs/run/run_verb.h"
#include "penstock/tools/cli/verbs/runs/runs_verb.h"

namespace {

// Removes the two arguments that the script of a penstock_image puts first, if
// they are there, and returns the image that they name.
penstock::cli::BuiltInImage TakeBuiltInImage(int& argc, char**& argv) {
  constexpr std::string_view kPrefix = "--built-with-image=";
  const std::string first = argc > 2 ? argv[1] : "";
  if (!first.starts_with(kPrefix)) return {};
  const std::string archive = std::filesystem::absolute(argv[2]);
  argv[2] = argv[0];
  argv += 2;
  argc -= 2;
  return {first.substr(kPrefix.size()), archive};
}

}  // namespace

int main(int argc, char** argv) {
  namespace cli = penstock::cli;
  const cli::BuiltInImage image = TakeBuiltInImage(argc, argv);
  const cli::PipelineSource source = {
      .compile = [&](penstock::CompileOptions options,
                     penstock::Diagnostics& diagnostics) {
        if (options.image.empty()) options.image = image.reference;
        return penstock::Compile(PenstockPipelineOfThisProgram(), diagnostics,
                                 options);
      }};
  penstock::CompileOptions checked;
  const cli::Verb check = {.name = "check",
                           .help = "Print every diagnostic",
                           .flags = {cli::KfpFlag(checked.kfp)},
                           .run = [&] {
                             return source.Load(penstock::Severity::kNote,
                                                checked)
                                        ? 0
                                        : cli::kExitFailure;
                           }};
  const std::string cluster =
      penstock::internal::RunfilesFolder() / "penstock/tools/penstock-cluster";
  return cli::RunProgram(
      {.name = std::filesystem::path(argv[0]).filename(),
       .help =
           "A Kubeflow pipeline, written with Penstock. With no verb it runs.",
       .verbs = {cli::RunVerb(source, cluster), check, cli::CompileVerb(source),
                 cli::GraphVerb(source), cli::RunsVerb(cluster, &source),
                 cli::SubmitVerb(source, cluster, image),
                 cli::ClusterVerb(source, cluster, image)},
       .default_verb = "run"},
      argc, argv);
}
