#include "penstock/tools/cli/verbs/graph/graph_verb.h"

#include <filesystem>
#include <iostream>
#include <memory>
#include <optional>
#include <string>

#include "absl/strings/ascii.h"
#include "penstock/sdk/base/output_file.h"
#include "penstock/tools/report/drawing/drawing.h"
#include "penstock/tools/report/drawing/formats.h"

namespace penstock::cli {
namespace {

// Returns the format that the file's extension stands for, or an empty string.
std::string FormatOf(const std::filesystem::path& output) {
  const std::string ending = absl::AsciiStrToLower(output.extension().string());
  if (output.empty() || ending == ".dot" || ending == ".gv") return "dot";
  if (ending == ".mmd" || ending == ".mermaid") return "mermaid";
  return internal::IsStream(output) ? "dot" : "";
}

}  // namespace

Verb GraphVerb(const PipelineSource& source) {
  struct Flags {
    std::string output;
    std::string format;
  };
  const auto flags = std::make_shared<Flags>();
  Verb verb = {"graph", "Draw the pipeline, as DOT or Mermaid", source.flags};
  verb.flags.insert(
      verb.flags.end(),
      {{"-o,--output", "OUT",
        "A .dot or .mmd file. Without it, the text goes to standard output",
        &flags->output},
       {.names = "--format",
        .value_name = "FORMAT",
        .help = "By default, what the name of OUT says, or else dot",
        .target = &flags->format,
        .choices = {"dot", "mermaid"}}});
  verb.run = [source, flags] {
    const std::string format =
        flags->format.empty() ? FormatOf(flags->output) : flags->format;
    if (format.empty()) {
      std::cerr << "error: " << Quoted(flags->output)
                << " is not a .dot or .mmd file\n  note: give --format, or for "
                   "a picture pipe the output into `dot -Tpng`\n";
      return kExitBadUsage;
    }
    const std::optional<CompiledPipeline> pipeline =
        source.Load(Severity::kError);
    if (!pipeline) return kExitFailure;
    const graph::Drawing drawing = graph::Draw(pipeline->document());
    const std::string text =
        format == "dot" ? graph::ToDot(drawing) : graph::ToMermaid(drawing);
    if (!flags->output.empty()) {
      absl::Status status = source.CheckOutput(flags->output, *pipeline);
      if (status.ok()) status = internal::WriteOutput(flags->output, text);
      return ExitStatus(status);
    }
    std::cout << text;
    return 0;
  };
  return verb;
}

}  // namespace penstock::cli
