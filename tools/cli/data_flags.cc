#include "penstock/tools/cli/data_flags.h"

#include <string>
#include <vector>

#include "absl/status/status.h"

namespace penstock::cli {

void DataFlags::AddTo(Verb& verb, const std::string& argument) {
  const std::vector<Flag> flags = {
      {"--format",
       "FORMAT",
       "If the name of " + argument + " does not tell",
       &format_,
       false,
       {"csv", "parquet"}},
      {"--separator", "CHAR",
       "Between the cells of " + argument + ", such as ';' or tab",
       &separator_},
      {"--decimal-mark",
       "CHAR",
       "In the numbers of " + argument,
       &decimal_mark_,
       false,
       {".", ","}},
      {"--encoding", "NAME",
       "Of " + argument + ", such as UTF-16 or windows-1252", &csv_.encoding},
      {"--skip-rows", "N", "The number of lines above the header", &skip_rows_},
      {"--quote", "CHAR",
       "Around cells of " + argument + ", or none if quotes are text", &quote_},
      {"--escape", "CHAR", "Makes the next character of " + argument + " text",
       &escape_},
      {"--null", "TEXT",
       "A cell that means null, in place of NA, null and the like", &nulls_},
      {"--missing-as-null", "", "Read a column that a file lacks as null",
       &files_.missing_as_null}};
  verb.flags.insert(verb.flags.end(), flags.begin(), flags.end());
}

absl::Status DataFlags::Check() const {
  if (separator_.size() > 1 && separator_ != "tab") {
    return absl::InvalidArgumentError(
        "--separator takes one ASCII character, or 'tab'");
  }
  if (quote_.size() > 1 && quote_ != "none") {
    return absl::InvalidArgumentError(
        "--quote takes one ASCII character, or 'none'");
  }
  if (escape_.size() > 1)
    return absl::InvalidArgumentError("--escape takes one ASCII character");
  return absl::OkStatus();
}

analysis::Dataset DataFlags::Open(const std::string& path) const {
  analysis::CsvOptions csv = csv_;
  if (!separator_.empty())
    csv.separator = separator_ == "tab" ? '\t' : separator_[0];
  if (!decimal_mark_.empty()) csv.decimal_mark = decimal_mark_[0];
  if (!quote_.empty())
    csv.quote = quote_ == "none" ? analysis::CsvOptions::kNoQuote : quote_[0];
  if (!escape_.empty()) csv.escape = escape_[0];
  if (skip_rows_ >= 0) csv.skip_rows = skip_rows_;
  if (!nulls_.empty()) csv.nulls = nulls_;
  if (format_ == "parquet") return analysis::ParquetFile(path, files_);
  if (format_ == "csv") return analysis::CsvFile(path, csv, files_);
  return analysis::DataFile(path, csv, files_);
}

}  // namespace penstock::cli
