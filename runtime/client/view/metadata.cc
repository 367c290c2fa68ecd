#include "penstock/runtime/client/view/metadata.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "nlohmann/json.hpp"
#include "penstock/compiler/ir/values.h"
#include "penstock/runtime/client/view/grpc.h"
#include "penstock/runtime/client/view/metadata.pb.h"
#include "penstock/sdk/base/status.h"

namespace penstock::client::internal {
namespace {

// The service gives no more than this on a page.
constexpr int kBatchSize = 100;

// One way to reach the service.
struct MetadataService {
  template <typename Answer>
  absl::StatusOr<Answer> Call(const char* method,
                              const google::protobuf::Message& request) {
    Answer answer;
    PENSTOCK_RETURN_IF_ERROR(CallGrpc(
        *api,
        {.base = base,
         .path = absl::StrCat("/ml_metadata.MetadataStoreService/", method),
         .protocol = protocol},
        request, answer));
    return answer;
  }

  // Joins the answers for batches of the IDs.
  template <typename Answer>
  absl::StatusOr<Answer> CallForEach(const char* method,
                                     const std::set<int64_t>& ids) {
    Answer all;
    mlmd::IdsRequest batch;
    for (const int64_t id : ids) {
      batch.add_ids(id);
      if (batch.ids_size() < kBatchSize && id != *ids.rbegin()) continue;
      PENSTOCK_ASSIGN_OR_RETURN(const Answer some, Call<Answer>(method, batch));
      all.MergeFrom(some);
      batch.Clear();
    }
    return all;
  }

  Api* api;
  Base base;
  Protocol protocol;
};

// Kubeflow wraps a list or a map in an object with one member.
nlohmann::json MetadataValue(const mlmd::Value& value) {
  if (value.has_int_value()) return value.int_value();
  if (value.has_double_value()) return value.double_value();
  if (value.has_string_value()) return value.string_value();
  if (value.has_bool_value()) return value.bool_value();
  const nlohmann::json object = ir::ToJson(value.struct_value());
  const bool is_wrapped = object.size() == 1 && (object.contains("list") ||
                                                 object.contains("struct"));
  return is_wrapped ? object.front() : object;
}

Execution ToExecution(const mlmd::Execution& record) {
  const auto property = [&](const char* name) -> const mlmd::Value& {
    const auto found = record.custom_properties().find(name);
    return found == record.custom_properties().end()
               ? mlmd::Value::default_instance()
               : found->second;
  };
  const mlmd::Execution::State state = record.last_known_state();
  Execution execution = {.id = record.id(),
                         .parent = property("parent_dag_id").int_value(),
                         .task = property("task_name").string_value(),
                         .has_succeeded = state == mlmd::Execution::COMPLETE ||
                                          state == mlmd::Execution::CACHED,
                         .is_skipped = state == mlmd::Execution::CANCELED};
  if (property("iteration_index").has_int_value()) {
    execution.iteration = property("iteration_index").int_value();
  }
  for (const auto& [name, value] :
       property("outputs").struct_value().fields()) {
    execution.outputs.parameters[name] = ir::ToJson(value);
  }
  return execution;
}

absl::Status AddArtifacts(MetadataService& service,
                          std::map<int64_t, Execution>& executions) {
  std::set<int64_t> ids;
  for (const auto& [id, execution] : executions) {
    if (execution.has_succeeded) ids.insert(id);
  }
  PENSTOCK_ASSIGN_OR_RETURN(const auto events,
                            service.CallForEach<mlmd::EventsResponse>(
                                "GetEventsByExecutionIDs", ids));
  std::multimap<int64_t, const mlmd::Event*> outputs;
  ids.clear();
  for (const mlmd::Event& event : events.events()) {
    if (event.type() == mlmd::Event::OUTPUT && !event.path().steps().empty() &&
        executions.contains(event.execution_id())) {
      outputs.emplace(event.artifact_id(), &event);
      ids.insert(event.artifact_id());
    }
  }
  PENSTOCK_ASSIGN_OR_RETURN(
      const auto artifacts,
      service.CallForEach<mlmd::ArtifactsResponse>("GetArtifactsByID", ids));
  for (const mlmd::Artifact& record : artifacts.artifacts()) {
    runner::Artifact artifact = {.uri = record.uri(), .type = record.type()};
    for (const auto& [name, value] : record.custom_properties()) {
      artifact.metadata[name] = MetadataValue(value);
    }
    for (auto [at, end] = outputs.equal_range(record.id()); at != end; ++at) {
      const mlmd::Event& event = *at->second;
      executions[event.execution_id()]
          .outputs.artifacts[event.path().steps(0).key()]
          .items.push_back(artifact);
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Execution>> ReadContext(MetadataService& service,
                                                   int64_t context) {
  mlmd::ExecutionsRequest request;
  request.set_context_id(context);
  request.mutable_options()->set_max_result_size(kBatchSize);
  std::map<int64_t, Execution> by_id;
  do {
    PENSTOCK_ASSIGN_OR_RETURN(const auto page,
                              service.Call<mlmd::ExecutionsResponse>(
                                  "GetExecutionsByContext", request));
    const std::size_t known = by_id.size();
    for (const mlmd::Execution& record : page.executions()) {
      by_id[record.id()] = ToExecution(record);
    }
    if (by_id.size() == known && !page.next_page_token().empty()) {
      return absl::DataLossError("the pages of ML Metadata do not end");
    }
    request.mutable_options()->set_next_page_token(page.next_page_token());
  } while (!request.options().next_page_token().empty());
  PENSTOCK_RETURN_IF_ERROR(AddArtifacts(service, by_id));
  std::vector<Execution> executions;
  for (auto& [id, execution] : by_id)
    executions.push_back(std::move(execution));
  return executions;
}

}  // namespace

absl::StatusOr<std::vector<Execution>> ReadExecutions(
    Api& api, const std::string& service_url, const std::string& run_id) {
  const Options& options = api.options();
  const bool is_named = !options.metadata_host.empty();
  std::vector<MetadataService> ways;
  if (!is_named) {
    // A gateway serves it beside the UI's prefix, and the UI under its own.
    ways.push_back({&api, Base::kOrigin, Protocol::kGrpcWeb});
    if (api.UrlOf({.base = Base::kHost}) !=
        api.UrlOf({.base = Base::kOrigin})) {
      ways.push_back({&api, Base::kHost, Protocol::kGrpcWeb});
    }
  }
  std::optional<Api> direct;
  if (is_named || !service_url.empty()) {
    absl::StatusOr<Api> made =
        Api::Create({.host = is_named ? options.metadata_host : service_url,
                     .ca_file = options.ca_file,
                     .verify_tls = options.verify_tls,
                     .timeout = options.timeout,
                     .retries = std::min(options.retries, 1),
                     .retry_delay = options.retry_delay,
                     .max_response_bytes = options.max_response_bytes});
    PENSTOCK_RETURN_IF_ERROR(
        penstock::internal::At("the URL of ML Metadata", made.status()));
    direct = *std::move(made);
    ways.push_back({&*direct, Base::kHost, Protocol::kGrpc});
    if (is_named) ways.push_back({&*direct, Base::kHost, Protocol::kGrpcWeb});
  }

  mlmd::ContextRequest request;
  request.set_type_name("system.PipelineRun");
  request.set_context_name(run_id);
  std::vector<std::string> failures;
  for (MetadataService& way : ways) {
    const auto answer =
        way.Call<mlmd::ContextResponse>("GetContextByTypeAndName", request);
    if (!answer.ok()) {
      failures.emplace_back(answer.status().message());
    } else if (answer->has_context()) {
      return ReadContext(way, answer->context().id());
    } else {
      return absl::NotFoundError("ML Metadata has no record of run " + run_id);
    }
  }
  return absl::UnavailableError(
      absl::StrCat("cannot reach ML Metadata, which has the outputs\n  tried: ",
                   absl::StrJoin(failures, "\n  tried: ")));
}

}  // namespace penstock::client::internal
