// tests/conformance/test_image.py has Podman and skopeo read whole images.

#include <chrono>
#include <filesystem>
#include <fstream>
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/graph/json_text.h"
#include "penstock/tools/image/libraries.h"
#include "penstock/tools/image/oci.h"
#include "penstock/tools/image/tar.h"

namespace penstock::image {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

std::string Scratch(const std::string& name) {
  return testing::TempDir() + name;
}

std::string DigestOfCopy(const std::string& source) {
  return WriteTar({{"copy", {.value = source}}}, Compression::kGzip, "")
      ->digest;
}

TEST(TarTest, DigestsAsTheStandardDoes) {
  EXPECT_EQ(BlobOf("abc").digest,
            "sha256:"
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(TarTest, IgnoresTimesAndUmasksButNotTheExecutableBit) {
  fs::create_directory(Scratch("folder"));
  const std::string file = Scratch("folder/naïve");
  std::ofstream(file) << "text";
  const std::string before = DigestOfCopy(Scratch("folder"));
  fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
  fs::permissions(file, fs::perms::owner_read);
  EXPECT_EQ(DigestOfCopy(Scratch("folder")), before);
  fs::permissions(file, fs::perms::owner_all);
  EXPECT_NE(DigestOfCopy(Scratch("folder")), before);
}

TEST(TarTest, NamesAFileThatItCannotReadOrWrite) {
  EXPECT_THAT(WriteLayer({{"a", {.value = "missing"}}}, Scratch("layer"))
                  .status()
                  .message(),
              HasSubstr("missing: No such file"));
  EXPECT_THAT(WriteLayer({}, "/dev/full").status().message(),
              HasSubstr("/dev/full: No space"));
}

TEST(OciTest, TakesOnlyARepositoryWithAHostAndNoTag) {
  for (const std::string good :
       {"registry.example/a/b_c--d.e", "localhost/a", "registry:5000/a"}) {
    EXPECT_THAT(WriteImage(good, {}, Scratch("image")).value_or(""),
                testing::StartsWith(good + "@sha256:"));
  }
  for (const std::string bad :
       {"", "sweep", "team/sweep", "registry.example", "registry.example/a/",
        "registry.example/Sweep", "registry.example/a:1",
        "registry.example/a@sha256:0", "https://registry.example/a"}) {
    EXPECT_THAT(WriteImage(bad, {}, Scratch("image")).status().message(),
                HasSubstr("'" + bad + "' is not like"));
  }
}

class LibrariesTest : public testing::Test {
 protected:
  const std::string program_ = fs::read_symlink("/proc/self/exe");
  const Environment environment_ = {
      internal::ParseJson(
          *internal::ReadFile("../penstock_environment/environment.json"))
          ->dict()
          .at("prefix")
          .string()};
};

TEST_F(LibrariesTest, ListsIndirectLibrariesButNotGlibcOrShippedOnes) {
  const auto names = LibrariesOf(program_, environment_,
                                 {environment_.libraries() + "/libz.so.1"});
  ASSERT_TRUE(names.ok()) << names.status();
  EXPECT_TRUE(names->contains("libbz2.so.1.0"));
  EXPECT_FALSE(names->contains("libc.so.6"));
  EXPECT_FALSE(names->contains("libz.so.1"));
}

TEST_F(LibrariesTest, ListsWhatAComponentLoadsAtTheFirstCall) {
  const auto names =
      LibrariesOf("tests/integration/startup/probe_program", environment_, {});
  ASSERT_TRUE(names.ok()) << names.status();
  EXPECT_THAT(*names, testing::Contains(HasSubstr("libabsl_status.so")));
  EXPECT_TRUE(names->contains("libstdc++.so.6"));
}

TEST_F(LibrariesTest, RefusesALibraryFromElsewhere) {
  const Environment other = {Scratch("other")};
  fs::create_directories(fs::path(other.sysroot()).parent_path());
  fs::create_symlink(environment_.sysroot(), other.sysroot());
  EXPECT_THAT(LibrariesOf(program_, other, {}).status().message(),
              HasSubstr(" loads " + environment_.libraries()));
}

TEST_F(LibrariesTest, ShowsTheLoadersComplaint) {
  std::ofstream(Scratch("script")) << "#!/bin/sh\n";
  EXPECT_THAT(
      LibrariesOf(Scratch("script"), environment_, {}).status().message(),
      HasSubstr("file too short"));
}

}  // namespace
}  // namespace penstock::image
