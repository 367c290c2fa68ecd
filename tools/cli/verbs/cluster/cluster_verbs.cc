#include "penstock/tools/cli/verbs/cluster/cluster_verbs.h"

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "penstock/compiler/ir/document.h"
#include "penstock/compiler/ir/writer.h"
#include "penstock/sdk/base/subprocess.h"
#include "penstock/tools/cli/export_flags.h"
#include "penstock/tools/cli/inputs/input_flags.h"
#include "penstock/tools/cli/inputs/input_help.h"
#include "penstock/tools/cli/verbs/cluster/checks.h"
#include "penstock/tools/cli/verbs/cluster/flags.h"
#include "penstock/tools/cli/verbs/cluster/submission.h"
#include "penstock/tools/image/names.h"

namespace penstock::cli {
namespace {

struct SubmitFlags {
  InputFlags inputs;
  bool no_cache = false;
  ExportFlags exported;
  ServerFlags server;
  StartFlags start;
  ShipFlags ship;
};

// Returns the version that the server gives, if it gives one. A failure shows
// later, when the server is asked for more.
std::optional<KfpVersion> AskForVersion(const std::string& program,
                                        ServerFlags server) {
  // A silent server must not hold up the pipeline's own errors for long.
  server.timeout_seconds = std::min(server.timeout_seconds, 10);
  const absl::StatusOr<std::string> file = WriteSubmission({.server = server});
  if (!file.ok()) return std::nullopt;
  const absl::StatusOr<internal::Captured> answer =
      internal::Capture({PathBeside(program), kAskForVersion, *file}, environ);
  if (!answer.ok() || !answer->succeeded) return std::nullopt;
  return KfpVersion::Parse(answer->output);
}

// Returns a source that makes an error of each warning that rules out a
// cluster.
PipelineSource ForCluster(const PipelineSource& source) {
  return {.compile = [&source](const CompileOptions& options,
                               Diagnostics& diagnostics) {
    Diagnostics found;
    std::optional<CompiledPipeline> pipeline = source.compile(options, found);
    for (Diagnostic& diagnostic : found.Sorted()) {
      if (diagnostic.rules_out_cluster) diagnostic.severity = Severity::kError;
      diagnostics.Add(std::move(diagnostic));
    }
    return diagnostics.has_errors() ? std::nullopt : pipeline;
  }};
}

void TurnOffCaching(ml_pipelines::ComponentSpec& component) {
  if (!component.has_dag()) return;
  for (auto& [name, task] : *component.mutable_dag()->mutable_tasks()) {
    task.clear_caching_options();
  }
}

void AddShipFlags(const BuiltInImage& built, SubmitFlags& submit,
                  std::vector<Flag>& flags) {
  submit.ship.image_archive = built.archive;
  submit.ship.AddTo(flags);
  if (built.reference.empty()) return;
  const std::string digest = built.reference.substr(built.reference.find('@'));
  flags.push_back({"--repository", "HOST/PATH",
                   "Where the image goes, in place of the rule's repository",
                   [digest, &submit](const std::string& repository) {
                     submit.exported.options.image = repository + digest;
                     return image::CheckRepository(repository);
                   }});
}

int Submit(const PipelineSource& source, const std::string& program,
           SubmitFlags& flags) {
  absl::Status usage = flags.server.Complete();
  usage.Update(flags.start.Check());
  usage.Update(flags.inputs.Check());
  if (!usage.ok()) return BadUsage(usage);

  flags.exported.options.pipeline_root = flags.start.pipeline_root;
  std::optional<KfpVersion>& version = flags.exported.options.kfp;
  if (!version) version = AskForVersion(program, flags.server);
  const std::optional<CompiledPipeline> pipeline =
      flags.exported.Load(ForCluster(source));
  if (!pipeline) return kExitFailure;
  ir::Document document = pipeline->document();
  Diagnostics diagnostics;
  CheckImages(document, diagnostics);
  CheckSteps(document, diagnostics);
  std::map<std::string, std::string> parameters;
  if (!flags.start.upload_only) {
    const int errors = diagnostics.error_count();
    const InputTexts params = flags.inputs.Resolve(document, {}, diagnostics);
    if (diagnostics.error_count() == errors) {
      parameters = ReadParameters(document, params, diagnostics);
    }
  }
  std::cerr << diagnostics.ToString();
  if (diagnostics.has_errors()) return kExitFailure;

  DropRefusedDefaults(document, parameters);
  if (flags.no_cache) {
    TurnOffCaching(*document.spec.mutable_root());
    for (auto& [name, component] : *document.spec.mutable_components()) {
      TurnOffCaching(component);
    }
  }
  // The server ignores the pipeline root that the IR names, so the request must
  // repeat it.
  if (flags.start.pipeline_root.empty()) {
    flags.start.pipeline_root = document.spec.default_pipeline_root();
  }
  const absl::StatusOr<std::string> file = WriteSubmission(
      {.server = flags.server,
       .start = flags.start,
       .ship = flags.ship,
       .pipeline = document.spec.pipeline_info().name(),
       .description = document.spec.pipeline_info().description(),
       .ir = ir::ToYaml(document),
       .parameters = parameters});
  if (!file.ok()) return ExitStatus(file.status());
  const char* const argv[] = {"submit", file->c_str(), nullptr};
  return HandOver(program, argv);
}

}  // namespace

Verb SubmitVerb(const PipelineSource& source, const std::string& program,
                const BuiltInImage& image) {
  const auto flags = std::make_shared<SubmitFlags>();
  Verb verb = {"submit", "Start the pipeline on a cluster, or schedule it",
               source.flags};
  verb.more_help = [source] { return PrintInputHelp(source); };
  flags->inputs.AddTo(verb.flags);
  verb.flags.push_back(
      {"--no-cache", "", "Reuse no result of another run", &flags->no_cache});
  flags->server.AddTo(verb.flags);
  flags->start.AddTo(verb.flags);
  flags->exported.AddTo(verb.flags);
  AddShipFlags(image, *flags, verb.flags);
  verb.run = [source, program, flags] {
    return Submit(source, program, *flags);
  };
  return verb;
}

Verb ClusterVerb(const PipelineSource& source, const std::string& program,
                 const BuiltInImage& image) {
  const auto flags = std::make_shared<SubmitFlags>();
  flags->start.upload_only = true;
  Verb upload = {"upload", kUploadHelp, source.flags};
  upload.flags.push_back(JsonFlag(flags->start.json));
  flags->server.AddTo(upload.flags);
  flags->exported.AddTo(upload.flags);
  AddShipFlags(image, *flags, upload.flags);
  upload.run = [source, program, flags] {
    return Submit(source, program, *flags);
  };
  return {.name = "cluster",
          .help =
              "See, stop and retry a cluster's runs, upload versions, and "
              "manage schedules",
          .verbs = {upload},
          .program = program};
}

}  // namespace penstock::cli
