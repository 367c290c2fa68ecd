#include "penstock/tools/image/tar.h"

#include <archive.h>
#include <archive_entry.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "penstock/sdk/base/sha256.h"
#include "penstock/sdk/base/status.h"

namespace penstock::image {
namespace {

namespace fs = std::filesystem;
using Kind = Entry::Kind;

// Adds the entry and its parents to `flat`, in which only files are copies.
absl::Status Flatten(const fs::path& path, const Entry& entry, Tree& flat) {
  for (fs::path folder = path.parent_path(); folder.has_filename();
       folder = folder.parent_path()) {
    flat.try_emplace(folder, Entry{Kind::kFolder});
  }
  std::error_code error;
  if (entry.kind != Kind::kCopy || !fs::is_directory(entry.value, error)) {
    flat[path] = entry;
    return absl::OkStatus();
  }
  flat.try_emplace(path, Entry{Kind::kFolder});
  for (fs::directory_iterator child(entry.value, error), end;
       !error && child != end; child.increment(error)) {
    PENSTOCK_RETURN_IF_ERROR(Flatten(path / child->path().filename(),
                                     {Kind::kCopy, child->path()}, flat));
  }
  return absl::ErrnoToStatus(error.value(), entry.value);
}

class Writer {
 public:
  absl::Status Open(Compression compression, const std::string& path) {
    path_ = path;
    if (!path.empty()) file_.open(path, std::ios::binary);
    if (!file_) return absl::ErrnoToStatus(errno, path);
    // Unlike pax, GNU tar's format takes names as bytes, whatever the locale.
    PENSTOCK_RETURN_IF_ERROR(Check(archive_write_set_format_gnutar(tar())));
    if (compression == Compression::kGzip) {
      PENSTOCK_RETURN_IF_ERROR(Check(archive_write_add_filter_gzip(tar())));
      PENSTOCK_RETURN_IF_ERROR(
          Check(archive_write_set_options(tar(), "gzip:!timestamp")));
    }
    // Without padding, the uncompressed archive is exactly what the compressed
    // one unpacks to, so their digests can be compared.
    PENSTOCK_RETURN_IF_ERROR(
        Check(archive_write_set_bytes_per_block(tar(), 0)));
    return Check(archive_write_open(tar(), this, nullptr, Receive, nullptr));
  }

  absl::Status Add(const std::string& path, const Entry& entry) {
    if (entry.kind == Kind::kCopy) return AddCopy(path, entry.value);
    if (entry.kind == Kind::kLink) {
      return Begin(path, {S_IFLNK | 0777}, 0, entry.value.c_str());
    }
    if (entry.kind == Kind::kText || entry.kind == Kind::kBytes) {
      const std::string_view bytes =
          entry.kind == Kind::kText ? entry.value : entry.bytes;
      PENSTOCK_RETURN_IF_ERROR(
          Begin(path, {S_IFREG | 0644}, std::ssize(bytes)));
      return Append(bytes);
    }
    const mode_t mode = entry.kind == Kind::kFolder ? 0755 : 01777;
    return Begin(path, entry.ownership.value_or(Ownership{S_IFDIR | mode}));
  }

  absl::StatusOr<Blob> Close() {
    PENSTOCK_RETURN_IF_ERROR(Check(archive_write_close(tar())));
    if (file_.is_open()) file_.close();
    if (!file_) return absl::ErrnoToStatus(errno, path_);
    return Blob{"sha256:" + digester_.Finish(), size_};
  }

 private:
  static la_ssize_t Receive(archive* tar, void* self, const void* data,
                            size_t size) {
    Writer& writer = *static_cast<Writer*>(self);
    const auto* bytes = static_cast<const char*>(data);
    const auto count = static_cast<la_ssize_t>(size);
    writer.digester_.Add({bytes, size});
    writer.size_ += count;
    if (!writer.file_.is_open() || writer.file_.write(bytes, count)) {
      return count;
    }
    archive_set_error(tar, errno, "%s",
                      std::generic_category().message(errno).c_str());
    return -1;
  }

  archive* tar() { return tar_.get(); }

  absl::Status Check(la_ssize_t result) {
    if (result >= 0) return absl::OkStatus();
    return absl::UnknownError(absl::StrCat(
        path_, ": ", absl::NullSafeStringView(archive_error_string(tar()))));
  }

  absl::Status Begin(const std::string& path, const Ownership& ownership,
                     int64_t size = 0, const char* link = nullptr) {
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> header(
        archive_entry_new(), archive_entry_free);
    archive_entry_set_pathname(header.get(), path.c_str());
    archive_entry_set_mode(header.get(), ownership.mode);
    archive_entry_set_uid(header.get(), ownership.user);
    archive_entry_set_gid(header.get(), ownership.group);
    archive_entry_set_size(header.get(), size);
    if (link != nullptr) archive_entry_set_symlink(header.get(), link);
    return Check(archive_write_header(tar(), header.get()));
  }

  absl::Status Append(std::string_view bytes) {
    // One call takes at most 2 GiB.
    while (!bytes.empty()) {
      const std::string_view piece = bytes.substr(0, block_.size());
      PENSTOCK_RETURN_IF_ERROR(
          Check(archive_write_data(tar(), piece.data(), piece.size())));
      bytes.remove_prefix(piece.size());
    }
    return absl::OkStatus();
  }

  absl::Status AddCopy(const std::string& path, const std::string& source) {
    std::ifstream file(source, std::ios::binary);
    struct stat info;
    if (!file || stat(source.c_str(), &info) != 0) {
      return absl::ErrnoToStatus(errno, source);
    }
    // Only the executable bit is kept, since the others depend on the umask of
    // whoever made the file.
    const mode_t mode = (info.st_mode & S_IXUSR) != 0 ? 0755 : 0644;
    PENSTOCK_RETURN_IF_ERROR(Begin(path, {S_IFREG | mode}, info.st_size));
    int64_t copied = 0;
    while (file.read(block_.data(), std::ssize(block_)).gcount() > 0) {
      copied += file.gcount();
      PENSTOCK_RETURN_IF_ERROR(
          Append({block_.data(), static_cast<size_t>(file.gcount())}));
    }
    if (copied == info.st_size) return absl::OkStatus();
    return absl::DataLossError(
        absl::StrCat(source, ": read ", copied, " bytes of ", info.st_size));
  }

  std::string path_;
  std::ofstream file_;
  internal::Sha256Digester digester_;
  int64_t size_ = 0;
  std::vector<char> block_ = std::vector<char>(size_t{1} << 18);
  // This member comes last, and so is destroyed first, since freeing the
  // archive may still write.
  std::unique_ptr<archive, decltype(&archive_write_free)> tar_{
      archive_write_new(), archive_write_free};
};

}  // namespace

Blob BlobOf(std::string_view bytes) {
  return {"sha256:" + internal::Sha256(bytes), std::ssize(bytes)};
}

absl::StatusOr<Blob> WriteTar(const Tree& tree, Compression compression,
                              const std::string& path) {
  Tree flat;
  for (const auto& [name, entry] : tree) {
    PENSTOCK_RETURN_IF_ERROR(Flatten(name, entry, flat));
  }
  Writer writer;
  PENSTOCK_RETURN_IF_ERROR(writer.Open(compression, path));
  for (const auto& [name, entry] : flat) {
    PENSTOCK_RETURN_IF_ERROR(writer.Add(name, entry));
  }
  return writer.Close();
}

}  // namespace penstock::image
