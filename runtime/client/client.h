// A client of the Kubeflow Pipelines REST API, v2beta1.
//
//   auto client = Client::Create({.host = "https://kfp.example/pipeline"});
//   auto experiment = client->FindExperiment("nightly");
//   auto run = client->CreateRun({.name = "train",
//                                 .experiment_id = experiment->id,
//                                 .ir = text_of_pipeline_file,
//                                 .parameters = {{"rate", "0.1"}}});
//
// A refusal has the server's code and message, and the server reports a bad
// spec as kInternal. The client has these codes of its own:
//
//   kInvalidArgument     It refused an argument.
//   kUnavailable,        No answer came, and nothing was changed.
//   kDeadlineExceeded
//   kFailedPrecondition  A name is ambiguous, a certificate fails, or the host
//                        redirects or is not the API.
//   kResourceExhausted   The answer is HTTP 413 or 429, or is too long.
//   kDataLoss            The answer is ill-formed, or a list never ends.
//   kUnknown             A change may or may not have been made.
//
// A request that reads, archives, enables, disables or deletes is sent again
// after a broken connection, a time-out, and HTTP 408, 429 or 5xx other than
// 501. Any other is sent again only if no connection could be made. After HTTP
// 401, a request is repeated once if the file of the token or cookie has
// changed.
//
// The client looks for no credentials by itself, and does not sign in through
// an identity provider. The token and the cookie go only to the host, and no
// message holds them.

#ifndef PENSTOCK_RUNTIME_CLIENT_CLIENT_H_
#define PENSTOCK_RUNTIME_CLIENT_CLIENT_H_

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace penstock::client {
namespace internal {
class Api;
}  // namespace internal

struct Options {
  // The URL in front of `/apis/v2beta1`, with its scheme. There is no default.
  std::string host = {};
  // The Kubernetes namespace, which a multi-user server needs.
  std::string name_space = {};
  // A bearer token, or a file that holds one and is read for each request. Give
  // at most one.
  std::string token = {};
  std::string token_file = {};
  // PEM certificates to trust in place of libcurl's own.
  std::string ca_file = {};
  bool verify_tls = true;
  // Each request fails after this time.
  absl::Duration timeout = absl::Seconds(60);
  // A request that is safe to repeat is tried up to this many more times. The
  // delay doubles each time, up to 30 seconds.
  int retries = 3;
  absl::Duration retry_delay = absl::Milliseconds(500);
  // This limits one answer. A page of runs holds their IR, so lower
  // ListOptions::page_size if a list passes it.
  std::size_t max_response_bytes = std::size_t{64} << 20;
  // A gateway's session cookie as NAME=VALUE, or a file that holds one and is
  // read for each request. Give at most one.
  std::string cookie = {};
  std::string cookie_file = {};
  // The URL of ML Metadata, which has a run's outputs. By default the client
  // tries `host`, and then the address that the run's own steps use.
  std::string metadata_host = {};
};

// Adds the token that Kubeflow gives to a pod, and the pod's namespace if there
// is none. It changes nothing if the options have credentials, if there is no
// such token, or if the host is not a service of the cluster, such as
// ml-pipeline.kubeflow.svc.
Options WithPodCredentials(Options options);

struct Experiment {
  std::string id;
  std::string name;
  std::string description;
  bool archived = false;
  std::optional<absl::Time> created;
};

struct Pipeline {
  std::string id;
  std::string name;
  std::string description;
  std::optional<absl::Time> created;
};

struct PipelineVersion {
  std::string id;
  std::string pipeline_id;
  std::string name;
  std::string description;
  std::optional<absl::Time> created;
};

// A step of a run as the server lists it, which includes the steps that
// Kubeflow adds. RunView has the user's tasks.
struct Task {
  std::string id;
  std::string name;
  std::string state;
  std::string error;
  std::optional<absl::Time> started;
  std::optional<absl::Time> finished;
};

struct Run {
  std::string id;
  std::string name;
  std::string description;
  std::string experiment_id;
  // The state as the server names it: PENDING, RUNNING, PAUSED, CANCELING,
  // SUCCEEDED, FAILED, SKIPPED or CANCELED.
  std::string state;
  std::string error;
  bool archived = false;
  std::optional<absl::Time> created;
  std::optional<absl::Time> finished;
  std::vector<Task> tasks;
};

// Whether a run or task in this state has ended.
bool IsFinal(std::string_view state);

// When a recurring run starts. Set either `cron` (six fields, seconds first) or
// `interval` (whole seconds).
struct Schedule {
  std::string cron = {};
  absl::Duration interval = absl::ZeroDuration();
  std::optional<absl::Time> start = {};
  std::optional<absl::Time> end = {};
  int max_concurrency = 1;  // 1 to 10.
  bool catch_up = true;
  bool enabled = true;
};

struct RecurringRun {
  std::string id;
  std::string name;
  std::string description;
  std::string experiment_id;
  Schedule schedule;
  std::optional<absl::Time> created;
};

// What to run. Set either `ir` or `pipeline_id`.
struct RunRequest {
  std::string name = {};
  std::string description = {};
  std::string experiment_id = {};
  // The text of an IR file, YAML or JSON, with its platform spec if it has one.
  // The client checks its form, but not its graph as `penstock check` does.
  std::string ir = {};
  std::string pipeline_id = {};
  std::string version_id = {};  // Empty means the latest.
  // Each value is JSON text: `0.1`, `"text"`, `[1, 2]`.
  std::map<std::string, std::string> parameters = {};
  // Empty means the default root of `ir`, or else the cluster's. The server
  // ignores the root of an uploaded pipeline, so set this for a run of one.
  std::string pipeline_root = {};
  std::string service_account = {};
};

struct Upload {
  std::string name = {};  // For a pipeline, empty means the name in `ir`.
  std::string description = {};
  std::string ir = {};  // The text of an IR file.
};

// Compares a key, such as `display_name`, `state` or `created_at`, with text or
// a time.
struct Predicate {
  enum class Operation {
    kEquals,
    kNotEquals,
    kGreaterThan,
    kLessThan,
    kContains
  };

  std::string key = {};
  Operation operation = Operation::kEquals;
  std::string text = {};
  std::optional<absl::Time> time = {};  // If set, it replaces `text`.
};

struct ListOptions {
  std::vector<Predicate> filter = {};  // All must hold.
  std::string sort_by = {};            // Such as `created_at desc`.
  std::string experiment_id = {};      // For runs and recurring runs.
  std::size_t limit = 0;               // The most to return; 0 means all.
  int page_size = 100;                 // 1 to 200.
};

// Keeps a connection open between calls. Use it from one thread at a time.
//
// Find... takes a name or an ID. It gives kNotFound, or kFailedPrecondition
// with the IDs if several have the name. Every other method takes IDs. With a
// namespace set, a shared pipeline is found only by its ID.
//
// List... reads every page, or stops at the limit. To wait for a run, call
// GetRun() until IsFinal() says that it has ended.
class Client {
 public:
  // Checks the options, and sends nothing.
  static absl::StatusOr<Client> Create(Options options);

  Client(Client&&) noexcept;
  Client& operator=(Client&&) noexcept;
  ~Client();

  // Returns what the server calls its release, such as "2.17.0" or "unknown".
  absl::StatusOr<std::string> ServerVersion();

  absl::StatusOr<Experiment> CreateExperiment(
      std::string_view name, std::string_view description = {});
  absl::StatusOr<Experiment> FindExperiment(std::string_view name_or_id);
  absl::StatusOr<std::vector<Experiment>> ListExperiments(
      const ListOptions& options = {});
  absl::Status ArchiveExperiment(std::string_view id);
  absl::Status UnarchiveExperiment(std::string_view id);
  absl::Status DeleteExperiment(std::string_view id);

  // Makes the pipeline and its first version. Gives kAlreadyExists if the name
  // is taken.
  absl::StatusOr<Pipeline> UploadPipeline(const Upload& upload);
  absl::StatusOr<Pipeline> FindPipeline(std::string_view name_or_id);
  absl::StatusOr<std::vector<Pipeline>> ListPipelines(
      const ListOptions& options = {});
  // The server refuses while the pipeline has versions.
  absl::Status DeletePipeline(std::string_view id);

  absl::StatusOr<PipelineVersion> UploadVersion(std::string_view pipeline_id,
                                                const Upload& upload);
  absl::StatusOr<PipelineVersion> FindVersion(std::string_view pipeline_id,
                                              std::string_view name_or_id);
  absl::StatusOr<std::vector<PipelineVersion>> ListVersions(
      std::string_view pipeline_id, const ListOptions& options = {});
  absl::Status DeleteVersion(std::string_view pipeline_id, std::string_view id);

  // Never makes two runs. If the answer is lost it looks for the run, by a
  // marker that it put at the end of the description, and gives kUnknown if
  // that does not settle it. Kubeflow's UI shows that marker, and the client
  // removes it when it reads a run.
  absl::StatusOr<Run> CreateRun(const RunRequest& request);
  absl::StatusOr<Run> GetRun(std::string_view id);
  absl::StatusOr<Run> FindRun(std::string_view name_or_id);
  absl::StatusOr<std::vector<Run>> ListRuns(const ListOptions& options = {});
  absl::Status TerminateRun(std::string_view id);
  absl::Status RetryRun(std::string_view id);
  absl::Status ArchiveRun(std::string_view id);
  absl::Status UnarchiveRun(std::string_view id);
  absl::Status DeleteRun(std::string_view id);

  // Like CreateRun, this never makes a second one when an answer is lost. If
  // the request has IR or a version, each run gets its own value for a macro
  // such as [[ScheduledTime]] or [[Index]] in a string parameter. A schedule of
  // a pipeline's latest version gets only [[RunUUID]] and [[CurrentTime]].
  absl::StatusOr<RecurringRun> CreateRecurringRun(const RunRequest& request,
                                                  const Schedule& schedule);
  absl::StatusOr<RecurringRun> FindRecurringRun(std::string_view name_or_id);
  absl::StatusOr<std::vector<RecurringRun>> ListRecurringRuns(
      const ListOptions& options = {});
  absl::Status EnableRecurringRun(std::string_view id);
  absl::Status DisableRecurringRun(std::string_view id);
  absl::Status DeleteRecurringRun(std::string_view id);

 private:
  friend class RunView;
  struct Impl;
  explicit Client(std::unique_ptr<Impl> impl);

  internal::Api& api();

  std::unique_ptr<Impl> impl_;
};

}  // namespace penstock::client

#endif  // PENSTOCK_RUNTIME_CLIENT_CLIENT_H_
