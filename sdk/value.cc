#include "penstock/sdk/value.h"

#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

namespace penstock {
namespace {

Value<std::string> RunValue(const std::string& name) {
  return Value<std::string>(internal::MakeRunValue("{{$." + name + "}}"));
}

}  // namespace

internal::BracedPart::BracedPart(std::initializer_list<BracedPart> parts) {
  std::vector<ExprPtr> items;
  std::vector<std::pair<std::string, ExprPtr>> fields;
  for (const BracedPart& part : parts) {
    items.push_back(part.expr_);
    if (part.field_) fields.push_back(*part.field_);
  }
  if (items.size() == 2 && parts.begin()->text_) {
    field_.emplace(*parts.begin()->text_, items[1]);
  }
  expr_ = Convert(fields.size() == items.size()
                      ? MakeDict(std::move(fields))
                      : MakeList(std::move(items), TypeOf<List>()),
                  TypeOf<Json>());
}

Value<TaskFinalStatus> FinalStatus() {
  return Value<TaskFinalStatus>(internal::MakeFinalStatus());
}

Value<std::string> RunId() { return RunValue("pipeline_job_uuid"); }

Value<std::string> RunName() { return RunValue("pipeline_job_name"); }

Value<std::string> RunResourceName() {
  return RunValue("pipeline_job_resource_name");
}

Value<std::string> RunCreateTime() {
  return RunValue("pipeline_job_create_time_utc");
}

Value<std::string> RunScheduleTime() {
  return RunValue("pipeline_job_schedule_time_utc");
}

Value<std::string> TaskId() { return RunValue("pipeline_task_uuid"); }

Value<std::string> TaskName() { return RunValue("pipeline_task_name"); }

Value<std::string> PipelineRoot() { return RunValue("pipeline_root"); }

Value<std::string> WorkspacePath() { return RunValue("workspace_path"); }

}  // namespace penstock
