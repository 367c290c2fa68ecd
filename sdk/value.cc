#include "penstock/sdk/value.h"

#include <string>

namespace penstock {
namespace {

Value<std::string> RunValue(const std::string& name) {
  return Value<std::string>(internal::MakeRunValue("{{$." + name + "}}"));
}

}  // namespace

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
