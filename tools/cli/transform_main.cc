// `penstock transform`: applies a fitted transform to a file.

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <iostream>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/fitted_transform.h"
#include "penstock/runtime/analysis/formats/place.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/runtime/analysis/row_origin.h"
#include "penstock/sdk/base/output_file.h"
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
  const absl::StatusOr<int64_t> rows =
      TransformFile(*fitted, Input(flags), flags.output,
                    {.format = FormatNamed(flags.output_format),
                     .threads = flags.jobs,
                     .progress = show,
                     .stop = stop.get_token()});
  if (terminal) std::fputs(kClearLine, stderr);
  if (rows.ok()) {
    std::cerr << "wrote " << *rows << (*rows == 1 ? " row" : " rows") << " to "
              << flags.output << "\n";
  }
  return ExitStatus(rows.status());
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
