#include "penstock/runtime/client/internal/answers.h"

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "nlohmann/json.hpp"

namespace penstock::client::internal {
namespace {

using nlohmann::json;

// Reads the fields of one object, and keeps the first fault in `status`. The
// server leaves out a field that has its default value.
class Fields {
 public:
  Fields(const json* object, absl::Status& status)
      : object_(object), status_(status) {}

  const json* get() const { return object_; }

  Fields Object(const char* key) const {
    return {Find(key, json::value_t::object, "an object"), status_};
  }

  std::vector<Fields> Objects(const char* key) const {
    std::vector<Fields> objects;
    if (const json* list = Find(key, json::value_t::array, "a list")) {
      for (const json& item : *list) {
        if (!item.is_object()) Fault(key, "a list of objects");
        objects.emplace_back(&item, status_);
      }
    }
    return objects;
  }

  std::string Text(const char* key) const {
    const json* text = Find(key, json::value_t::string, "text");
    return text == nullptr ? "" : text->get<std::string>();
  }

  std::string Id(const char* key) const {
    std::string id = Text(key);
    if (id.empty()) Fault(key, "an ID");
    return id;
  }

  bool Flag(const char* key) const {
    const json* flag = Find(key, json::value_t::boolean, "true or false");
    return flag != nullptr && flag->get<bool>();
  }

  // The API writes its integers as text.
  template <typename Integer>
  Integer Number(const char* key) const {
    const std::string text = Text(key);
    Integer number = 0;
    if (!text.empty() && !absl::SimpleAtoi(text, &number)) {
      Fault(key, "an integer");
    }
    return number;
  }

  std::optional<absl::Time> Time(const char* key) const {
    const std::string text = Text(key);
    absl::Time time = absl::UnixEpoch();
    if (!text.empty() &&
        !absl::ParseTime(absl::RFC3339_full, text, &time, nullptr)) {
      Fault(key, "a time");
    }
    // The server writes the epoch for what has not happened yet.
    if (time <= absl::UnixEpoch()) return std::nullopt;
    return time;
  }

 private:
  const json* Find(const char* key, json::value_t kind,
                   std::string_view wanted) const {
    if (object_ == nullptr) return nullptr;
    const auto found = object_->find(key);
    if (found == object_->end() || found->is_null()) return nullptr;
    if (found->type() == kind) return &*found;
    Fault(key, wanted);
    return nullptr;
  }

  void Fault(const char* key, std::string_view wanted) const {
    status_.Update(absl::DataLossError(
        absl::StrCat("'", key, "' in the answer must be ", wanted)));
  }

  const json* object_;  // Null if it is absent.
  absl::Status& status_;
};

template <typename Resource>
Fields ReadCommon(const json& answer, const char* id_key, Resource& resource,
                  absl::Status& status) {
  const Fields fields(&answer, status);
  resource.id = fields.Id(id_key);
  resource.name = fields.Text("display_name");
  resource.description = fields.Text("description");
  resource.created = fields.Time("created_at");
  return fields;
}

}  // namespace

absl::Status Read(const json& answer, Experiment& experiment) {
  absl::Status status;
  const Fields fields = ReadCommon(answer, "experiment_id", experiment, status);
  experiment.archived = fields.Text("storage_state") == "ARCHIVED";
  return status;
}

absl::Status Read(const json& answer, Pipeline& pipeline) {
  absl::Status status;
  ReadCommon(answer, "pipeline_id", pipeline, status);
  return status;
}

absl::Status Read(const json& answer, PipelineVersion& version) {
  absl::Status status;
  const Fields fields =
      ReadCommon(answer, "pipeline_version_id", version, status);
  version.pipeline_id = fields.Text("pipeline_id");
  return status;
}

absl::Status Read(const json& answer, Run& run) {
  absl::Status status;
  const Fields fields = ReadCommon(answer, "run_id", run, status);
  run.experiment_id = fields.Text("experiment_id");
  run.state = fields.Text("state");
  run.error = fields.Object("error").Text("message");
  run.archived = fields.Text("storage_state") == "ARCHIVED";
  run.finished = fields.Time("finished_at");
  for (const Fields& task :
       fields.Object("run_details").Objects("task_details")) {
    run.tasks.push_back({.id = task.Text("task_id"),
                         .name = task.Text("display_name"),
                         .state = task.Text("state"),
                         .error = task.Object("error").Text("message"),
                         .started = task.Time("start_time"),
                         .finished = task.Time("end_time")});
  }
  return status;
}

absl::Status Read(const json& answer, RecurringRun& run) {
  absl::Status status;
  const Fields fields = ReadCommon(answer, "recurring_run_id", run, status);
  run.experiment_id = fields.Text("experiment_id");
  const Fields trigger = fields.Object("trigger");
  const Fields cron = trigger.Object("cron_schedule");
  const Fields rule =
      cron.get() != nullptr ? cron : trigger.Object("periodic_schedule");
  run.schedule = {
      .cron = rule.Text("cron"),
      .interval = absl::Seconds(rule.Number<int64_t>("interval_second")),
      .start = rule.Time("start_time"),
      .end = rule.Time("end_time"),
      .max_concurrency = fields.Number<int>("max_concurrency"),
      .catch_up = !fields.Flag("no_catchup"),
      .enabled = fields.Text("status") == "ENABLED"};
  return status;
}

absl::Status ReadPage(const json& answer, const char* key,
                      absl::FunctionRef<absl::Status(const json&)> read_item,
                      std::string& next_page_token) {
  absl::Status status;
  const Fields page(&answer, status);
  next_page_token = page.Text("next_page_token");
  for (const Fields& item : page.Objects(key)) {
    status.Update(read_item(*item.get()));
  }
  return status;
}

}  // namespace penstock::client::internal
