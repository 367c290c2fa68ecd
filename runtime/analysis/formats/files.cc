#include "penstock/runtime/analysis/formats/files.h"

#include <sys/stat.h>

#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <random>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "arrow/buffer.h"
#include "arrow/filesystem/filesystem.h"
#include "arrow/io/compressed.h"
#include "arrow/io/interfaces.h"
#include "arrow/util/compression.h"
#include "penstock/runtime/analysis/formats/arrow/status.h"
#include "penstock/runtime/analysis/formats/place.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/file_stamp.h"
#include "penstock/sdk/base/output_file.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal {
namespace {

using ::penstock::internal::AppendFunction;
using ::penstock::internal::At;
using ::penstock::internal::Digest;
using ::penstock::internal::FileStamp;

absl::Status NoRegularFile() {
  return absl::InvalidArgumentError(
      "it is a folder, a pipe or a device, not a file");
}

absl::StatusOr<struct stat> Examine(const Place& local) {
  struct stat facts;
  if (stat(local.path.c_str(), &facts) != 0)
    return absl::ErrnoToStatus(errno, "cannot read it");
  if (!S_ISREG(facts.st_mode)) return NoRegularFile();
  return facts;
}

absl::StatusOr<std::shared_ptr<arrow::io::RandomAccessFile>> OpenRegularFile(
    const std::string& path) {
  PENSTOCK_ASSIGN_OR_RETURN(const Place place, Locate(path));
  if (place.IsLocal()) PENSTOCK_RETURN_IF_ERROR(Examine(place).status());
  return FromArrow(place.system->OpenInputFile(place.path));
}

// Returns the compression that the ending of `path` names, and removes that
// ending.
arrow::Compression::type ConsumeCompression(std::string_view& path) {
  constexpr std::pair<std::string_view, arrow::Compression::type> kEndings[] = {
      {".gz", arrow::Compression::GZIP},
      {".bz2", arrow::Compression::BZ2},
      {".zst", arrow::Compression::ZSTD}};
  for (const auto& [ending, compression] : kEndings) {
    if (!absl::EndsWithIgnoreCase(path, ending)) continue;
    path.remove_suffix(ending.size());
    return compression;
  }
  return arrow::Compression::UNCOMPRESSED;
}

// Lets Arrow write to a file of this machine through WriteOutputInPieces().
class AppendingStream final : public arrow::io::OutputStream {
 public:
  explicit AppendingStream(const AppendFunction& append) : append_(append) {}

  using OutputStream::Write;
  arrow::Status Write(const void* bytes, int64_t count) override {
    position_ += count;
    const absl::Status status =
        append_(std::string_view(static_cast<const char*>(bytes), count));
    return status.ok() ? arrow::Status::OK()
                       : arrow::Status::IOError(status.message());
  }

  arrow::Result<int64_t> Tell() const override { return position_; }

  arrow::Status Close() override {
    closed_ = true;
    return arrow::Status::OK();
  }

  bool closed() const override { return closed_; }

 private:
  const AppendFunction& append_;
  int64_t position_ = 0;
  bool closed_ = false;
};

// Returns a name for the draft.
absl::StatusOr<std::string> PrepareToReplace(const Place& place) {
  PENSTOCK_ASSIGN_OR_RETURN(const arrow::fs::FileInfo old,
                            FromArrow(place.system->GetFileInfo(place.path)));
  if (!old.IsFile() && old.type() != arrow::fs::FileType::NotFound)
    return NoRegularFile();
  const std::filesystem::path folder =
      std::filesystem::path(place.path).parent_path();
  std::random_device random;
  return folder / absl::StrCat(".penstock-draft-", random(), random());
}

}  // namespace

bool IsParquetName(std::string_view path) {
  path = WithoutQuery(path);
  return absl::EndsWithIgnoreCase(path, ".parquet") ||
         absl::EndsWithIgnoreCase(path, ".pq");
}

absl::StatusOr<bool> HasParquetMagic(const std::string& path) {
  // The last byte opens a page's header or the footer. It keeps out a CSV file
  // whose first column is named PAR1.
  constexpr std::string_view kStart = "PAR1\x15";
  PENSTOCK_ASSIGN_OR_RETURN(const auto file, OpenRegularFile(path));
  PENSTOCK_ASSIGN_OR_RETURN(const auto start,
                            FromArrow(file->Read(kStart.size())));
  return std::string_view(*start) == kStart;
}

bool IsTsvName(std::string_view path) {
  path = WithoutQuery(path);
  ConsumeCompression(path);
  return absl::EndsWithIgnoreCase(path, ".tsv");
}

FileSource::FileSource(std::string path, std::string reading)
    : path_(std::move(path)), reading_(std::move(reading)) {
  const std::string_view whole = WithoutQuery(path_);
  std::string_view name = whole;
  ConsumeCompression(name);
  reading_ = Encode(reading_, whole.substr(name.size()));
}

absl::StatusOr<std::string> FileSource::Fingerprint() const {
  constexpr int64_t kBlockBytes = 1 << 20;
  PENSTOCK_ASSIGN_OR_RETURN(const auto file, OpenFile());
  std::string digests = Digest(reading_);
  while (true) {
    PENSTOCK_ASSIGN_OR_RETURN(const auto block,
                              FromArrow(file->Read(kBlockBytes)));
    if (block->size() == 0) return Digest(digests);
    digests += Digest(std::string_view(*block));
  }
}

absl::StatusOr<Stamp> FileSource::TakeStamp() const {
  PENSTOCK_ASSIGN_OR_RETURN(const Place place, Locate(path_));
  if (!place.IsLocal()) {
    // These can show a change, but not that there was none.
    PENSTOCK_ASSIGN_OR_RETURN(const arrow::fs::FileInfo info,
                              FromArrow(place.system->GetFileInfo(place.path)));
    return Stamp{Encode(info.size(), info.mtime().time_since_epoch().count())};
  }
  const auto now = FileStamp::Clock::now();
  PENSTOCK_ASSIGN_OR_RETURN(const struct stat facts, Examine(place));
  const FileStamp file = FileStamp::Of(facts);
  return Stamp{.value = Encode(file.device, file.inode, file.size,
                               file.modified, file.changed, reading_),
               .settled = file.IsSettledInBothTimes(now)};
}

absl::StatusOr<std::shared_ptr<arrow::io::RandomAccessFile>>
FileSource::OpenFile() const {
  return OpenRegularFile(path_);
}

absl::StatusOr<std::shared_ptr<arrow::io::InputStream>> FileSource::OpenStream()
    const {
  // The stream only borrows its codec.
  struct Decompressed {
    std::unique_ptr<arrow::util::Codec> codec;
    std::shared_ptr<arrow::io::InputStream> stream;
  };

  PENSTOCK_ASSIGN_OR_RETURN(const auto file, OpenFile());
  std::string_view name = WithoutQuery(path_);
  const arrow::Compression::type compression = ConsumeCompression(name);
  if (compression == arrow::Compression::UNCOMPRESSED) return file;
  const auto owner = std::make_shared<Decompressed>();
  PENSTOCK_ASSIGN_OR_RETURN(owner->codec,
                            FromArrow(arrow::util::Codec::Create(compression)));
  PENSTOCK_ASSIGN_OR_RETURN(owner->stream,
                            FromArrow(arrow::io::CompressedInputStream::Make(
                                owner->codec.get(), file)));
  return std::shared_ptr<arrow::io::InputStream>(owner, owner->stream.get());
}

bool IsSameFile(const std::string& first, const std::string& second) {
  std::error_code missing;
  return std::filesystem::equivalent(LocalPath(first), LocalPath(second),
                                     missing);
}

absl::Status WriteWhole(
    const std::string& path,
    absl::FunctionRef<absl::Status(arrow::io::OutputStream&)> write) {
  const absl::StatusOr<Place> place = Locate(path);
  if (!place.ok()) return At(path, place.status());
  if (place->IsLocal()) {
    return penstock::internal::WriteOutputInPieces(
        LocalPath(path), [&](const AppendFunction& append) {
          AppendingStream stream(append);
          return write(stream);
        });
  }
  const absl::StatusOr<std::string> draft = PrepareToReplace(*place);
  if (!draft.ok()) return At(path, draft.status());
  // An upload to S3 is whole or absent, and a move there is limited to 5 GB.
  const bool direct = place->system->type_name() == "s3";
  const auto stream =
      FromArrow(place->system->OpenOutputStream(direct ? place->path : *draft));
  if (!stream.ok()) return At(path, stream.status());

  absl::Status status = write(**stream);
  status.Update(At(
      path, FromArrow(status.ok() ? (*stream)->Close() : (*stream)->Abort())));
  if (direct) return status;
  if (status.ok())
    status = At(path, FromArrow(place->system->Move(*draft, place->path)));
  if (!status.ok()) FromArrow(place->system->DeleteFile(*draft)).IgnoreError();
  return status;
}

}  // namespace penstock::analysis::internal
