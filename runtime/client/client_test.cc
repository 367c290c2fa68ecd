// What needs no model of the server. tests/conformance/test_client.py has the
// rest, beside the Python client.

#include "penstock/runtime/client/client.h"

#include <cstdlib>
#include <fstream>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/runtime/client/scripted_server.h"

namespace penstock::client {
namespace {

using internal::ScriptedServer;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;
using ::testing::StartsWith;
using Code = absl::StatusCode;
using Reply = ScriptedServer::Reply;

const Reply kDrop = {0};
const Reply kRun = {200, R"({"run_id": "r1"})"};
const RunRequest kRequest = {.name = "train", .pipeline_id = "p1"};

MATCHER_P2(Fails, code, text, "") {
  return arg.code() == code &&
         std::string(arg.message()).find(text) != std::string::npos;
}

std::string FileWith(const std::string& content) {
  const std::string path = testing::TempDir() + "/file";
  std::ofstream(path) << content;
  return path;
}

class ClientTest : public testing::Test {
 protected:
  absl::StatusOr<Client> Create(std::vector<Reply> replies, Options options,
                                const std::string& path = "") {
    server_.emplace(std::move(replies));
    options.host = server_->url() + path;
    options.retry_delay = absl::ZeroDuration();
    return Client::Create(options);
  }
  Client Given(std::vector<Reply> replies, Options options = {},
               const std::string& path = "") {
    return Create(std::move(replies), std::move(options), path).value();
  }
  std::vector<std::string> Sent() const { return server_->requests(); }

  std::optional<ScriptedServer> server_;
};

TEST_F(ClientTest, RefusesAHostThatIsNoPlainUrlAndDoesNotQuoteIt) {
  for (const auto& [host, cause] : {
           std::pair{"", "no host"},
           {"kfp.example:8888", "must start with"},
           {"file:///secret", "must start with"},
           {"https://me:secret@kfp.example", "no user or password"},
           {"https://kfp.example/?token=secret", "'?' or '#'"},
           {"https://kfp.example/pipeline/#/runs", "'?' or '#'"},
           {"https://kfp.example:secret", "not a URL"},
       }) {
    const absl::Status status = Client::Create({.host = host}).status();
    EXPECT_THAT(status, Fails(Code::kInvalidArgument, cause)) << host;
    EXPECT_THAT(status.ToString(), Not(HasSubstr("secret")));
  }
}

TEST_F(ClientTest, TakesAHostAsPeopleTypeIt) {
  for (const char* path : {"/kf", "/kf/", "/kf\r\n", "/kf/apis/v2beta1/"}) {
    EXPECT_TRUE(Given({kRun}, {}, path).GetRun("r1").ok());
    EXPECT_THAT(Sent(),
                ElementsAre(StartsWith("GET /kf/apis/v2beta1/runs/r1 ")));
  }
}

TEST_F(ClientTest, RefusesBadOptionsAndDoesNotQuoteTheToken) {
  for (const auto& [options, cause] : {
           std::pair<Options, const char*>{{.token = "Bearer secret"}, "word"},
           {{.token = "secret\r\nHeader: 1"}, "one word"},
           {{.token = "secret", .token_file = "file"}, "not both"},
           {{.token_file = "secret"}, "No such file"},
           {{.token_file = testing::TempDir()}, "regular file"},
           {{.token_file = FileWith("\n")}, "file: the token is blank"},
           {{.cookie = "secret"}, "NAME=VALUE"},
           {{.cookie = "a=secret\r\nHeader: 1"}, "one line"},
           {{.cookie = "a=secret", .cookie_file = "file"}, "not both"},
           {{.cookie_file = "a=secret"}, "No such file"},
           {{.ca_file = "missing.pem"}, "missing.pem"},
           {{.ca_file = "a.pem", .verify_tls = false}, "verification is off"},
           {{.timeout = absl::ZeroDuration()}, "time-out"},
           {{.retries = -1}, "negative"},
       }) {
    EXPECT_THAT(Create({}, options).status().ToString(),
                AllOf(HasSubstr(cause), Not(HasSubstr("secret"))));
  }
}

TEST_F(ClientTest, ReadsTheTokenFileForEachRequestHoweverItWasSaved) {
  Client client = Given({kRun, kRun}, {.token_file = FileWith("one")});
  EXPECT_TRUE(client.GetRun("r1").ok());
  FileWith("\xEF\xBB\xBFtwo\r\n");
  EXPECT_TRUE(client.GetRun("r1").ok());
  EXPECT_THAT(Sent(), ElementsAre(HasSubstr("Authorization: Bearer one\r\n"),
                                  HasSubstr("Authorization: Bearer two\r\n")));
}

TEST_F(ClientTest, KeepsAnEchoedTokenOutOfMessages) {
  for (const Reply& reply : std::vector<Reply>{
           {401, R"({"message": "bad secret\/1"})"},
           {400, "bad secret%2F1"},
           {403, "<title>secret/1</title>", "Content-Type: text/html"},
           {302, "", "Location: /login/secret%2F1?secret"},
           {200, "secret/1"},
           {400, std::string(1985, '.') + "secret/1" + std::string(9000, '.')},
       }) {
    EXPECT_THAT(
        Given({reply}, {.token = "secret/1"}).GetRun("r1").status().ToString(),
        AllOf(HasSubstr("<toke"), Not(HasSubstr("secre"))));
  }
}

TEST_F(ClientTest, ShowsTheServersMessageOnOneBoundedLine) {
  const Reply reply = {400,
                       absl::StrCat(R"({"code": 9, "message": "a\n\u001b[2J)",
                                    std::string(1 << 20, 'x'), R"( cause"})")};
  const absl::Status status = Given({reply}).GetRun("r1").status();
  EXPECT_THAT(status, Fails(Code::kFailedPrecondition, "HTTP 400: a [2Jx"));
  EXPECT_THAT(std::string(status.message()), EndsWith("x cause"));
  EXPECT_LT(status.message().size(), 5000);
}

TEST_F(ClientTest, TellsAMissingObjectFromAWrongHost) {
  EXPECT_THAT(
      Given({{404, R"({"code": 5, "message": "gone"})"}}).DeleteRun("r1"),
      Fails(Code::kNotFound, "gone"));
  EXPECT_THAT(Given({{404, "no page"}}).DeleteRun("r1"),
              Fails(Code::kFailedPrecondition, "check that the host"));
}

TEST_F(ClientTest, RepeatsAReadUpToItsLimit) {
  const std::vector<Reply> replies = {kDrop, {503}, {429}, kRun};
  EXPECT_TRUE(Given(replies).GetRun("r1").ok());
  EXPECT_THAT(Given(replies, {.retries = 2}).GetRun("r1").status(),
              Fails(Code::kResourceExhausted, "HTTP 429"));
  EXPECT_THAT(Sent(), SizeIs(3));
}

TEST_F(ClientTest, DoesNotResendAChangeWhenAKeptConnectionCloses) {
  Client client = Given({kRun, kDrop, {}});
  ASSERT_TRUE(client.GetRun("r1").ok());
  EXPECT_THAT(client.RetryRun("r1"), Fails(Code::kUnknown, "may or may not"));
  EXPECT_THAT(Sent(), SizeIs(2));
}

TEST_F(ClientTest, TakesNotFoundAsSuccessAfterALostDeletion) {
  EXPECT_TRUE(Given({kDrop, {404, R"({"code": 5, "message": "gone"})"}})
                  .DeleteRun("r1")
                  .ok());
}

TEST_F(ClientTest, StaysUnsureOfAChangeWhenALaterTryIsRefused) {
  EXPECT_THAT(Given({kDrop, {403}}).ArchiveRun("r1"),
              Fails(Code::kUnknown, "HTTP 403"));
}

TEST_F(ClientTest, DoesNotTakeAnotherRunOfTheNameForALostOne) {
  const Reply others = {200, R"({"runs": [{"run_id": "r0",
      "display_name": "train", "description": "[penstock:0123456789abcdef]"}]})"};
  EXPECT_THAT(Given({kDrop, others, others}, {.retries = 1})
                  .CreateRun(kRequest)
                  .status(),
              Fails(Code::kUnknown, "look for the run 'train'"));
  EXPECT_THAT(Sent(), ElementsAre(StartsWith("POST"), StartsWith("GET"),
                                  StartsWith("GET")));
}

TEST_F(ClientTest, RefusesAnswersOfTheWrongForm) {
  for (const auto& [body, cause] : {
           std::pair<std::string, const char*>{"{}", "'run_id'"},
           {R"({"run_id": 1})", "'run_id' in the answer must be text"},
           {R"({"run_id": "r", "created_at": "today"})", "must be a time"},
           {R"({"run_id": "r", "run_details": {"task_details": [1]}})",
            "a list of objects"},
           {R"({"run_id": "r")", "expected a JSON object"},
           {std::string(100000, '[') + std::string(100000, ']'), "JSON object"},
       }) {
    EXPECT_THAT(Given({{200, body}}).GetRun("r1").status().ToString(),
                HasSubstr(cause));
  }
  EXPECT_THAT(Given({kRun}, {.max_response_bytes = 5}).GetRun("r1").status(),
              Fails(Code::kResourceExhausted, "longer than 5 bytes"));
}

TEST_F(ClientTest, IgnoresUnknownFieldsNullsAndTheEpoch) {
  const auto run = Given({{200, R"({"run_id": "r1", "new": [1], "error": null,
      "created_at": "1970-01-01T01:00:02.5+01:00",
      "finished_at": "1970-01-01T00:00:00Z"})"}})
                       .GetRun("r1");
  ASSERT_TRUE(run.ok()) << run.status();
  EXPECT_EQ(run->created, absl::FromUnixMillis(2500));
  EXPECT_EQ(run->finished, std::nullopt);
}

TEST_F(ClientTest, StopsAtPagesThatGoInACircle) {
  const Reply a = {200, R"({"next_page_token": "a"})"};
  const Reply b = {200, R"({"next_page_token": "b"})"};
  EXPECT_THAT(Given({a, b, a, b}).ListRuns().status(),
              Fails(Code::kDataLoss, "pages do not end"));
}

TEST_F(ClientTest, PrefersTheNameInItsExactCase) {
  const Reply both = {200, R"({"runs": [{"run_id": "r1", "display_name": "Ab"},
                                        {"run_id": "r2", "display_name": "ab"}]})"};
  EXPECT_EQ(Given({both}).FindRun("ab").value().id, "r2");
  EXPECT_THAT(Given({both}).FindRun("AB").status(),
              Fails(Code::kFailedPrecondition, "r1, r2"));
}

TEST_F(ClientTest, SendsNothingForBadArguments) {
  Client client = Given({});
  const auto with_value = [&](const std::string& text) {
    RunRequest request = kRequest;
    request.parameters["x"] = text;
    return client.CreateRun(request).status();
  };
  const auto scheduled = [&](const Schedule& schedule) {
    return client.CreateRecurringRun(kRequest, schedule).status();
  };
  const absl::Time noon = absl::FromUnixSeconds(43200);
  for (const auto& [status, cause] : {
           std::pair{client.DeleteRun(""), "not an ID"},
           {client.DeleteRun("../experiments/e1"), "not an ID"},
           {client.ArchiveRun("r1:terminate?"), "not an ID"},
           {client.DeleteVersion("p1", ".."), "not an ID"},
           {client.FindRun("").status(), "is empty"},
           {client.FindRun("\xFF").status(), "not UTF-8"},
           {client.CreateExperiment("\xFF").status(), "not UTF-8"},
           {client.ListRuns({.page_size = 201}).status(), "from 1 to 200"},
           {client.ListPipelines({.experiment_id = "e"}).status(), "by exper"},
           {client.CreateRun({.pipeline_id = "p1"}).status(), "needs a name"},
           {client.CreateRun({.name = "n"}).status(), "either IR or"},
           {client.UploadPipeline({}).status(), "empty"},
           {client.UploadPipeline({.ir = "root: {}\n---\nplatfroms: {}"})
                .status(),
            "IR:3:1: error: unknown key 'platfroms'"},
           {client.UploadPipeline({.ir = std::string(33 << 20, ' ')}).status(),
            "32 MiB"},
           {with_value("word"), "parameter 'x' is not JSON"},
           {with_value("[9007199254740993]"), "past 2^53"},
           {with_value("-9007199254740993"), "past 2^53"},
           {with_value(std::string(100000, '[') + std::string(100000, ']')),
            "nested deeper than 100"},
           {scheduled({}), "either a cron"},
           {scheduled({.cron = "30 2 * * *"}), "six fields"},
           {scheduled({.interval = absl::Seconds(1.5)}), "whole seconds"},
           {scheduled({.interval = absl::InfiniteDuration()}), "whole seconds"},
           {scheduled({.interval = absl::Hours(1), .start = noon, .end = noon}),
            "end after"},
           {scheduled({.interval = absl::Hours(1), .max_concurrency = 11}),
            "from 1 to 10"},
       }) {
    EXPECT_THAT(status, Fails(Code::kInvalidArgument, cause));
  }
  EXPECT_THAT(Sent(), IsEmpty());
}

TEST(IsFinalTest, HoldsOnlyForStatesThatDoNotChange) {
  for (const char* state : {"SUCCEEDED", "FAILED", "SKIPPED", "CANCELED"}) {
    EXPECT_TRUE(IsFinal(state)) << state;
  }
  for (const char* state : {"", "PENDING", "RUNNING", "PAUSED", "CANCELING"}) {
    EXPECT_FALSE(IsFinal(state)) << state;
  }
}

TEST_F(ClientTest, SendsACookieAndKeepsItOutOfMessages) {
  const absl::Status status =
      Given({{403, R"({"message": "session secret-1 is over"})"}},
            {.cookie = "Cookie: theme=1; session=secret-1\n"})
          .GetRun("r1")
          .status();
  EXPECT_THAT(
      Sent(),
      ElementsAre(HasSubstr("\r\nCookie: theme=1; session=secret-1\r\n")));
  EXPECT_THAT(status, Fails(Code::kPermissionDenied, "session <cookie> is"));
}

TEST(PodCredentialsTest, GoOnlyToAServiceOfTheClusterAndYieldToTheUsers) {
  const std::string token = FileWith("secret");
  setenv("KF_PIPELINES_SA_TOKEN_PATH", token.c_str(), 1);
  for (const char* host :
       {"http://ml-pipeline:8888", "http://ml-pipeline.kubeflow:8888/",
        "https://api.team.svc", "http://ml-pipeline.kf.svc.cluster.local/a"}) {
    EXPECT_EQ(WithPodCredentials({.host = host}).token_file, token) << host;
    EXPECT_EQ(WithPodCredentials({.host = host, .token = "t"}).token_file, "");
    EXPECT_EQ(WithPodCredentials({.host = host, .cookie = "a=b"}).token_file,
              "");
  }
  for (const char* host :
       {"https://kfp.example", "http://ml-pipeline.example", "http://localhost",
        "http://a.b.svc.example", "http://a.b.svc.cluster.local.example",
        "http://kfp.example/a.b.svc", "http://ml-pipeline:1@kfp.example"}) {
    EXPECT_EQ(WithPodCredentials({.host = host}).token_file, "") << host;
  }
  setenv("KF_PIPELINES_SA_TOKEN_PATH", (token + "-missing").c_str(), 1);
  EXPECT_EQ(WithPodCredentials({.host = "http://ml-pipeline"}).token_file, "");
}

TEST_F(ClientTest, LeavesAFilterOnTimeToThePageToken) {
  ASSERT_TRUE(Given({{200, R"({"next_page_token": "two"})"}, {}},
                    {.name_space = "team"})
                  .ListRuns({.filter = {{.key = "created_at",
                                         .time = absl::UnixEpoch()}}})
                  .ok());
  EXPECT_THAT(Sent(), ElementsAre(HasSubstr("filter="),
                                  AllOf(HasSubstr("namespace=team"),
                                        HasSubstr("page_token=two"),
                                        Not(HasSubstr("filter=")))));
}

TEST_F(ClientTest, GivesAPinnedScheduleMacrosThatArgoFillsIn) {
  const auto create = [&](const std::string& value, const char* version) {
    return Given({{200, R"({"recurring_run_id": "s1"})"}})
        .CreateRecurringRun({.name = "nightly",
                             .pipeline_id = "p1",
                             .version_id = version,
                             .parameters = {{"day", '"' + value + '"'}}},
                            {.interval = absl::Hours(1)})
        .status();
  };
  const auto scheduled = [](const char* layout) {
    return absl::StrCat("{{=sprig.dateInZone('", layout,
                        "', asInt(workflow.labels.scheduledworkflows.kubeflow"
                        "['org/workflowEpoch']), 'UTC')}}");
  };
  for (const auto& [value, sent] : {
           std::pair<std::string, std::string>{"[[ScheduledTime]]",
                                               scheduled("20060102150405")},
           {"a/[[ScheduledTime.2006-01-02]]/b",
            "a/" + scheduled("2006-01-02") + "/b"},
           {"{{$.scheduledTime.strftime('%Y-1%%')}}",
            scheduled("2006") + "-1%"},
           {"[[Index]]-[[RunUUID]]",
            "{{workflow.labels.scheduledworkflows.kubeflow.org/"
            "workflowIndex}}-{{workflow.uid}}"},
           {"[[CurrentTime.15]]",
            "{{=sprig.dateInZone('15', asInt(workflow.creationTimestamp.s), "
            "'UTC')}}"},
           {"[[1, 2]] [[Indexes]] {{$.other}}",
            "[[1, 2]] [[Indexes]] {{$.other}}"},
       }) {
    EXPECT_TRUE(create(value, "v1").ok());
    EXPECT_THAT(Sent(), ElementsAre(HasSubstr(R"("day":")" + sent + '"')));
  }
  EXPECT_TRUE(create("[[RunUUID]]", "").ok());
  EXPECT_THAT(Sent(), ElementsAre(HasSubstr("[[RunUUID]]")));
  EXPECT_THAT(
      create("[[ScheduledTime.'06]]", "v1"),
      Fails(Code::kInvalidArgument, "parameter 'day': the time format"));
  EXPECT_THAT(create("{{$.currentTime.strftime('%Q')}}", "v1"),
              Fails(Code::kInvalidArgument, "'%Q'"));
  EXPECT_THAT(Sent(), IsEmpty());
}

}  // namespace
}  // namespace penstock::client
