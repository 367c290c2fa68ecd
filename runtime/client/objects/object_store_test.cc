// tests/conformance/test_shipping.py uses a real S3 server. Every request here
// goes to a scripted one on the loopback.

#include "penstock/runtime/client/objects/object_store.h"

#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/runtime/client/objects/download.h"
#include "penstock/runtime/client/scripted_server.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/sha256.h"

namespace penstock::client {
namespace {

using internal::ScriptedServer;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

class ObjectStoreTest : public testing::Test {
 protected:
  void SetUp() override {
    for (const char* name :
         {"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_PROFILE",
          "STORAGE_EMULATOR_HOST", "GOOGLE_APPLICATION_CREDENTIALS"}) {
      unsetenv(name);
    }
    setenv("HOME", home_.c_str(), 1);
  }

  std::string Write(const std::string& name, const std::string& text) {
    EXPECT_TRUE(penstock::internal::ReplaceFile(home_ + name, text).ok());
    return home_ + name;
  }

  static StoreOptions On(const ScriptedServer& server) {
    return {.endpoint = server.url(),
            .transport = {.retries = 1, .retry_delay = absl::ZeroDuration()},
            .part_bytes = 4};
  }

  const std::string home_ =
      testing::TempDir() +
      testing::UnitTest::GetInstance()->current_test_info()->name() + "/";
};

ScriptedServer::Reply Page(const std::vector<std::string>& keys,
                           const std::string& next = "") {
  std::string xml = "<EncodingType>url</EncodingType>";
  for (const std::string& key : keys) {
    xml += "<Contents><Key>" + key +
           "</Key><Size>3</Size><ETag>&#34;e&#34;</ETag></Contents>";
  }
  return {.body = xml + (next.empty() ? "<IsTruncated>false</IsTruncated>"
                                      : "<NextContinuationToken>" + next +
                                            "</NextContinuationToken>")};
}

TEST_F(ObjectStoreTest, SignsWithAProfileInTheRegionThatTheBucketNames) {
  const ScriptedServer server({{301, "", "x-amz-bucket-region: eu-west-1"},
                               {200, "", "ETag: \"abc\""}});
  Write(".aws/config",
        "[profile team]\nregion = us-west-2\nendpoint_url = " + server.url());
  Write(".aws/credentials",
        "[default]\naws_access_key_id = OTHER\n"
        "[team]\naws_access_key_id = ID\naws_secret_access_key = hidden\n");
  setenv("AWS_PROFILE", "team", 1);
  const auto object = ObjectStore().Stat("minio://b/a b+c");
  ASSERT_TRUE(object.ok()) << object.status();
  EXPECT_THAT(object->version, HasSubstr("abc"));
  EXPECT_THAT(server.requests(),
              ElementsAre(AllOf(StartsWith("HEAD /b/a%20b%2Bc "),
                                HasSubstr("Credential=ID/"),
                                HasSubstr("/us-west-2/s3/")),
                          HasSubstr("/eu-west-1/s3/")));
}

TEST_F(ObjectStoreTest, HasNoDefaultForMinioAndKnowsWhatIsSetUp) {
  ObjectStore store;
  EXPECT_THAT(store.Stat("minio://b/k").status().message(),
              StartsWith("minio://b/k: no endpoint is named"));
  EXPECT_FALSE(store.CheckSetUp("s3://b/k").ok());
  EXPECT_FALSE(store.CheckSetUp("gs://b/k").ok());
  setenv("AWS_ACCESS_KEY_ID", "id", 1);
  setenv("AWS_SECRET_ACCESS_KEY", "hidden", 1);
  EXPECT_TRUE(store.CheckSetUp("s3://b/k").ok());
  EXPECT_FALSE(store.CheckSetUp("minio://b/k").ok());
  EXPECT_FALSE(store.CheckSetUp("s3://b@elsewhere/k").ok());
}

TEST_F(ObjectStoreTest, ListsEveryPageAndNoFolderMarker) {
  const ScriptedServer server({Page({"d/", "d/x+y%2B"}, "t="),
                               {503},
                               Page({"d/a/b"}),
                               {200, "<html>"}});
  ObjectStore store(On(server));
  EXPECT_THAT(
      store.List("s3://b/d").value(),
      ElementsAre(Field(&Object::name, "a/b"), Field(&Object::name, "x y+")));
  EXPECT_THAT(server.requests().back(), HasSubstr("continuation-token=t%3D&"));
  EXPECT_THAT(store.List("s3://b/d").status().message(),
              HasSubstr("not a listing"));
}

TEST_F(ObjectStoreTest, SendsALongFileInParts) {
  const ScriptedServer server({{200, "<UploadId>u</UploadId>"},
                               {200, "", "ETag: one"},
                               {200, "", "ETag: two"},
                               {200, "<Error><Message>full</Message></Error>"},
                               {204, ""}});
  EXPECT_THAT(
      ObjectStore(On(server)).Put("s3://b/k", Write("f", "abcdef")).message(),
      EndsWith("full"));
  EXPECT_THAT(
      server.requests(),
      ElementsAre(StartsWith("POST /b/k?uploads "), EndsWith("\nabcd"),
                  EndsWith("\nef"), HasSubstr("2</PartNumber><ETag>two</ETag>"),
                  StartsWith("DELETE /b/k?uploadId=u ")));
}

TEST_F(ObjectStoreTest, StoresNoFileWithAnotherDigest) {
  const ScriptedServer server({{200}});
  ObjectStore store(On(server));
  const std::string digest = penstock::internal::Sha256("old");
  EXPECT_THAT(store.Put("s3://b/k", Write("f", "new"), digest).message(),
              EndsWith("changed while it was copied"));
  EXPECT_TRUE(store.Put("s3://b/k", Write("f", "old"), digest).ok());
  EXPECT_THAT(server.requests(), ElementsAre(EndsWith("\nold")));
}

TEST_F(ObjectStoreTest, DownloadsAFolderButNothingOutsideIt) {
  const ScriptedServer server({{404, ""},
                               Page({"d/a/b"}),
                               {200, "abc"},
                               {404, ""},
                               Page({"d/../escaped"})});
  ObjectStore store(On(server));
  ASSERT_TRUE(Download(store, "s3://b/d", home_ + "out").ok());
  EXPECT_EQ(penstock::internal::ReadFile(home_ + "out/a/b").value(), "abc");
  EXPECT_THAT(Download(store, "s3://b/d", home_ + "out").message(),
              HasSubstr("'../escaped' has no place inside"));
  EXPECT_FALSE(std::filesystem::exists(home_ + "escaped"));
}

TEST_F(ObjectStoreTest, TradesGooglesLoginForATokenThatNoMessageShows) {
  const ScriptedServer server(
      {{200, R"({"access_token": "t0ken"})"},
       {403, "<Error><Message>t0ken may not</Message></Error>"}});
  setenv("STORAGE_EMULATOR_HOST", server.url().c_str(), 1);
  Write(".config/gcloud/application_default_credentials.json",
        R"({"type": "authorized_user", "refresh_token": "r", "token_uri": ")" +
            server.url() + "/token\"}");
  const absl::Status status = ObjectStore().Get(
      "gs://b/k", [](std::string_view) { return absl::OkStatus(); });
  EXPECT_TRUE(absl::IsPermissionDenied(status));
  EXPECT_THAT(status.message(),
              AllOf(HasSubstr("may not"), Not(HasSubstr("t0ken"))));
  EXPECT_THAT(server.requests(),
              ElementsAre(EndsWith("&refresh_token=r"),
                          HasSubstr("Authorization: Bearer t0ken")));
}

}  // namespace
}  // namespace penstock::client
