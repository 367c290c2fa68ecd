// Files by path or URI, through Arrow's file systems.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_FILES_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_FILES_H_

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "arrow/io/type_fwd.h"
#include "penstock/runtime/analysis/graph/source.h"

namespace penstock::analysis::internal {

bool IsParquetName(std::string_view path);
// Whether the file begins as a Parquet file does.
absl::StatusOr<bool> HasParquetMagic(const std::string& path);
// Whether `path` ends in ".tsv", apart from an ending such as ".gz".
bool IsTsvName(std::string_view path);

class FileSource : public DataSource {
 public:
  // `reading` names the format and its options, and is part of the fingerprint.
  FileSource(std::string path, std::string reading);

  absl::StatusOr<std::string> Fingerprint() const override;
  absl::StatusOr<Stamp> TakeStamp() const override;

 protected:
  absl::StatusOr<std::shared_ptr<arrow::io::RandomAccessFile>> OpenFile() const;
  // Opens the file, and decompresses it if its name says that it is compressed.
  absl::StatusOr<std::shared_ptr<arrow::io::InputStream>> OpenStream() const;

 private:
  std::string path_;
  std::string reading_;
};

// Whether both name one file of this machine.
bool IsSameFile(const std::string& first, const std::string& second);

// Has `write` fill a file beside `path`, and renames it in if that succeeds.
// On this machine it writes as sdk/base/output_file.h describes. Its own errors
// name the path.
absl::Status WriteWhole(
    const std::string& path,
    absl::FunctionRef<absl::Status(arrow::io::OutputStream&)> write);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_FILES_H_
