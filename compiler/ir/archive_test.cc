#include "penstock/compiler/ir/archive.h"

#include <archive.h>
#include <archive_entry.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace penstock::ir {
namespace {

using ::testing::HasSubstr;
using Files = std::vector<std::pair<std::string, std::string>>;

// Writes an archive of the form `format`, and returns its path.
std::string Pack(int format, int filter, const Files& files) {
  std::string path = testing::TempDir() + "packed";
  archive* writer = archive_write_new();
  archive_write_set_format(writer, format);
  archive_write_add_filter(writer, filter);
  EXPECT_EQ(archive_write_open_filename(writer, path.c_str()), ARCHIVE_OK);
  for (const auto& [name, text] : files) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_filetype(entry,
                               name.ends_with('/') ? AE_IFDIR : AE_IFREG);
    archive_entry_set_size(entry, static_cast<la_int64_t>(text.size()));
    archive_write_header(writer, entry);
    archive_write_data(writer, text.data(), text.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  return path;
}

std::string Zip(const Files& files) {
  return Pack(ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, files);
}

std::string TarGz(const Files& files) {
  return Pack(ARCHIVE_FORMAT_TAR_USTAR, ARCHIVE_FILTER_GZIP, files);
}

// Returns the text, or the message of the error.
std::string Unpacked(const std::string& path, size_t max_bytes = 1 << 20) {
  const absl::StatusOr<std::string> text = ReadMaybeArchived(path, max_bytes);
  return text.ok() ? *text : std::string(text.status().message());
}

TEST(ArchiveTest, ReadsEachForm) {
  const Files files = {
      {"a/", ""}, {"a/README", "no"}, {"a/._x.yml", "no"}, {"a/x.yml", "yes"}};
  EXPECT_EQ(Unpacked(Zip(files)), "yes");
  EXPECT_EQ(Unpacked(TarGz(files)), "yes");
  EXPECT_EQ(
      Unpacked(Pack(ARCHIVE_FORMAT_TAR_GNUTAR, ARCHIVE_FILTER_NONE, files)),
      "yes");
  EXPECT_EQ(
      Unpacked(Pack(ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_GZIP, {{"x", "yes"}})),
      "yes");
}

TEST(ArchiveTest, LeavesTextAsItIs) {
  const std::string path = testing::TempDir() + "text.zip";
  const std::string text = std::string(256, '#') + "mustard";
  std::ofstream(path) << text;
  EXPECT_EQ(Unpacked(path), text);
}

TEST(ArchiveTest, ChoosesByNameAndNeverGuesses) {
  EXPECT_EQ(Unpacked(Zip({{"component.yaml", "no"}, {"pipeline.yaml", "yes"}})),
            "yes");
  EXPECT_EQ(Unpacked(Zip({{"a.json", "no"}, {"b/component.yaml", "yes"}})),
            "yes");
  EXPECT_THAT(Unpacked(Zip({{"a.yaml", ""}, {"b.json", ""}})),
              HasSubstr("packed: the archive has both 'a.yaml' and 'b.json'"));
  EXPECT_THAT(Unpacked(Zip({{"a.txt", ""}})),
              HasSubstr("no YAML or JSON file"));
  EXPECT_THAT(Unpacked(Zip({})), HasSubstr("no YAML or JSON file"));
}

TEST(ArchiveTest, LimitsWhatItUnpacks) {
  const std::string half(600'000, ' ');
  const Files large = {{"a.bin", half}, {"a.yaml", half}};
  EXPECT_THAT(Unpacked(Zip(large)), HasSubstr("more than 1048576 bytes"));
  EXPECT_THAT(Unpacked(TarGz(large)), HasSubstr("more than 1048576 bytes"));
  EXPECT_THAT(Unpacked(TarGz(Files(kMaxArchiveEntries + 1, {"a", ""}))),
              HasSubstr("more than 10000 entries"));
}

TEST(ArchiveTest, RefusesAnArchiveThatIsCutShort) {
  std::string text;
  for (int i = 0; i < 50'000; ++i) text += std::to_string(i * 7919);
  for (const auto pack : {Zip, TarGz}) {
    const std::string path = pack({{"a.yaml", text}});
    std::filesystem::resize_file(path, std::filesystem::file_size(path) / 2);
    EXPECT_THAT(Unpacked(path), HasSubstr("cannot unpack the archive"));
  }
}

}  // namespace
}  // namespace penstock::ir
