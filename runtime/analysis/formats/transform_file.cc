// Applies a fitted transform to a dataset on all cores, and writes a file.

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "arrow/util/utf8.h"
#include "penstock/runtime/analysis/formats/files.h"
#include "penstock/runtime/analysis/formats/output_table.h"
#include "penstock/runtime/analysis/formats/place.h"
#include "penstock/runtime/analysis/formats/sink.h"
#include "penstock/runtime/analysis/graph/source.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/runtime/analysis/times/day_order.h"
#include "penstock/sdk/base/output_file.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/threads.h"

namespace penstock::analysis {

using ::penstock::internal::At;
using ::penstock::internal::OnThreads;
using ::penstock::internal::ThreadCount;

namespace internal {
namespace {

// A thread that holds this much waits for its turn, and writes it.
constexpr size_t kPieceBytes = size_t{64} << 20;

// Threads take chunks in order, and encode them side by side. A chunk's turn
// to write comes when all before it are done, so the first error in the data is
// also the one that is kept.
class FileTransform {
 public:
  FileTransform(const OutputTable& table, const std::string& input, Scan& scan,
                const std::string& output, Sink& sink,
                const TransformOptions& options)
      : table_(table),
        input_(input),
        scan_(scan),
        output_(output),
        sink_(sink),
        options_(options),
        total_rows_(scan.rows()) {}

  absl::StatusOr<int64_t> Run() && {
    PENSTOCK_RETURN_IF_ERROR(At(output_, sink_.Begin()));
    OnThreads(ThreadCount(options_.threads), [this] { Work(); });
    PENSTOCK_RETURN_IF_ERROR(table_.Explain(error_));
    PENSTOCK_RETURN_IF_ERROR(At(output_, sink_.End()));
    return rows_;
  }

 private:
  // What a thread has encoded of a chunk, and not yet written.
  struct Pending {
    size_t ticket;
    std::unique_ptr<Piece> piece;
    int64_t rows = 0;
    // This also counts the rows that were dropped.
    int64_t read = 0;
  };

  void Work() {
    OutputRows output(table_);
    while (true) {
      std::unique_lock taking(taking_);
      if (ended_ || failed_) return;
      const absl::StatusOr<std::unique_ptr<Chunk>> chunk = scan_.Next();
      ended_ = !chunk.ok() || !*chunk;
      if (chunk.ok() && !*chunk) return;
      Pending pending = {tickets_++};
      taking.unlock();

      const absl::Status status = chunk.ok() ? Do(**chunk, output, pending)
                                             : At(input_, chunk.status());
      AwaitTurn(pending.ticket);
      const std::lock_guard lock(turn_mutex_);
      error_.Update(status);
      failed_ = !error_.ok();
      ++turn_;
      turn_passed_.notify_all();
    }
  }

  absl::Status Do(Chunk& chunk, OutputRows& output, Pending& pending) {
    // An error in writing is kept apart, since it is no fault of the input.
    absl::Status writing;
    const absl::Status reading = chunk.Read([&](const Batch& batch) {
      PENSTOCK_ASSIGN_OR_RETURN(const size_t rows, output.Run(batch));
      pending.read += static_cast<int64_t>(batch.rows);
      return writing = Add(rows, output.columns(), pending);
    });
    PENSTOCK_RETURN_IF_ERROR(At(output_, writing));
    PENSTOCK_RETURN_IF_ERROR(At(input_, reading));
    return At(output_, Write(pending));
  }

  absl::Status Add(size_t rows, std::span<const Cells* const> columns,
                   Pending& pending) {
    if (failed_ || options_.stop.stop_requested())
      return absl::CancelledError("the transform was stopped");
    if (rows == 0) return absl::OkStatus();
    if (!pending.piece) {
      PENSTOCK_ASSIGN_OR_RETURN(pending.piece, sink_.NewPiece());
    }
    PENSTOCK_RETURN_IF_ERROR(pending.piece->Add(columns));
    pending.rows += static_cast<int64_t>(rows);
    return pending.piece->bytes() < kPieceBytes ? absl::OkStatus()
                                                : Write(pending);
  }

  absl::Status Write(Pending& pending) {
    if (pending.read == 0) return absl::OkStatus();
    AwaitTurn(pending.ticket);
    if (failed_) return absl::OkStatus();
    if (pending.piece)
      PENSTOCK_RETURN_IF_ERROR(std::exchange(pending.piece, nullptr)->Write());
    rows_ += std::exchange(pending.rows, 0);
    read_ += std::exchange(pending.read, 0);
    if (options_.progress) options_.progress(read_, total_rows_);
    return absl::OkStatus();
  }

  void AwaitTurn(size_t ticket) {
    std::unique_lock lock(turn_mutex_);
    turn_passed_.wait(lock, [&] { return turn_ == ticket; });
  }

  const OutputTable& table_;
  const std::string& input_;
  Scan& scan_;
  const std::string& output_;
  Sink& sink_;
  const TransformOptions& options_;
  const std::optional<int64_t> total_rows_;

  std::mutex taking_;
  size_t tickets_ = 0;
  bool ended_ = false;

  std::mutex turn_mutex_;
  std::condition_variable turn_passed_;
  size_t turn_ = 0;
  std::atomic<bool> failed_ = false;
  // Only the thread whose turn it is uses what follows.
  absl::Status error_;
  int64_t rows_ = 0;
  int64_t read_ = 0;
};

absl::StatusOr<FileFormat> FormatOf(const std::string& path) {
  const std::string_view name = WithoutQuery(path);
  if (IsParquetName(path)) return FileFormat::kParquet;
  if (absl::EndsWithIgnoreCase(name, ".csv")) return FileFormat::kCsv;
  if (absl::EndsWithIgnoreCase(name, ".tsv")) return FileFormat::kTsv;
  if (penstock::internal::IsStream(LocalPath(path))) return FileFormat::kCsv;
  return absl::InvalidArgumentError(absl::StrCat(
      path, ": end its name in .csv, .tsv or .parquet, or set the format"));
}

absl::StatusOr<OutputTable> TableFor(const FittedTransform& fitted,
                                     const Dataset& input, FileFormat format,
                                     const TransformOptions& options) {
  absl::StatusOr<std::shared_ptr<arrow::Schema>> stored = nullptr;
  if (!options.pass.empty()) stored = input.internal_source().StoredSchema();
  PENSTOCK_RETURN_IF_ERROR(At(input.name(), stored.status()));
  return OutputTable::Of(
      fitted, {options.pass, options.float32},
      format == FileFormat::kParquet ? Medium::kTyped : Medium::kText,
      stored->get());
}

std::unique_ptr<Sink> SinkFor(const OutputTable& table, FileFormat format,
                              arrow::io::OutputStream& file) {
  if (format != FileFormat::kParquet)
    return CsvSink(table.fields, format == FileFormat::kTsv ? '\t' : ',', file);
  const bool has_passed = table.inputs.size() > table.fitted.inputs().size();
  return table.float32 || has_passed ? ArrowParquetSink(table, file)
                                     : ParquetSink(table.fitted, file);
}

}  // namespace

absl::Status CheckText(std::span<const Field> fields,
                       std::span<const Cells* const> columns) {
  arrow::util::InitializeUTF8();
  for (size_t column = 0; column < fields.size(); ++column) {
    if (fields[column].type.kind != Kind::kText) continue;
    const Cells& cells = *columns[column];
    for (size_t i = 0; i < cells.size; ++i) {
      if (!cells.Has(i) || arrow::util::ValidateUTF8(cells.Text(i))) continue;
      return absl::InvalidArgumentError(
          absl::StrCat("output ", Quoted(fields[column].name),
                       " would hold bytes that are not UTF-8"));
    }
  }
  return absl::OkStatus();
}

}  // namespace internal

absl::StatusOr<int64_t> TransformFile(const FittedTransform& fitted,
                                      const Dataset& input,
                                      const std::string& output,
                                      const TransformOptions& options) {
  if (fitted.outputs().empty())
    return absl::InvalidArgumentError("the transform has no output columns");
  if (internal::IsSameFile(input.name(), output))
    return At(output, absl::InvalidArgumentError("it would replace the input"));
  PENSTOCK_ASSIGN_OR_RETURN(
      const FileFormat format,
      options.format ? *options.format : internal::FormatOf(output));

  const Dataset ordered = internal::WithDayOrders(input, fitted.inputs());
  const internal::DataSource& source = ordered.internal_source();
  const auto parts = source.Parts();
  PENSTOCK_RETURN_IF_ERROR(At(input.name(), parts.status()));
  for (const Dataset& part : *parts) {
    if (internal::IsSameFile(part.name(), output))
      return At(output, absl::InvalidArgumentError(
                            "it would replace a file of the input"));
  }
  const auto before = source.TakeStamp();
  PENSTOCK_RETURN_IF_ERROR(At(input.name(), before.status()));
  PENSTOCK_ASSIGN_OR_RETURN(const internal::OutputTable table,
                            internal::TableFor(fitted, input, format, options));
  const auto scan = source.Open(table.inputs);
  PENSTOCK_RETURN_IF_ERROR(At(input.name(), table.Explain(scan.status())));

  int64_t rows = 0;
  const auto write = [&](arrow::io::OutputStream& file) {
    const std::unique_ptr<internal::Sink> sink =
        internal::SinkFor(table, format, file);
    PENSTOCK_ASSIGN_OR_RETURN(
        rows, internal::FileTransform(table, input.name(), **scan, output,
                                      *sink, options)
                  .Run());
    const auto after = source.TakeStamp();
    if (after.ok() && after->value == before->value) return absl::OkStatus();
    return At(input.name(), absl::AbortedError("it changed while it was read"));
  };
  PENSTOCK_RETURN_IF_ERROR(internal::WriteWhole(output, write));
  return rows;
}

}  // namespace penstock::analysis
