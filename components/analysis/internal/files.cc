#include "penstock/components/analysis/internal/files.h"

#include <algorithm>
#include <filesystem>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "penstock/compiler/diagnostics/status_macros.h"
#include "penstock/runtime/analysis/dataset.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/runtime/component/ports.h"

namespace penstock::analysis::internal {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<char> OneCharacter(const char* input, const std::string& text) {
  if (text.size() == 1) return text.front();
  return absl::InvalidArgumentError(absl::StrCat(
      "'", input, "' must be one ASCII character, not '", text, "'"));
}

absl::StatusOr<CsvOptions> CsvOptionsOf(const Reading& reading) {
  CsvOptions options = {.encoding = reading.encoding};
  if (!reading.separator.empty()) {
    PENSTOCK_ASSIGN_OR_RETURN(options.separator,
                              OneCharacter("separator", reading.separator));
  }
  PENSTOCK_ASSIGN_OR_RETURN(options.decimal_mark,
                            OneCharacter("decimal_mark", reading.decimal_mark));
  if (reading.skip_rows < 0 || !std::in_range<int>(reading.skip_rows)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "'skip_rows' must be from 0 to 2^31 - 1, not ", reading.skip_rows));
  }
  options.skip_rows = static_cast<int>(reading.skip_rows);
  if (reading.nulls) options.nulls = *reading.nulls;
  return options;
}

absl::StatusOr<std::vector<std::string>> FilesAt(const std::string& path) {
  std::error_code error;
  if (!fs::is_directory(path, error)) return std::vector{path};
  std::vector<std::string> files;
  for (fs::recursive_directory_iterator
           entry(path, fs::directory_options::follow_directory_symlink, error),
       end;
       !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name.starts_with('.') || name.starts_with('_')) {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory(error)) {
      // One that cannot be examined stays, so that reading it says why.
      files.push_back(entry->path());
    }
  }
  if (error) return absl::ErrnoToStatus(error.value(), path);
  if (files.empty())
    return absl::NotFoundError(path + ": the folder has no data files");
  std::ranges::sort(files);
  return files;
}

}  // namespace

absl::StatusOr<std::vector<Dataset>> DatasetsOf(const InputArtifact& artifact,
                                                const Reading& reading) {
  PENSTOCK_ASSIGN_OR_RETURN(CsvOptions csv, CsvOptionsOf(reading));
  const std::string format = absl::AsciiStrToLower(
      reading.format.empty() ? artifact.metadata.Text("format").value_or("")
                             : reading.format);
  if (!format.empty() && format != "csv" && format != "tsv" &&
      format != "parquet") {
    return absl::InvalidArgumentError(absl::StrCat(
        "'format' must be csv, tsv or parquet, not '", format, "'"));
  }
  if (format == "tsv" && !csv.separator) csv.separator = '\t';

  PENSTOCK_ASSIGN_OR_RETURN(const auto files, FilesAt(artifact.path));
  std::vector<Dataset> datasets;
  datasets.reserve(files.size());
  for (const std::string& file : files) {
    datasets.push_back(format.empty()        ? DataFile(file, csv)
                       : format == "parquet" ? ParquetFile(file)
                                             : CsvFile(file, csv));
  }
  return datasets;
}

}  // namespace penstock::analysis::internal
