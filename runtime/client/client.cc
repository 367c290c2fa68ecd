#include "penstock/runtime/client/client.h"

#include <algorithm>
#include <cstdint>
#include <random>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/client/internal/answers.h"
#include "penstock/runtime/client/internal/api.h"
#include "penstock/runtime/client/internal/http.h"
#include "penstock/runtime/client/internal/requests.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"
#include "re2/re2.h"

namespace penstock::client {
namespace {

using internal::Api;
using internal::Effect;
using internal::PathOf;
using internal::Request;

constexpr std::size_t kMaxPages = 100'000;
// After a lost answer, this many of the newest runs with the same name are
// searched for the run that the request may have made.
constexpr std::size_t kMaxRunsSearched = 200;

struct Collection {
  enum class Scope { kPath, kNamespace, kExperiment };

  const char* noun;
  std::string path;
  const char* list_key;
  Scope scope;
  // Whether an item has a unique `name` beside its display name.
  bool has_unique_name = false;
};

Collection Experiments() {
  return {"experiment", "/experiments", "experiments",
          Collection::Scope::kNamespace};
}
Collection Pipelines() {
  return {"pipeline", "/pipelines", "pipelines", Collection::Scope::kNamespace,
          true};
}
absl::StatusOr<Collection> Versions(std::string_view pipeline_id) {
  PENSTOCK_ASSIGN_OR_RETURN(const std::string pipeline,
                            PathOf(Pipelines().path, pipeline_id));
  return Collection{"version", pipeline + "/versions", "pipeline_versions",
                    Collection::Scope::kPath, true};
}
Collection Runs() {
  return {"run", "/runs", "runs", Collection::Scope::kExperiment};
}
Collection RecurringRuns() {
  return {"recurring run", "/recurringruns", "recurringRuns",
          Collection::Scope::kExperiment};
}

// The API has no idempotency key, so a unique marker in the description lets
// the client recognise its own run after a lost answer.
std::string WithNewMarker(std::string_view description) {
  std::random_device device;
  return absl::StrCat(
      description, description.empty() ? "" : " ", "[penstock:",
      absl::Hex(std::uniform_int_distribution<uint64_t>()(device),
                absl::kZeroPad16),
      "]");
}

template <typename T>
T WithoutMarker(T item) {
  static const LazyRE2 kMarker = {R"( ?\[penstock:[0-9a-f]{16}\]$)"};
  RE2::Replace(&item.description, *kMarker, "");
  return item;
}

template <typename T>
absl::StatusOr<T> Fetch(Api& api, const absl::StatusOr<Request>& request) {
  PENSTOCK_RETURN_IF_ERROR(request.status());
  T item;
  PENSTOCK_RETURN_IF_ERROR(api.Call(*request, [&](const nlohmann::json& body) {
    return internal::Read(body, item);
  }));
  return WithoutMarker(std::move(item));
}

template <typename T>
absl::StatusOr<T> Get(Api& api, const Collection& collection,
                      std::string_view id) {
  PENSTOCK_ASSIGN_OR_RETURN(std::string path, PathOf(collection.path, id));
  return Fetch<T>(api, Request{.path = std::move(path)});
}

absl::StatusOr<std::string> ScopedQuery(const Api& api,
                                        const Collection& collection,
                                        const ListOptions& options) {
  PENSTOCK_ASSIGN_OR_RETURN(std::string query, internal::ListQuery(options));
  if (!options.experiment_id.empty()) {
    if (collection.scope != Collection::Scope::kExperiment) {
      return absl::InvalidArgumentError(
          absl::StrCat(collection.noun, "s cannot be listed by experiment"));
    }
    return internal::AddToQuery(query,
                                {{"experiment_id", options.experiment_id}});
  }
  if (collection.scope == Collection::Scope::kPath) return query;
  return internal::AddToQuery(query, {{"namespace", api.options().name_space}});
}

template <typename T>
absl::StatusOr<std::vector<T>> ListWithMarkers(Api& api,
                                               const Collection& collection,
                                               const ListOptions& options) {
  PENSTOCK_ASSIGN_OR_RETURN(const std::string query,
                            ScopedQuery(api, collection, options));
  // A page's token holds the filter. The server refuses a filter on time that
  // is sent beside the token, since the two come to differ in type.
  ListOptions later = options;
  if (std::ranges::any_of(later.filter, [](const Predicate& predicate) {
        return predicate.time.has_value();
      })) {
    later.filter.clear();
    later.sort_by.clear();
  }
  PENSTOCK_ASSIGN_OR_RETURN(const std::string later_query,
                            ScopedQuery(api, collection, later));
  std::vector<T> items;
  std::set<std::string> seen;
  std::string page;
  const auto read_item = [&](const nlohmann::json& item) {
    return internal::Read(item, items.emplace_back());
  };
  const auto read_page = [&](const nlohmann::json& body) {
    PENSTOCK_RETURN_IF_ERROR(
        internal::ReadPage(body, collection.list_key, read_item, page));
    return seen.insert(page).second && seen.size() <= kMaxPages
               ? absl::OkStatus()
               : absl::DataLossError("the server's pages do not end");
  };
  do {  // An empty page is not the end if it has a token.
    PENSTOCK_RETURN_IF_ERROR(api.Call(
        {.path = collection.path,
         .query = internal::AddToQuery(page.empty() ? query : later_query,
                                       {{"page_token", page}})},
        read_page));
    if (options.limit > 0 && items.size() >= options.limit) {
      items.resize(options.limit);
      break;
    }
  } while (!page.empty());
  return items;
}

template <typename T>
absl::StatusOr<std::vector<T>> List(Api& api, const Collection& collection,
                                    const ListOptions& options) {
  PENSTOCK_ASSIGN_OR_RETURN(std::vector<T> items,
                            ListWithMarkers<T>(api, collection, options));
  for (T& item : items) item = WithoutMarker(std::move(item));
  return items;
}

template <typename T>
absl::Status Ambiguous(const Collection& collection, std::string_view name,
                       const std::vector<T>& items) {
  constexpr std::size_t kMaxShown = 10;
  std::vector<std::string_view> ids;
  for (const T& item : items) ids.push_back(item.id);
  if (ids.size() > kMaxShown) {
    ids.resize(kMaxShown);
    ids.push_back("...");
  }
  return absl::FailedPreconditionError(absl::StrCat(
      items.size(), " ", collection.noun, "s are named ", Quoted(name),
      "; give the ID of one: ", absl::StrJoin(ids, ", ")));
}

template <typename T>
absl::StatusOr<T> Find(Api& api, const Collection& collection,
                       std::string_view name) {
  if (name.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat("the ", collection.noun, "'s name or ID is empty"));
  }
  static const LazyRE2 kUuid = {
      "[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}"};
  if (RE2::FullMatch(name, *kUuid)) {
    absl::StatusOr<T> item = Get<T>(api, collection, name);
    if (!absl::IsNotFound(item.status())) return item;
  }
  ListOptions named = {
      .filter = {{.key = "display_name", .text = std::string(name)}}};
  PENSTOCK_ASSIGN_OR_RETURN(std::vector<T> items,
                            List<T>(api, collection, named));
  if (items.size() != 1 && collection.has_unique_name) {
    named.filter.front().key = "name";
    PENSTOCK_ASSIGN_OR_RETURN(std::vector<T> unique,
                              List<T>(api, collection, named));
    if (!unique.empty()) items = std::move(unique);
  }
  // The server's database may ignore letter case. An exact match wins.
  const auto differs = [&](const T& item) { return item.name != name; };
  if (!std::ranges::all_of(items, differs)) std::erase_if(items, differs);
  if (items.size() > 1) return Ambiguous(collection, name, items);
  if (items.size() == 1) return std::move(items.front());
  const std::string& name_space = api.options().name_space;
  return absl::NotFoundError(absl::StrCat(
      "no ", collection.noun, " has the name or ID ", Quoted(name),
      name_space.empty() ? "" : " in namespace " + Quoted(name_space)));
}

// `run` must have a marker in its description. If the answer is lost and no run
// has that marker, the request is not sent again, since the server may still be
// at work on the first one.
template <typename T>
absl::StatusOr<T> CreateOnce(Api& api, const Collection& collection,
                             const RunRequest& run,
                             const absl::StatusOr<Request>& request) {
  absl::StatusOr<T> created = Fetch<T>(api, request);
  bool lost = absl::IsUnknown(created.status());
  // An internal error mostly means a bad spec, but can follow the creation.
  if (!lost && !absl::IsInternal(created.status())) return created;
  const ListOptions newest = {
      .filter = {{.key = "display_name", .text = run.name}},
      .sort_by = "created_at desc",
      .experiment_id = run.experiment_id,
      .limit = kMaxRunsSearched};
  for (int retry = 0;; ++retry) {
    const auto items = ListWithMarkers<T>(api, collection, newest);
    lost |= !items.ok();
    if (!items.ok()) break;
    for (const T& item : *items) {
      if (item.description == run.description) return WithoutMarker(item);
    }
    if (!lost || retry == api.options().retries) break;
    api.Pause(retry);
  }
  if (!lost) return created;
  return absl::UnknownError(absl::StrCat(
      created.status().message(), "; look for the ", collection.noun, " ",
      Quoted(run.name), " before you start it again"));
}

absl::Status Act(Api& api, const Collection& collection, std::string_view id,
                 std::string_view action, Effect effect = Effect::kRepeatable) {
  PENSTOCK_ASSIGN_OR_RETURN(const std::string path,
                            PathOf(collection.path, id));
  return api.Call({.method = "POST",
                   .path = absl::StrCat(path, ":", action),
                   .effect = effect});
}

absl::Status Delete(Api& api, const Collection& collection,
                    std::string_view id) {
  PENSTOCK_ASSIGN_OR_RETURN(const std::string path,
                            PathOf(collection.path, id));
  return api.Call(
      {.method = "DELETE", .path = path, .effect = Effect::kRepeatable});
}

}  // namespace

bool IsFinal(std::string_view state) {
  return state == "SUCCEEDED" || state == "FAILED" || state == "SKIPPED" ||
         state == "CANCELED";
}

struct Client::Impl {
  Api api;
};

absl::StatusOr<Client> Client::Create(Options options) {
  PENSTOCK_ASSIGN_OR_RETURN(Api api, Api::Create(std::move(options)));
  return Client(std::make_unique<Impl>(Impl{std::move(api)}));
}

Client::Client(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Client::Client(Client&&) noexcept = default;
Client& Client::operator=(Client&&) noexcept = default;
Client::~Client() = default;

Api& Client::api() { return impl_->api; }

absl::StatusOr<std::string> Client::ServerVersion() {
  std::string version;
  PENSTOCK_RETURN_IF_ERROR(
      impl_->api.Call({.path = "/healthz"}, [&](const nlohmann::json& body) {
        const auto tag = body.find("tag_name");
        if (tag != body.end() && tag->is_string()) version = *tag;
        return absl::OkStatus();
      }));
  return version;
}

absl::StatusOr<Experiment> Client::CreateExperiment(
    std::string_view name, std::string_view description) {
  Api& api = impl_->api;
  return Fetch<Experiment>(
      api,
      internal::NewExperiment(name, description, api.options().name_space));
}
absl::StatusOr<Experiment> Client::FindExperiment(std::string_view name_or_id) {
  return Find<Experiment>(impl_->api, Experiments(), name_or_id);
}
absl::StatusOr<std::vector<Experiment>> Client::ListExperiments(
    const ListOptions& options) {
  return List<Experiment>(impl_->api, Experiments(), options);
}
absl::Status Client::ArchiveExperiment(std::string_view id) {
  return Act(impl_->api, Experiments(), id, "archive");
}
absl::Status Client::UnarchiveExperiment(std::string_view id) {
  return Act(impl_->api, Experiments(), id, "unarchive");
}
absl::Status Client::DeleteExperiment(std::string_view id) {
  return Delete(impl_->api, Experiments(), id);
}

absl::StatusOr<Pipeline> Client::UploadPipeline(const Upload& upload) {
  Api& api = impl_->api;
  return Fetch<Pipeline>(
      api, internal::NewPipeline(upload, api.options().name_space));
}
absl::StatusOr<Pipeline> Client::FindPipeline(std::string_view name_or_id) {
  return Find<Pipeline>(impl_->api, Pipelines(), name_or_id);
}
absl::StatusOr<std::vector<Pipeline>> Client::ListPipelines(
    const ListOptions& options) {
  return List<Pipeline>(impl_->api, Pipelines(), options);
}
absl::Status Client::DeletePipeline(std::string_view id) {
  return Delete(impl_->api, Pipelines(), id);
}

absl::StatusOr<PipelineVersion> Client::UploadVersion(
    std::string_view pipeline_id, const Upload& upload) {
  return Fetch<PipelineVersion>(impl_->api,
                                internal::NewVersion(upload, pipeline_id));
}
absl::StatusOr<PipelineVersion> Client::FindVersion(
    std::string_view pipeline_id, std::string_view name_or_id) {
  PENSTOCK_ASSIGN_OR_RETURN(const Collection versions, Versions(pipeline_id));
  return Find<PipelineVersion>(impl_->api, versions, name_or_id);
}
absl::StatusOr<std::vector<PipelineVersion>> Client::ListVersions(
    std::string_view pipeline_id, const ListOptions& options) {
  PENSTOCK_ASSIGN_OR_RETURN(const Collection versions, Versions(pipeline_id));
  return List<PipelineVersion>(impl_->api, versions, options);
}
absl::Status Client::DeleteVersion(std::string_view pipeline_id,
                                   std::string_view id) {
  PENSTOCK_ASSIGN_OR_RETURN(const Collection versions, Versions(pipeline_id));
  return Delete(impl_->api, versions, id);
}

absl::StatusOr<Run> Client::CreateRun(const RunRequest& request) {
  RunRequest marked = request;
  marked.description = WithNewMarker(request.description);
  return CreateOnce<Run>(impl_->api, Runs(), marked, internal::NewRun(marked));
}
absl::StatusOr<Run> Client::GetRun(std::string_view id) {
  return Get<Run>(impl_->api, Runs(), id);
}
absl::StatusOr<Run> Client::FindRun(std::string_view name_or_id) {
  return Find<Run>(impl_->api, Runs(), name_or_id);
}
absl::StatusOr<std::vector<Run>> Client::ListRuns(const ListOptions& options) {
  return List<Run>(impl_->api, Runs(), options);
}
absl::Status Client::TerminateRun(std::string_view id) {
  return Act(impl_->api, Runs(), id, "terminate", Effect::kOnce);
}
absl::Status Client::RetryRun(std::string_view id) {
  return Act(impl_->api, Runs(), id, "retry", Effect::kOnce);
}
absl::Status Client::ArchiveRun(std::string_view id) {
  return Act(impl_->api, Runs(), id, "archive");
}
absl::Status Client::UnarchiveRun(std::string_view id) {
  return Act(impl_->api, Runs(), id, "unarchive");
}
absl::Status Client::DeleteRun(std::string_view id) {
  return Delete(impl_->api, Runs(), id);
}

absl::StatusOr<RecurringRun> Client::CreateRecurringRun(
    const RunRequest& request, const Schedule& schedule) {
  Api& api = impl_->api;
  RunRequest marked = request;
  marked.description = WithNewMarker(request.description);
  return CreateOnce<RecurringRun>(
      api, RecurringRuns(), marked,
      internal::NewRecurringRun(marked, schedule, api.options().name_space));
}
absl::StatusOr<RecurringRun> Client::FindRecurringRun(
    std::string_view name_or_id) {
  return Find<RecurringRun>(impl_->api, RecurringRuns(), name_or_id);
}
absl::StatusOr<std::vector<RecurringRun>> Client::ListRecurringRuns(
    const ListOptions& options) {
  return List<RecurringRun>(impl_->api, RecurringRuns(), options);
}
absl::Status Client::EnableRecurringRun(std::string_view id) {
  return Act(impl_->api, RecurringRuns(), id, "enable");
}
absl::Status Client::DisableRecurringRun(std::string_view id) {
  return Act(impl_->api, RecurringRuns(), id, "disable");
}
absl::Status Client::DeleteRecurringRun(std::string_view id) {
  return Delete(impl_->api, RecurringRuns(), id);
}

}  // namespace penstock::client
