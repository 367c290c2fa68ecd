#include "penstock/runtime/tensorboard/internal/projector.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <ostream>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/tensorboard/content.h"
#include "penstock/runtime/tensorboard/internal/media.h"
#include "penstock/runtime/tensorboard/internal/wire.h"
#include "penstock/runtime/tensorboard/records/record.h"
#include "penstock/sdk/base/utf8.h"

namespace penstock::tensorboard::internal {
namespace {

using ::penstock::internal::IsUtf8;

absl::Status CheckPoints(const Points& points) {
  const size_t size = points.coordinates.size();
  if (points.dimensions < 1 || size == 0 || size % points.dimensions != 0) {
    return absl::InvalidArgumentError(
        absl::StrCat(size, " coordinates are no points of ", points.dimensions,
                     " dimensions"));
  }
  const size_t count = size / points.dimensions;
  for (size_t i = 0; i < size; ++i) {
    if (std::isfinite(points.coordinates[i])) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("point ", i / points.dimensions, " is not finite"));
  }
  for (const LabelColumn& column : points.columns) {
    if (!IsUtf8(column.name) || !std::ranges::all_of(column.labels, IsUtf8)) {
      return absl::InvalidArgumentError("a label is not UTF-8");
    }
    if (column.labels.size() != count) {
      return absl::InvalidArgumentError(
          absl::StrCat("column '", column.name, "' has ", column.labels.size(),
                       " labels for ", count, " points"));
    }
  }
  if (!points.thumbnails.empty() && points.thumbnails.size() != count) {
    return absl::InvalidArgumentError(
        absl::StrCat("there are ", points.thumbnails.size(), " thumbnails for ",
                     count, " points"));
  }
  return absl::OkStatus();
}

absl::Status CannotSave(const std::string& path) {
  return absl::ErrnoToStatus(errno != 0 ? errno : EIO,
                             absl::StrCat("cannot write ", path));
}

// Writes a file beside its place and renames it in. The caller holds the
// folder's lock, so no other writer uses the temporary name.
template <typename Fill>
absl::Status Replace(const std::string& path, Fill fill) {
  const std::string temporary = path + ".partial";
  std::ofstream out(temporary, std::ios::binary);
  fill(out);
  out.close();
  if (out && std::rename(temporary.c_str(), path.c_str()) == 0)
    return absl::OkStatus();
  absl::Status status = CannotSave(path);
  unlink(temporary.c_str());
  return status;
}

void PrintCoordinates(const Points& points, std::ostream& out) {
  size_t printed = 0;
  for (const float coordinate : points.coordinates) {
    char text[32];
    char* end = std::to_chars(text, std::end(text) - 1, coordinate).ptr;
    *end++ = ++printed % points.dimensions == 0 ? '\n' : '\t';
    out.write(text, end - text);
  }
}

std::string Cell(std::string label) {
  if (absl::StripAsciiWhitespace(label).empty()) return "(blank)";
  std::ranges::replace_if(
      label, [](char c) { return c == '\t' || c == '\n' || c == '\r'; }, ' ');
  return label;
}

void PrintLabels(const Points& points, std::ostream& out) {
  const auto print_row = [&](auto text_of) {
    for (const LabelColumn& column : points.columns) {
      out << Cell(text_of(column))
          << (&column == &points.columns.back() ? '\n' : '\t');
    }
  };
  // The projector takes the first line for a header exactly if it has a tab.
  if (points.columns.size() > 1) {
    print_row([](const LabelColumn& column) { return column.name; });
  }
  for (size_t i = 0; i < points.columns.front().labels.size(); ++i) {
    print_row([i](const LabelColumn& column) { return column.labels[i]; });
  }
}

// Adds an embedding to the projector's configuration. Each entry that Penstock
// writes is one line, and all other lines are kept as they are.
absl::Status Register(const std::string& path, std::string_view name,
                      std::string_view fields) {
  const std::string start =
      absl::StrCat("embeddings { tensor_name: \"", absl::CEscape(name), "\" ");
  std::ifstream old(path);
  if (!old && errno != ENOENT) return CannotSave(path);
  return Replace(path, [&](std::ostream& out) {
    for (std::string line; std::getline(old, line);) {
      if (!line.starts_with(start)) out << line << '\n';
    }
    if (old.bad()) out.setstate(std::ios::badbit);
    out << start << fields << " }\n";
  });
}

absl::Status WriteFiles(const std::string& directory, std::string_view tag,
                        int64_t step, const Points& points) {
  // A tag is no safe file name: it may hold a slash, or "tfevents".
  const std::string stem = absl::StrCat(
      "embedding-", absl::Hex(MaskedCrc(tag), absl::kZeroPad8), "-", step);
  const std::string path = absl::StrCat(directory, "/", stem);
  std::string fields = absl::StrCat("tensor_path: \"", stem, ".tsv\"");
  absl::Status status;
  if (!points.thumbnails.empty()) {
    const absl::StatusOr<std::string> sheet =
        EncodeSpriteSheet(points.thumbnails);
    if (!sheet.ok()) return sheet.status();
    status = Replace(path + ".png", [&](std::ostream& out) { out << *sheet; });
    absl::StrAppend(&fields, " sprite { image_path: \"", stem,
                    ".png\" single_image_dim: [", points.thumbnails[0].width,
                    ", ", points.thumbnails[0].height, "] }");
  }
  if (status.ok()) {
    status = Replace(path + ".tsv",
                     [&](std::ostream& out) { PrintCoordinates(points, out); });
  }
  if (status.ok() && !points.columns.empty()) {
    status = Replace(path + "-labels.tsv",
                     [&](std::ostream& out) { PrintLabels(points, out); });
    absl::StrAppend(&fields, " metadata_path: \"", stem, "-labels.tsv\"");
  }
  if (!status.ok()) return status;
  return Register(directory + "/projector_config.pbtxt",
                  absl::StrCat(tag, ":", step), fields);
}

}  // namespace

absl::Status WriteEmbedding(const std::string& directory, std::string_view tag,
                            int64_t step, const Points& points) {
  if (absl::Status status = CheckPoints(points); !status.ok()) return status;
  // The lock is on a file and not on the folder, since NFS locks only what is
  // open for writing.
  const std::string path = directory + "/.projector.lock";
  const int lock = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (lock < 0) return CannotSave(path);
  int result = 0;
  do {
    result = flock(lock, LOCK_EX);
  } while (result != 0 && errno == EINTR);
  absl::Status status =
      result == 0 ? WriteFiles(directory, tag, step, points) : CannotSave(path);
  // Closing the file would leave it locked if the program has forked meanwhile.
  flock(lock, LOCK_UN);
  close(lock);
  return status;
}

}  // namespace penstock::tensorboard::internal
