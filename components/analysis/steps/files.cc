#include "penstock/components/analysis/steps/files.h"

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/dataset.h"
#include "penstock/runtime/analysis/formats/added_columns.h"
#include "penstock/runtime/analysis/formats/listing.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/runtime/analysis/row_origin.h"
#include "penstock/runtime/component/ports.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal {
namespace {

// Empty text leaves the option unset.
absl::StatusOr<std::optional<char>> OneCharacter(const char* input,
                                                 const std::string& text) {
  if (text.empty()) return std::nullopt;
  if (text.size() == 1) return text.front();
  return absl::InvalidArgumentError(absl::StrCat(
      "'", input, "' must be one ASCII character, not '", text, "'"));
}

absl::StatusOr<CsvOptions> CsvOptionsOf(const Reading& reading) {
  CsvOptions options = {.encoding = reading.encoding};
  if (reading.separator == "tab") {
    options.separator = '\t';
  } else {
    PENSTOCK_ASSIGN_OR_RETURN(options.separator,
                              OneCharacter("separator", reading.separator));
  }
  if (reading.quote == "none") {
    options.quote = CsvOptions::kNoQuote;
  } else {
    PENSTOCK_ASSIGN_OR_RETURN(options.quote,
                              OneCharacter("quote", reading.quote));
  }
  PENSTOCK_ASSIGN_OR_RETURN(options.escape,
                            OneCharacter("escape", reading.escape));
  PENSTOCK_ASSIGN_OR_RETURN(options.decimal_mark,
                            OneCharacter("decimal_mark", reading.decimal_mark));
  if (const std::optional<int64_t> rows = reading.skip_rows) {
    if (*rows < 0 || !std::in_range<int>(*rows)) {
      return absl::InvalidArgumentError(
          absl::StrCat("'skip_rows' must be from 0 to 2^31 - 1, not ", *rows));
    }
    options.skip_rows = static_cast<int>(*rows);
  }
  if (reading.nulls) options.nulls = *reading.nulls;
  return options;
}

}  // namespace

absl::StatusOr<std::vector<Dataset>> DatasetsOf(
    const std::vector<ListedFile>& files, const Reading& reading) {
  PENSTOCK_ASSIGN_OR_RETURN(CsvOptions csv, CsvOptionsOf(reading));
  const std::string format = absl::AsciiStrToLower(reading.format);
  if (!format.empty() && format != "csv" && format != "tsv" &&
      format != "parquet") {
    return absl::InvalidArgumentError(absl::StrCat(
        "'format' must be csv, tsv or parquet, not '", format, "'"));
  }
  if (format == "tsv" && !csv.separator) csv.separator = '\t';

  std::vector<Dataset> datasets;
  datasets.reserve(files.size());
  for (const ListedFile& listed : files) {
    const std::string& file = listed.path;
    datasets.push_back(WithAddedColumns(
        format.empty()        ? DataFile(file, csv)
        : format == "parquet" ? ParquetFile(file)
                              : CsvFile(file, csv),
        PartitionsOf(listed), {.missing_as_null = reading.missing_as_null}));
  }
  return datasets;
}

absl::StatusOr<std::vector<Dataset>> DatasetsOf(const InputArtifact& artifact,
                                                Reading reading) {
  if (reading.format.empty())
    reading.format = artifact.metadata.Text("format").value_or("");
  const auto files = FilesAt(artifact.path);
  if (!files.ok()) return penstock::internal::At(artifact.path, files.status());
  return DatasetsOf(*files, reading);
}

absl::StatusOr<FileFormat> OutputFormatNamed(const std::string& name) {
  if (name == "parquet") return FileFormat::kParquet;
  if (name == "csv") return FileFormat::kCsv;
  if (name == "tsv") return FileFormat::kTsv;
  return absl::InvalidArgumentError(
      "'output_format' must be csv, tsv or parquet, not '" + name + "'");
}

absl::StatusOr<FittedTransform> TreatRowsAs(const FittedTransform& fitted,
                                            const std::string& word) {
  if (word.empty()) return fitted;
  if (word == "training") return ForTrainingRows(fitted);
  if (word == "new") return ForNewRows(fitted);
  return absl::InvalidArgumentError(absl::StrCat(
      "treat_as must be 'training' or 'new', but is '", word, "'"));
}

}  // namespace penstock::analysis::internal
