// tests/conformance/test_shipping.py pushes to a real registry. Every request
// here goes to a scripted one on the loopback.

#include "penstock/runtime/client/registry/registry.h"

#include <cstdlib>
#include <filesystem>
#include <string>

#include "absl/strings/escaping.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/runtime/client/scripted_server.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/sha256.h"

namespace penstock::client {
namespace {

using internal::ScriptedServer;
using ::testing::_;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::Optional;
using ::testing::StartsWith;

const std::string kDigest = "sha256:" + std::string(64, 'a');

class RegistryTest : public testing::Test {
 protected:
  void SetUp() override {
    for (const char* name : {"HOME", "XDG_RUNTIME_DIR", "PATH"}) {
      setenv(name, home_.c_str(), 1);
    }
  }

  void Write(const std::string& name, const std::string& text) {
    ASSERT_TRUE(penstock::internal::ReplaceFile(home_ + name, text).ok());
    std::filesystem::permissions(home_ + name,
                                 std::filesystem::perms::owner_all);
  }

  static std::string Host(const ScriptedServer& server) {
    return server.url().substr(sizeof "http:/");
  }

  static std::string Auth(const std::string& key, const std::string& login) {
    return '"' + key + R"(": {"auth": ")" + absl::Base64Escape(login) + "\"}";
  }

  Repository SignedInTo(const ScriptedServer& server) {
    Write(".docker/config.json",
          R"({"auths": {)" + Auth(Host(server), "me:hidden") + "}}");
    return Repository::Connect(*ImageReference::Parse(Host(server) + "/a/b"),
                               {})
        .value();
  }

  static absl::StatusOr<RegistryLogin> LoginOf(const std::string& image) {
    return FindRegistryLogin(*ImageReference::Parse(image));
  }

  const std::string home_ =
      testing::TempDir() +
      testing::UnitTest::GetInstance()->current_test_info()->name() + "/";
};

TEST_F(RegistryTest, ReadsNamesAsDockerDoes) {
  EXPECT_THAT(ImageReference::Parse("python:3.11"),
              Optional(FieldsAre("docker.io", "library/python", "3.11", "")));
  EXPECT_THAT(ImageReference::Parse("team/x"),
              Optional(FieldsAre("docker.io", "team/x", "latest", "")));
  EXPECT_THAT(ImageReference::Parse("host:5000/a/b:v@" + kDigest),
              Optional(FieldsAre("host:5000", "a/b", "v", kDigest)));
  for (const char* bad :
       {"", "a/../b", "a b", "{{$.inputs.parameters['x']}}"}) {
    EXPECT_FALSE(ImageReference::Parse(bad).has_value()) << bad;
  }
}

TEST_F(RegistryTest, FindsTheClosestLoginAndNoneOfAnotherHost) {
  Write("containers/auth.json", R"({"auths": {)" + Auth("r.example", "a:1") +
                                    "," + Auth("r.example/team", "b:2:3") +
                                    "}}");
  Write(".docker/config.json",
        R"({"credHelpers": {"h.example": "mine"}, "auths": {)" +
            Auth("https://index.docker.io/v1/", "c:4") + "}}");
  Write("docker-credential-mine",
        "#!/bin/sh\nread -r host\n"
        R"(echo "{\"Username\": \"<token>\", \"Secret\": \"$1 $host\"}")");
  EXPECT_THAT(LoginOf("r.example/team/x").value(), FieldsAre("b", "2:3"));
  EXPECT_THAT(LoginOf("r.example/teams/x").value(), FieldsAre("a", "1"));
  EXPECT_THAT(LoginOf("python").value(), FieldsAre("c", "4"));
  EXPECT_THAT(LoginOf("h.example/x").value(), FieldsAre("", "get h.example"));
  EXPECT_FALSE(LoginOf("r.example.org/x")->exists());
  EXPECT_FALSE(LoginOf("r.example:5000/x")->exists());

  Write(".docker/config.json", R"({"auths": hidden)");
  EXPECT_THAT(LoginOf("python").status().message(),
              AllOf(HasSubstr("config.json: "), Not(HasSubstr("hidden"))));
}

TEST_F(RegistryTest, SharesALoginOnlyInTheRegistrysDomain) {
  const auto shares = [](const char* registry, const char* service) {
    return MayShareLogin(*transport::ParseUrl(registry),
                         *transport::ParseUrl(service));
  };
  EXPECT_TRUE(shares("https://registry.a.example", "https://auth.a.example"));
  EXPECT_TRUE(shares("https://registry.a.example", "https://a.example"));
  EXPECT_TRUE(shares("http://registry:5000", "http://registry:5001"));
  EXPECT_FALSE(shares("https://a.example", "https://b.example"));
  EXPECT_FALSE(shares("https://r.a.example", "https://nota.example"));
  EXPECT_FALSE(shares("https://a.example", "http://a.example"));
  EXPECT_FALSE(shares("https://192.0.2.1", "https://1.0.2.1"));
}

TEST_F(RegistryTest, TradesTheLoginForATokenThatOtherOriginsDoNotSee) {
  const ScriptedServer storage({{201, ""}});
  const ScriptedServer tokens({{200, R"({"token": "t0ken"})"}});
  const ScriptedServer registry(
      {{401},
       {401, "",
        "WWW-Authenticate: Bearer realm=\"" + tokens.url() +
            "/token\",service=\"s\""},
       {404, ""},
       {202, "", "Location: " + storage.url() + "/upload?state=1"},
       {403, R"({"errors": [{"message": "t0ken of hidden is denied"}]})"}});
  Repository repository = SignedInTo(registry);
  EXPECT_TRUE(repository.PushBlob(kDigest, "bytes").value());
  EXPECT_THAT(repository.PushManifest("v", "type", "{}").message(),
              HasSubstr("403: <secret> of <secret> is denied"));
  EXPECT_THAT(
      tokens.requests(),
      ElementsAre(AllOf(HasSubstr("scope=repository%3Aa%2Fb%3Apull%2Cpush "),
                        HasSubstr(absl::Base64Escape("me:hidden")))));
  EXPECT_THAT(registry.requests().back(), HasSubstr("Bearer t0ken"));
  EXPECT_THAT(
      storage.requests(),
      ElementsAre(AllOf(StartsWith("PUT /upload?state=1&digest=sha256"),
                        EndsWith("\nbytes"), Not(HasSubstr("Authorization")))));
}

TEST_F(RegistryTest, FollowsNoReferralToPlainHttpOnAnotherHost) {
  const ScriptedServer tokens({});
  const std::string elsewhere =
      "http://localhost" + tokens.url().substr(tokens.url().rfind(':'));
  const ScriptedServer registry(
      {{401}, {401, "", "WWW-Authenticate: Bearer realm=" + elsewhere}});
  EXPECT_THAT(SignedInTo(registry).Resolve("v").status().message(),
              HasSubstr("not an https URL"));
  EXPECT_THAT(tokens.requests(), ElementsAre());
}

TEST_F(RegistryTest, ResolvesATagWithOrWithoutTheDigestsHeader) {
  const std::string manifest = R"({"schemaVersion": 2})";
  const ScriptedServer registry({{200},
                                 {200, "", "Docker-Content-Digest: " + kDigest},
                                 {200, ""},
                                 {200, manifest}});
  Repository repository = SignedInTo(registry);
  EXPECT_EQ(repository.Resolve("v").value(), kDigest);
  EXPECT_EQ(repository.Resolve("v").value(),
            "sha256:" + penstock::internal::Sha256(manifest));
  EXPECT_THAT(registry.requests(),
              ElementsAre(_,
                          AllOf(StartsWith("HEAD /v2/a/b/manifests/v "),
                                Not(HasSubstr("Authorization"))),
                          _, StartsWith("GET")));
}

}  // namespace
}  // namespace penstock::client
