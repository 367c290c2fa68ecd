// `penstock transform`: applies a fitted transform to a file.

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <iostream>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "penstock/runtime/analysis/fitted_transform.h"
#include "penstock/runtime/analysis/formats/place.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/runtime/analysis/row_origin.h"
#include "penstock/sdk/base/output_file.h"
#include "penstock/sdk/base/status.h"
#include "penstock/tools/cli/data_flags.h"
#include "penstock/tools/cli/verb.h"

namespace penstock::cli {
namespace {

using analysis::FileFormat;
using analysis::internal::LocalPath;

struct TransformFlags {
  std::string fitted;
  std::string input;
  std::string output;
  std::string output_format;
  std::string treat_as;
  DataFlags reading;
  analysis::Selection selection;
  std::vector<std::string> pass;
  bool float32 = false;
  int jobs = 0;
};

std::atomic<bool> interrupted = false;

// Turns an interrupt into an orderly stop, so that the unfinished output file
// is removed.
void CatchInterrupts() {
  for (const int signal : {SIGINT, SIGTERM}) {
    std::signal(signal, [](int) { interrupted = true; });
  }
}

std::optional<FileFormat> FormatNamed(const std::string& name) {
  if (name == "csv") return FileFormat::kCsv;
  if (name == "tsv") return FileFormat::kTsv;
  if (name == "parquet") return FileFormat::kParquet;
  return std::nullopt;
}

// Returns the files to write: one, or one for each part of the split.
std::vector<std::string> OutputPaths(const TransformFlags& flags,
                                     const analysis::FittedTransform& fitted) {
  if (!flags.selection.part.empty())
    return {analysis::PathOfPart(flags.output, flags.selection.part)};
  if (fitted.parts().empty()) return {flags.output};
  if (!absl::StrContains(flags.output, analysis::kPartPlaceholder))
    return {flags.output};
  std::vector<std::string> paths;
  for (const std::string& part : fitted.parts())
    paths.push_back(analysis::PathOfPart(flags.output, part));
  return paths;
}

// Writes `paths`, and returns the number of rows in each.
absl::StatusOr<std::vector<int64_t>> Write(
    const TransformFlags& flags, const analysis::FittedTransform& fitted,
    const std::vector<std::string>& paths,
    const analysis::TransformOptions& options) {
  for (const std::string& path : paths) {
    PENSTOCK_RETURN_IF_ERROR(
        internal::CheckNotAnInput(LocalPath(path), {flags.fitted}));
  }
  if (absl::StrContains(flags.output, analysis::kPartPlaceholder) &&
      flags.selection.part.empty()) {
    return TransformParts(fitted, flags.reading.Open(flags.input), flags.output,
                          options);
  }
  PENSTOCK_ASSIGN_OR_RETURN(
      const int64_t rows, TransformFile(fitted, flags.reading.Open(flags.input),
                                        paths[0], options));
  return std::vector{rows};
}

int Run(const TransformFlags& flags) {
  if (const absl::Status status = flags.reading.Check(); !status.ok()) {
    ExitStatus(status);
    return kExitBadUsage;
  }
  if (const absl::Status status =
          internal::CheckNotAnInput(LocalPath(flags.output), {flags.fitted});
      !status.ok()) {
    return ExitStatus(status);
  }
  auto fitted = analysis::FittedTransform::Load(flags.fitted);
  if (fitted.ok() && !flags.treat_as.empty()) {
    fitted = flags.treat_as == "training" ? ForTrainingRows(*fitted)
                                          : ForNewRows(*fitted);
  }
  if (fitted.ok()) fitted = fitted->Select(flags.selection);
  if (!fitted.ok()) return ExitStatus(fitted.status());

  constexpr char kClearLine[] = "\r\033[K";
  const bool terminal = isatty(STDERR_FILENO) != 0;
  std::stop_source stop;
  const auto show = [&](int64_t rows, std::optional<int64_t> total_rows) {
    if (interrupted) stop.request_stop();
    if (!terminal) return;
    std::fputs(kClearLine, stderr);
    std::cerr << rows;
    if (total_rows) std::cerr << " of " << *total_rows;
    std::cerr << " rows";
  };
  // A stream leaves no unfinished file, and may block until it has a reader.
  if (!internal::IsStream(LocalPath(flags.output))) CatchInterrupts();
  const std::vector<std::string> paths = OutputPaths(flags, *fitted);
  const absl::StatusOr<std::vector<int64_t>> rows =
      Write(flags, *fitted, paths,
            {.format = FormatNamed(flags.output_format),
             .threads = flags.jobs,
             .progress = show,
             .stop = stop.get_token(),
             .pass = flags.pass,
             .float32 = flags.float32});
  if (terminal) std::fputs(kClearLine, stderr);
  if (!rows.ok()) return ExitStatus(rows.status());
  for (size_t i = 0; i < paths.size(); ++i) {
    std::cerr << "wrote " << (*rows)[i] << ((*rows)[i] == 1 ? " row" : " rows")
              << " to " << paths[i] << "\n";
  }
  if (fitted->parts().size() > paths.size() && flags.selection.part.empty()) {
    std::cerr << "note: these are the rows of all parts; for a file for each, "
                 "put {part} in its name\n";
  }
  return 0;
}

Verb TransformVerb() {
  const auto flags = std::make_shared<TransformFlags>();
  Verb verb = {
      .name = "penstock transform",
      .help = "Apply a fitted transform to a CSV or Parquet file",
      .flags =
          {{"FITTED", "", "The file that a fit saved", &flags->fitted, true},
           {"INPUT", "", "A file, a folder or a pattern, as a path or URI",
            &flags->input, true},
           {"-o,--output", "OUTPUT", "A .csv, .tsv or .parquet file",
            &flags->output, true},
           {"--output-format",
            "FORMAT",
            "If the name of OUTPUT does not tell",
            &flags->output_format,
            false,
            {"csv", "tsv", "parquet"}},
           {"--treat-as",
            "ROWS",
            "For a target encoding: whether the fit has read the rows of INPUT",
            &flags->treat_as,
            false,
            {"training", "new"}},
           {"--only", "NAME", "Give only such outputs, in this order",
            &flags->selection.only},
           {"--without", "NAME",
            "Leave an output out, such as a label that INPUT lacks",
            &flags->selection.without},
           {"--part", "NAME",
            "Give one part of the split; with {part} in OUTPUT, each gets a "
            "file",
            &flags->selection.part},
           {"--all-rows", "", "Also give the rows that the function drops",
            &flags->selection.all_rows},
           {"--pass", "COLUMN",
            "Copy a column of INPUT unchanged, such as an id", &flags->pass},
           {"--float32", "", "Write the outputs as flat columns of float32",
            &flags->float32},
           {"--jobs", "N",
            "How many threads work; by default one for each core",
            &flags->jobs}},
      .run = [flags] { return Run(*flags); }};
  flags->reading.AddTo(verb, "INPUT");
  return verb;
}

}  // namespace
}  // namespace penstock::cli

int main(int argc, char** argv) {
  return penstock::cli::RunProgram(penstock::cli::TransformVerb(), argc, argv);
}
