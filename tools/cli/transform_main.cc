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
#include "penstock/tools/cli/verb.h"

namespace penstock::cli {
namespace {

using analysis::FileFormat;
using analysis::internal::LocalPath;

struct TransformFlags {
  std::string fitted;
  std::string input;
  std::string output;
  std::string input_format;
  std::string output_format;
  std::string treat_as;
  std::string separator;
  std::string decimal_mark;
  std::string quote;
  std::string escape;
  // It stays negative unless the flag is given.
  int skip_rows = -1;
  std::vector<std::string> nulls;
  analysis::CsvOptions csv;
  analysis::FileOptions files;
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

analysis::Dataset Input(const TransformFlags& flags) {
  analysis::CsvOptions csv = flags.csv;
  if (!flags.separator.empty())
    csv.separator = flags.separator == "tab" ? '\t' : flags.separator[0];
  if (!flags.decimal_mark.empty()) csv.decimal_mark = flags.decimal_mark[0];
  if (!flags.quote.empty()) {
    csv.quote =
        flags.quote == "none" ? analysis::CsvOptions::kNoQuote : flags.quote[0];
  }
  if (!flags.escape.empty()) csv.escape = flags.escape[0];
  if (flags.skip_rows >= 0) csv.skip_rows = flags.skip_rows;
  if (!flags.nulls.empty()) csv.nulls = flags.nulls;
  if (flags.input_format == "parquet")
    return analysis::ParquetFile(flags.input, flags.files);
  if (flags.input_format == "csv")
    return analysis::CsvFile(flags.input, csv, flags.files);
  return analysis::DataFile(flags.input, csv, flags.files);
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
    return TransformParts(fitted, Input(flags), flags.output, options);
  }
  PENSTOCK_ASSIGN_OR_RETURN(
      const int64_t rows,
      TransformFile(fitted, Input(flags), paths[0], options));
  return std::vector{rows};
}

int Run(const TransformFlags& flags) {
  if (flags.separator.size() > 1 && flags.separator != "tab") {
    std::cerr << "error: --separator takes one ASCII character, or 'tab'\n";
    return kExitBadUsage;
  }
  if (flags.quote.size() > 1 && flags.quote != "none") {
    std::cerr << "error: --quote takes one ASCII character, or 'none'\n";
    return kExitBadUsage;
  }
  if (flags.escape.size() > 1) {
    std::cerr << "error: --escape takes one ASCII character\n";
    return kExitBadUsage;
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
  return {
      .name = "penstock transform",
      .help = "Apply a fitted transform to a CSV or Parquet file",
      .flags =
          {{"FITTED", "", "The file that a fit saved", &flags->fitted, true},
           {"INPUT", "", "A file, a folder or a pattern, as a path or URI",
            &flags->input, true},
           {"-o,--output", "OUTPUT", "A .csv, .tsv or .parquet file",
            &flags->output, true},
           {"--format",
            "FORMAT",
            "If the name of INPUT does not tell",
            &flags->input_format,
            false,
            {"csv", "parquet"}},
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
           {"--separator", "CHAR",
            "Between the cells of INPUT, such as ';' or tab",
            &flags->separator},
           {"--decimal-mark",
            "CHAR",
            "In the numbers of INPUT",
            &flags->decimal_mark,
            false,
            {".", ","}},
           {"--encoding", "NAME", "Of INPUT, such as UTF-16 or windows-1252",
            &flags->csv.encoding},
           {"--skip-rows", "N", "The number of lines above the header",
            &flags->skip_rows},
           {"--quote", "CHAR",
            "Around cells of INPUT, or none if quotes are text", &flags->quote},
           {"--escape", "CHAR", "Makes the next character of INPUT text",
            &flags->escape},
           {"--null", "TEXT",
            "A cell that means null, in place of NA, null and the like",
            &flags->nulls},
           {"--missing-as-null", "", "Read a column that a file lacks as null",
            &flags->files.missing_as_null},
           {"--jobs", "N",
            "How many threads work; by default one for each core",
            &flags->jobs}},
      .run = [flags] { return Run(*flags); }};
}

}  // namespace
}  // namespace penstock::cli

int main(int argc, char** argv) {
  return penstock::cli::RunProgram(penstock::cli::TransformVerb(), argc, argv);
}
