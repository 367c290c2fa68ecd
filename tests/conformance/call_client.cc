// Calls the client library for test_client.py. Each line of standard input is
// JSON: first the Options, then `["Method", argument...]`. For each call it
// prints `{"value": ...}` or `{"code": ..., "message": ...}`.

#include <functional>
#include <iostream>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/client/client.h"

using nlohmann::json;

// Durations are seconds, and times are seconds since the epoch.
template <>
struct nlohmann::adl_serializer<absl::Duration> {
  static void to_json(json& out, absl::Duration duration) {
    out = absl::ToDoubleSeconds(duration);
  }
  static void from_json(const json& in, absl::Duration& duration) {
    duration = absl::Seconds(in.get<double>());
  }
};

template <>
struct nlohmann::adl_serializer<std::optional<absl::Time>> {
  static void to_json(json& out, const std::optional<absl::Time>& time) {
    if (time) out = absl::ToUnixSeconds(*time);
  }
  static void from_json(const json& in, std::optional<absl::Time>& time) {
    time = absl::UnixEpoch() + in.get<absl::Duration>();
  }
};

namespace penstock::client {

#define FIELDS NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT
FIELDS(Options, host, name_space, token, token_file, ca_file, verify_tls,
       timeout, retries, retry_delay)
FIELDS(Experiment, id, name, description, archived, created)
FIELDS(Pipeline, id, name, description, created)
FIELDS(PipelineVersion, id, pipeline_id, name, description, created)
FIELDS(Task, id, name, state, error, started, finished)
FIELDS(Run, id, name, description, experiment_id, state, error, archived,
       created, finished, tasks)
FIELDS(Schedule, cron, interval, start, end, max_concurrency, catch_up, enabled)
FIELDS(RecurringRun, id, name, description, experiment_id, schedule, created)
FIELDS(RunRequest, name, description, experiment_id, ir, pipeline_id,
       version_id, parameters, pipeline_root, service_account)
FIELDS(Upload, name, description, ir)
FIELDS(Predicate, key, operation, text, time)
FIELDS(ListOptions, filter, sort_by, experiment_id, limit, page_size)

namespace {

json Outcome(const absl::Status& status) {
  if (status.ok()) return {{"value", nullptr}};
  return {{"code", absl::StatusCodeToString(status.code())},
          {"message", status.message()}};
}

template <typename T>
json Outcome(const absl::StatusOr<T>& result) {
  return result.ok() ? json{{"value", *result}} : Outcome(result.status());
}

template <typename T>
using Owned = std::conditional_t<std::is_same_v<T, std::string_view>,
                                 std::string, std::decay_t<T>>;
using Method = std::function<json(Client&, const json& call)>;

template <typename Result, typename... Arguments>
Method Bind(Result (Client::*method)(Arguments...)) {
  return [method](Client& client, const json& call) {
    const json arguments(call.begin() + 1, call.end());
    return std::apply(
        [&](const auto&... values) {
          return Outcome((client.*method)(values...));
        },
        arguments.get<std::tuple<Owned<Arguments>...>>());
  };
}

#define METHOD(name) {#name, Bind(&Client::name)}

int Main() {
  const std::map<std::string, Method> methods = {METHOD(CreateExperiment),
                                                 METHOD(FindExperiment),
                                                 METHOD(ListExperiments),
                                                 METHOD(ArchiveExperiment),
                                                 METHOD(UnarchiveExperiment),
                                                 METHOD(DeleteExperiment),
                                                 METHOD(UploadPipeline),
                                                 METHOD(FindPipeline),
                                                 METHOD(ListPipelines),
                                                 METHOD(DeletePipeline),
                                                 METHOD(UploadVersion),
                                                 METHOD(FindVersion),
                                                 METHOD(ListVersions),
                                                 METHOD(DeleteVersion),
                                                 METHOD(CreateRun),
                                                 METHOD(GetRun),
                                                 METHOD(FindRun),
                                                 METHOD(ListRuns),
                                                 METHOD(TerminateRun),
                                                 METHOD(RetryRun),
                                                 METHOD(ArchiveRun),
                                                 METHOD(UnarchiveRun),
                                                 METHOD(DeleteRun),
                                                 METHOD(CreateRecurringRun),
                                                 METHOD(FindRecurringRun),
                                                 METHOD(ListRecurringRuns),
                                                 METHOD(EnableRecurringRun),
                                                 METHOD(DisableRecurringRun),
                                                 METHOD(DeleteRecurringRun)};
  std::string line;
  std::getline(std::cin, line);
  absl::StatusOr<Client> client =
      Client::Create(json::parse(line).get<Options>());
  while (std::getline(std::cin, line)) {
    const json call = json::parse(line);
    std::cout << (client.ok() ? methods.at(call.at(0))(*client, call)
                              : Outcome(client.status()))
              << std::endl;
  }
  return 0;
}

}  // namespace
}  // namespace penstock::client

int main() { return penstock::client::Main(); }
