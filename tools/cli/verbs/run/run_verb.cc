#include "penstock/tools/cli/verbs/run/run_verb.h"

#include <memory>
#include <optional>
#include <string>

#include "penstock/compiler/ir/host_access.h"
#include "penstock/tools/cli/inputs/input_help.h"
#include "penstock/tools/cli/verbs/run/resource_flags.h"
#include "penstock/tools/cli/verbs/run/run_command.h"

namespace penstock::cli {

Verb RunVerb(const PipelineSource& source, const std::string& downloader) {
  struct Flags : RunFlags {
    std::string host_access;
    CompileOptions options;
  };
  const auto flags = std::make_shared<Flags>();
  Verb verb = {"run", "Run the pipeline on this machine", source.flags};
  verb.more_help = [source] { return PrintInputHelp(source); };
  flags->inputs.AddTo(verb.flags);
  verb.flags.insert(
      verb.flags.end(),
      {{"--root", "DIR", "The folder that keeps runs", &flags->root},
       {"-j,--jobs", "N",
        "How many tasks may run at once; by default, one for each CPU",
        &flags->jobs},
       CpusFlag(*flags),
       MemoryFlag(*flags),
       GpusFlag(*flags),
       {"--no-cache", "", "Reuse no result of another run", &flags->no_cache},
       {"--force", "TASK", "Run this task or group even if it has a result",
        &flags->force},
       {"--reuse", "TASK",
        "Reuse this task or group even if it uses the network or has no "
        "outputs",
        &flags->reuse},
       {"--unobserved", "TASK",
        "Do not observe this task or group, which then runs every time",
        &flags->unobserved},
       {"--no-observe", "", "Observe no task, and so reuse none",
        &flags->no_observe},
       {"--only-env", "NAME,...",
        "Pass only these of your variables on to tasks", &flags->only_env},
       {"--resume", "RUN",
        "Carry on a run: its id, the start of that, or `last`", &flags->resume},
       {"--until", "TASK", "Run only this task or group and what it needs",
        &flags->until},
       {"--fail-fast", "", "Stop all but exit tasks at the first failure",
        &flags->fail_fast},
       {"--dry-run", "", "Show what would run and why, and start nothing",
        &flags->dry_run},
       {"--on-host", "", "Run containers' commands straight on this machine",
        &flags->on_host},
       {"--in-images", "", "Run C++ components in their images too",
        &flags->in_images},
       {"--image", "IMAGE", "The image that holds the C++ components",
        &flags->options.image},
       {"--engine", "PROGRAM",
        "podman, docker or none; by default, the first that works",
        &flags->engine},
       {"--host-access", "FILE",
        "The local programs and permissions that `compile` wrote for the IR",
        &flags->host_access},
       {"--json", "", "Print the result as one JSON object", &flags->json}});
  flags->supplies.downloader = downloader;
  flags->supplies.AddTo(verb.flags);
  verb.run = [source, flags] {
    // Notes are about clusters, so a local run leaves them to `check`.
    const std::optional<CompiledPipeline> pipeline =
        source.Load(Severity::kWarning, flags->options);
    if (!pipeline) return kExitFailure;
    ir::HostAccess access = pipeline->host_access();
    if (!flags->host_access.empty()) {
      absl::StatusOr<ir::HostAccess> read =
          ir::ReadHostAccess(flags->host_access);
      if (!read.ok()) return ExitStatus(read.status());
      read->programs.merge(access.programs);
      read->on_host.merge(access.on_host);
      read->reuse.merge(access.reuse);
      access = *read;
    }
    return RunCommand(pipeline->document(), access, *flags);
  };
  return verb;
}

}  // namespace penstock::cli
