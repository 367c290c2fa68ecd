// A path as a dataset: the rows of all files that it names, one after another.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "arrow/type.h"
#include "penstock/runtime/analysis/formats/added_columns.h"
#include "penstock/runtime/analysis/formats/files.h"
#include "penstock/runtime/analysis/formats/listing.h"
#include "penstock/runtime/analysis/formats/one_file.h"
#include "penstock/runtime/analysis/formats/widening.h"
#include "penstock/runtime/analysis/graph/conventions.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/graph/source.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis {
namespace internal {
namespace {

// Adds the name of `file` to an error, unless it is `path`, which callers add.
absl::Status InFile(const std::string& path, const Dataset& file,
                    const absl::Status& status) {
  return file.name() == path ? status
                             : penstock::internal::At(file.name(), status);
}

// A file that is being read. It stays open until its last chunk is done.
struct FileInScan {
  Dataset file;
  std::unique_ptr<Scan> scan;
};

class ChunkOfPath : public Chunk {
 public:
  ChunkOfPath(const std::string& path, std::shared_ptr<FileInScan> owner,
              std::unique_ptr<Chunk> chunk)
      : path_(path), owner_(std::move(owner)), chunk_(std::move(chunk)) {}

  absl::Status Read(
      absl::FunctionRef<absl::Status(const Batch&)> consume) override {
    return InFile(path_, owner_->file, chunk_->Read(consume));
  }

  std::unique_ptr<Chunk> Only(std::span<const size_t> columns) const override {
    std::unique_ptr<Chunk> part = chunk_->Only(columns);
    if (!part) return nullptr;
    return std::make_unique<ChunkOfPath>(path_, owner_, std::move(part));
  }

 private:
  const std::string& path_;
  std::shared_ptr<FileInScan> owner_;
  std::unique_ptr<Chunk> chunk_;
};

class PathScan : public Scan {
 public:
  PathScan(std::string path, std::vector<Dataset> files,
           std::span<const Field> columns)
      : path_(std::move(path)),
        files_(std::move(files)),
        columns_(columns.begin(), columns.end()) {}

  // This must succeed once before any other call.
  absl::Status OpenNextFile() {
    const Dataset& file = files_[opened_++];
    auto scan = file.internal_source().Open(columns_);
    PENSTOCK_RETURN_IF_ERROR(InFile(path_, file, scan.status()));
    current_ = std::make_shared<FileInScan>(FileInScan{file, *std::move(scan)});
    return absl::OkStatus();
  }

  absl::StatusOr<std::unique_ptr<Chunk>> Next() override {
    while (true) {
      auto chunk = current_->scan->Next();
      PENSTOCK_RETURN_IF_ERROR(InFile(path_, current_->file, chunk.status()));
      if (*chunk)
        return std::make_unique<ChunkOfPath>(path_, current_,
                                             *std::move(chunk));
      if (opened_ == files_.size()) return nullptr;
      PENSTOCK_RETURN_IF_ERROR(OpenNextFile());
    }
  }

  std::optional<int64_t> rows() const override {
    return files_.size() == 1 ? current_->scan->rows() : std::nullopt;
  }

 private:
  std::string path_;
  std::vector<Dataset> files_;
  std::vector<Field> columns_;
  size_t opened_ = 0;
  std::shared_ptr<FileInScan> current_;
};

enum class PathFormat { kParquet, kCsv, kByContent };

class PathSource : public DataSource {
 public:
  PathSource(std::string path, PathFormat format, CsvOptions csv,
             FileOptions options)
      : path_(std::move(path)),
        format_(format),
        csv_(std::move(csv)),
        options_(options) {}

  // Returns the dataset of one file, in its format.
  absl::StatusOr<Dataset> OneFile(const std::string& file) const {
    bool parquet = format_ == PathFormat::kParquet;
    if (format_ == PathFormat::kByContent) {
      PENSTOCK_ASSIGN_OR_RETURN(parquet, IsParquetName(file)
                                             ? absl::StatusOr<bool>(true)
                                             : HasParquetMagic(file));
    }
    if (parquet) return OneParquetFile(file);
    const std::lock_guard lock(mutex_);
    return csv_files_.emplace(file, OneCsvFile(file, csv_)).first->second;
  }

  absl::StatusOr<std::vector<Dataset>> Parts() const override {
    PENSTOCK_ASSIGN_OR_RETURN(const std::vector<ListedFile> listed,
                              FilesAt(path_));
    std::vector<Dataset> files;
    for (const ListedFile& entry : listed) {
      absl::StatusOr<Dataset> file = OneFile(entry.path);
      if (!file.ok())
        return entry.path == path_
                   ? file.status()
                   : penstock::internal::At(entry.path, file.status());
      files.push_back(
          WithAddedColumns(*std::move(file), PartitionsOf(entry), options_));
    }
    return files;
  }

  absl::StatusOr<std::unique_ptr<Scan>> Open(
      std::span<const Field> columns) const override {
    PENSTOCK_ASSIGN_OR_RETURN(std::vector<Dataset> files, Parts());
    auto scan = std::make_unique<PathScan>(path_, std::move(files), columns);
    PENSTOCK_RETURN_IF_ERROR(scan->OpenNextFile());
    return scan;
  }

  // Lists the columns of all files, in the order in which they first appear.
  absl::StatusOr<std::vector<Field>> Columns() const override {
    PENSTOCK_ASSIGN_OR_RETURN(const std::vector<Dataset> files, Parts());
    if (files.size() == 1 && files[0].name() == path_)
      return files[0].internal_source().Columns();
    std::vector<Field> all;
    for (const Dataset& file : files) {
      const auto columns = file.internal_source().Columns();
      PENSTOCK_RETURN_IF_ERROR(InFile(path_, file, columns.status()));
      PENSTOCK_RETURN_IF_ERROR(InFile(path_, file, Widen(all, *columns)));
      for (const Field& column : *columns) {
        if (std::ranges::find(all, column.name, &Field::name) == all.end())
          all.push_back(column);
      }
    }
    return all;
  }

  // A column has the type of the first file in which it has one.
  absl::StatusOr<std::shared_ptr<arrow::Schema>> StoredSchema() const override {
    PENSTOCK_ASSIGN_OR_RETURN(const std::vector<Dataset> files, Parts());
    arrow::FieldVector all;
    for (const Dataset& file : files) {
      const auto schema = file.internal_source().StoredSchema();
      PENSTOCK_RETURN_IF_ERROR(InFile(path_, file, schema.status()));
      if (!*schema) continue;
      for (const auto& field : (*schema)->fields()) {
        const auto known =
            std::ranges::find(all, field->name(), &arrow::Field::name);
        if (known == all.end()) {
          all.push_back(field);
        } else if ((*known)->type()->id() == arrow::Type::NA) {
          *known = field;
        }
      }
    }
    return arrow::schema(std::move(all));
  }

  absl::StatusOr<Conventions> TakeConventions() const override {
    PENSTOCK_ASSIGN_OR_RETURN(const std::vector<Dataset> files, Parts());
    Conventions all;
    for (const Dataset& file : files) {
      const auto conventions = file.internal_source().TakeConventions();
      PENSTOCK_RETURN_IF_ERROR(InFile(path_, file, conventions.status()));
      all.Merge(*conventions);
    }
    return all;
  }

  absl::StatusOr<std::string> Fingerprint() const override {
    PENSTOCK_ASSIGN_OR_RETURN(const std::vector<Dataset> files, Parts());
    std::string digests;
    for (const Dataset& file : files) {
      const auto digest = file.internal_source().Fingerprint();
      PENSTOCK_RETURN_IF_ERROR(InFile(path_, file, digest.status()));
      digests += *digest;
    }
    return files.size() == 1 ? digests : penstock::internal::Digest(digests);
  }

  absl::StatusOr<Stamp> TakeStamp() const override {
    PENSTOCK_ASSIGN_OR_RETURN(const std::vector<Dataset> files, Parts());
    Stamp all = {.settled = true};
    for (const Dataset& file : files) {
      const auto stamp = file.internal_source().TakeStamp();
      PENSTOCK_RETURN_IF_ERROR(InFile(path_, file, stamp.status()));
      all.value += Encode(stamp->value);
      all.settled &= stamp->settled;
    }
    return all;
  }

 private:
  std::string path_;
  PathFormat format_;
  CsvOptions csv_;
  FileOptions options_;
  mutable std::mutex mutex_;
  // A CSV file keeps its dataset, so that it gives each of its notes only once.
  mutable std::map<std::string, Dataset> csv_files_;
};

Dataset PathDataset(std::string path, PathFormat format, CsvOptions csv,
                    FileOptions options) {
  auto source =
      std::make_shared<PathSource>(path, format, std::move(csv), options);
  // A file that is already on this machine has nothing to list or to add.
  std::error_code absent;
  if (!options.missing_as_null &&
      std::filesystem::is_regular_file(path, absent)) {
    if (absl::StatusOr<Dataset> file = source->OneFile(path); file.ok())
      return *std::move(file);
  }
  return Dataset(std::move(path), std::move(source));
}

}  // namespace
}  // namespace internal

Dataset ParquetFile(std::string path, FileOptions files) {
  return internal::PathDataset(std::move(path), internal::PathFormat::kParquet,
                               {}, files);
}

Dataset CsvFile(std::string path, CsvOptions options, FileOptions files) {
  return internal::PathDataset(std::move(path), internal::PathFormat::kCsv,
                               std::move(options), files);
}

Dataset DataFile(std::string path, CsvOptions options, FileOptions files) {
  return internal::PathDataset(std::move(path),
                               internal::PathFormat::kByContent,
                               std::move(options), files);
}

}  // namespace penstock::analysis
