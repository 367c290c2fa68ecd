#include "penstock/runtime/client/view/run_view.h"

#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "nlohmann/json.hpp"
#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/compiler/ir/connectors.h"
#include "penstock/compiler/ir/document.h"
#include "penstock/compiler/ir/reader.h"
#include "penstock/runtime/client/internal/api.h"
#include "penstock/runtime/client/internal/requests.h"
#include "penstock/runtime/client/view/argo_workflow.h"
#include "penstock/runtime/client/view/metadata.h"
#include "penstock/runtime/client/view/outputs.h"
#include "penstock/runtime/client/view/pod_log.h"
#include "penstock/runtime/client/view/run_files.h"
#include "penstock/runtime/client/view/user_tasks.h"
#include "penstock/runtime/runner/labels.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"
#include "re2/re2.h"

namespace penstock::client {
namespace {

// `place` is a JSON pointer. Anything but text there gives an empty string.
std::string TextUnder(const nlohmann::json& object, const char* place) {
  const nlohmann::json::json_pointer pointer(place);
  return object.contains(pointer) && object[pointer].is_string()
             ? object[pointer].get<std::string>()
             : "";
}

struct Manifests {
  std::string ir;
  std::string workflow;  // Empty until Argo has first reported on the run.
};

// Only the older API gives the workflow, and the IR even if its version has
// been deleted.
absl::StatusOr<Manifests> FetchManifests(internal::Api& api,
                                         const std::string& run_id) {
  PENSTOCK_ASSIGN_OR_RETURN(const std::string path,
                            internal::PathOf("/apis/v1beta1/runs", run_id));
  Manifests manifests;
  PENSTOCK_RETURN_IF_ERROR(api.Call(
      {.base = internal::Base::kHost, .path = path},
      [&](const nlohmann::json& answer) {
        manifests = {TextUnder(answer, "/run/pipeline_spec/pipeline_manifest"),
                     TextUnder(answer, "/pipeline_runtime/workflow_manifest")};
        return absl::OkStatus();
      }));
  return manifests;
}

absl::StatusOr<ir::Document> ReadRunIr(const std::string& text) {
  Diagnostics diagnostics;
  std::optional<ir::Document> document =
      ir::ParseDocument(text, "the run's IR", diagnostics);
  if (document) return *std::move(document);
  return absl::FailedPreconditionError(absl::StripTrailingAsciiWhitespace(
      diagnostics.ToString(Severity::kError)));
}

}  // namespace

std::string StoreEndpointOf(const runner::Artifact& artifact) {
  const nlohmann::json session = nlohmann::json::parse(
      internal::StoreSessionOf(artifact), nullptr, /*allow_exceptions=*/false);
  const std::string endpoint = TextUnder(session, "/Params/endpoint");
  if (endpoint.empty() || endpoint.ends_with(".amazonaws.com")) return "";
  if (absl::StrContains(endpoint, "://")) return endpoint;
  const bool is_plain = TextUnder(session, "/Params/disableSSL") == "true";
  return (is_plain ? "http://" : "https://") + endpoint;
}

struct RunView::Impl {
  absl::StatusOr<runner::Ports> Outputs(std::string_view full_path) {
    PENSTOCK_RETURN_IF_ERROR(document.status());
    PENSTOCK_ASSIGN_OR_RETURN(
        const std::vector<internal::Execution> executions,
        internal::ReadExecutions(api, workflow.metadata_url, run.id));
    return internal::OutputsAt(document->spec, executions, full_path);
  }

  // To Argo, a task that failed as it may has succeeded. Only its outputs tell.
  void FindAllowedFailures() {
    std::optional<absl::StatusOr<std::vector<internal::Execution>>> executions;
    for (TaskView& task : tasks) {
      if (!task.may_fail || task.state != "SUCCEEDED") continue;
      if (!executions) {
        executions =
            internal::ReadExecutions(api, workflow.metadata_url, run.id);
      }
      absl::StatusOr<runner::Ports> outputs =
          executions->ok() ? internal::OutputsAt(document->spec, **executions,
                                                 task.full_path)
                           : executions->status();
      if (!outputs.ok()) {
        task.message = absl::StrCat("it may have failed, which is allowed: ",
                                    outputs.status().message());
      } else if (outputs->parameters[ir::kSucceededOutput] == false) {
        task.state = "FAILED";
        task.message = "this failure is allowed";
        task.failure_is_allowed = true;
      }
    }
  }

  internal::Api& api;
  Run run;
  // If this is an error, the tasks are the server's own steps.
  absl::StatusOr<ir::Document> document = ir::Document();
  internal::ArgoWorkflow workflow = {};
  std::vector<TaskView> tasks = {};
};

absl::StatusOr<RunView> RunView::Load(Client& client, const Run& run) {
  auto impl = std::make_unique<Impl>(Impl{client.api(), run});
  const absl::StatusOr<Manifests> manifests = FetchManifests(impl->api, run.id);
  if (manifests.ok()) {
    impl->document = ReadRunIr(manifests->ir);
    if (!manifests->workflow.empty()) {
      PENSTOCK_ASSIGN_OR_RETURN(
          impl->workflow, internal::ReadArgoWorkflow(manifests->workflow));
    }
  } else if (absl::IsFailedPrecondition(manifests.status()) ||
             absl::IsNotFound(manifests.status()) ||
             absl::IsPermissionDenied(manifests.status())) {
    impl->document = absl::UnimplementedError(
        absl::StrCat("the server does not give the run's IR and workflow: ",
                     manifests.status().message()));
  } else {
    return manifests.status();
  }
  impl->tasks = impl->document.ok()
                    ? internal::UserTasks(impl->document->spec, impl->workflow)
                    : internal::ServerSteps(run);
  impl->FindAllowedFailures();
  return RunView(std::move(impl));
}

RunView::RunView(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
RunView::RunView(RunView&&) noexcept = default;
RunView& RunView::operator=(RunView&&) noexcept = default;
RunView::~RunView() = default;

const std::vector<TaskView>& RunView::tasks() const { return impl_->tasks; }

std::string RunView::Cause() {
  const Run& run = impl_->run;
  if (!IsFinal(run.state) || !run.error.empty()) return run.error;
  const TaskView* first = nullptr;
  for (const TaskView& task : tasks()) {
    if (task.state == "FAILED" && !task.failure_is_allowed &&
        (first == nullptr || task.finished < first->finished)) {
      first = &task;
    }
  }
  if (first != nullptr) {
    const std::string message = Explain(*first).message;
    return absl::StrCat("task ", Quoted(runner::LabelOfPath(first->path)),
                        " failed", message.empty() ? "" : ": ", message);
  }
  if (run.state == "SUCCEEDED") return "";
  return impl_->workflow.is_stopped ? "the run was canceled"
                                    : impl_->workflow.message;
}

Failure RunView::Explain(const TaskView& task) {
  if (task.pods.empty()) return {task.message};
  const absl::StatusOr<std::string> text = internal::FetchLog(
      impl_->api, impl_->run.id, impl_->workflow.name_space, task.pods.back());
  if (!text.ok()) return {.message = task.message, .log_status = text.status()};
  internal::PodLog log = internal::SplitPodLog(*text);
  Failure failure = {task.message, std::move(log.own)};
  // Argo only has the launcher's exit status, unless Kubernetes knows better,
  // as when it killed the pod for its memory.
  static const LazyRE2 kBareExit = {R"((\w+: )?Error \(exit code \d+\))"};
  if (!log.cause.empty()) {
    failure.message =
        task.message.empty() || RE2::FullMatch(task.message, *kBareExit)
            ? log.cause
            : absl::StrCat(task.message, ": ", log.cause);
  }
  if (task.in_driver) {
    failure.message.insert(0, "Kubeflow could not prepare it: ");
    if (!log.cause.empty()) failure.log.clear();
  }
  return failure;
}

absl::StatusOr<std::string> RunView::Log(const TaskView& task, LogForm form) {
  PENSTOCK_RETURN_IF_ERROR(impl_->document.status());
  std::string all;
  for (const Pod& pod : task.pods) {
    if (!pod.has_started) continue;
    const absl::StatusOr<std::string> text = internal::FetchLog(
        impl_->api, impl_->run.id, impl_->workflow.name_space, pod);
    // A pod that is starting, or was stopped or replaced, may have no log.
    const bool may_have_none = task.state == "RUNNING" ||
                               task.state == "CANCELED" ||
                               &pod != &task.pods.back();
    if (may_have_none && absl::IsNotFound(text.status())) continue;
    PENSTOCK_RETURN_IF_ERROR(text.status());
    // A driver has no lines but Kubeflow's.
    all += form == LogForm::kWholePod || task.in_driver
               ? *text
               : internal::SplitPodLog(*text).own;
  }
  return all;
}

absl::StatusOr<runner::Ports> RunView::Outputs() { return impl_->Outputs(""); }

absl::StatusOr<runner::Ports> RunView::Outputs(const TaskView& task) {
  // What such a task has recorded are placeholders.
  if (task.failure_is_allowed) return runner::Ports();
  PENSTOCK_ASSIGN_OR_RETURN(runner::Ports outputs,
                            impl_->Outputs(task.full_path));
  outputs.parameters.erase(ir::kSucceededOutput);
  return outputs;
}

absl::Status RunView::DownloadThroughUi(const runner::Artifact& artifact,
                                        const std::string& path) {
  return internal::FetchArtifact(impl_->api, impl_->workflow.name_space,
                                 artifact, path);
}

}  // namespace penstock::client
