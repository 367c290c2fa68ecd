#include "penstock/runtime/client/view/archives.h"

#include <sys/stat.h>

#include <cerrno>
#include <cstddef>
#include <memory>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "archive.h"
#include "archive_entry.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/output_file.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::client::internal {
namespace {

constexpr std::size_t kBlockBytes = 1 << 16;

using ArchiveReader = std::unique_ptr<archive, int (*)(archive*)>;

ArchiveReader NewArchiveReader() {
  ArchiveReader reader(archive_read_new(), archive_read_free);
  archive_read_support_filter_gzip(reader.get());
  archive_read_support_filter_zstd(reader.get());
  return reader;
}

absl::Status Damaged(const ArchiveReader& reader) {
  const char* cause = archive_error_string(reader.get());
  return absl::DataLossError(absl::StrCat("cannot unpack the server's answer: ",
                                          cause ? cause : "it is cut short"));
}

absl::Status ReadEntry(const ArchiveReader& reader,
                       const penstock::internal::AppendFunction& append) {
  std::string block(kBlockBytes, '\0');
  while (true) {
    const la_ssize_t size =
        archive_read_data(reader.get(), block.data(), block.size());
    if (size < 0) return Damaged(reader);
    if (size == 0) return absl::OkStatus();
    PENSTOCK_RETURN_IF_ERROR(append(std::string_view(block.data(), size)));
  }
}

}  // namespace

absl::StatusOr<std::string> Decompress(std::string_view bytes) {
  const ArchiveReader reader = NewArchiveReader();
  archive_read_support_format_raw(reader.get());
  archive_entry* entry = nullptr;
  if (archive_read_open_memory(reader.get(), bytes.data(), bytes.size()) !=
          ARCHIVE_OK ||
      archive_read_next_header(reader.get(), &entry) != ARCHIVE_OK) {
    return Damaged(reader);
  }
  std::string text;
  PENSTOCK_RETURN_IF_ERROR(ReadEntry(reader, [&](std::string_view piece) {
    text += piece;
    return text.size() <= penstock::internal::kMaxFileBytes
               ? absl::OkStatus()
               : absl::DataLossError("the answer unpacks to over 256 MiB");
  }));
  return text;
}

absl::Status UnpackFolder(const std::string& tar_path,
                          const std::string& folder) {
  if (mkdir(folder.c_str(), 0777) != 0) {
    return absl::ErrnoToStatus(errno, "cannot make " + folder);
  }
  const ArchiveReader reader = NewArchiveReader();
  archive_read_support_format_tar(reader.get());
  if (archive_read_open_filename(reader.get(), tar_path.c_str(), kBlockBytes) !=
      ARCHIVE_OK) {
    return Damaged(reader);
  }
  while (true) {
    archive_entry* entry = nullptr;
    // A name that is not ASCII gives a warning, and keeps its bytes.
    const int result = archive_read_next_header(reader.get(), &entry);
    if (result == ARCHIVE_EOF) return absl::OkStatus();
    if (result < ARCHIVE_WARN || archive_entry_pathname(entry) == nullptr) {
      return Damaged(reader);
    }
    if (archive_entry_filetype(entry) == AE_IFDIR) continue;
    const std::string name = archive_entry_pathname(entry);
    const bool is_file = archive_entry_filetype(entry) == AE_IFREG &&
                         archive_entry_hardlink(entry) == nullptr;
    if (!is_file || name.starts_with('/') ||
        absl::StrContains("/" + name + "/", "/../")) {
      return absl::DataLossError(absl::StrCat(
          "the server sent ", Quoted(name),
          ", which is not a plain file inside the artifact's folder"));
    }
    PENSTOCK_RETURN_IF_ERROR(penstock::internal::WriteOutputInPieces(
        absl::StrCat(folder, "/", name),
        [&](const auto& append) { return ReadEntry(reader, append); }));
  }
}

}  // namespace penstock::client::internal
