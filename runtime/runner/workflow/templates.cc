#include "penstock/runtime/runner/workflow/templates.h"

#include "absl/strings/str_cat.h"
#include "penstock/compiler/ir/values.h"

namespace penstock::runner::internal {

using Kind = ir::Placeholder::Kind;

std::string RunPlaceholderText(const ir::Placeholder& placeholder,
                               const TaskIdentity& task) {
  switch (placeholder.kind) {
    case Kind::kJobName:
      return task.run.pipeline;
    case Kind::kJobResourceName:
      return absl::StrCat(task.run.pipeline, "-", task.run.id);
    case Kind::kJobUuid:
      return task.run.id;
    case Kind::kJobCreateTime:
    case Kind::kJobScheduleTime:
      return task.run.create_time;
    case Kind::kTaskName:
      return std::string(task.name);
    case Kind::kTaskUuid:
      return absl::StrCat(task.run.id, "-", task.id);
    case Kind::kPipelineRoot:
      return task.run.folder;
    case Kind::kWorkspacePath:
      return task.run.workspace;
    default:
      return placeholder.text;
  }
}

Json ExpandConstant(
    const Json& constant, const TaskIdentity& task,
    absl::FunctionRef<const Json*(const std::string& name)> find_input) {
  const auto expand = [&](const std::string& text) {
    std::string result;
    for (const ir::Placeholder& part : ir::ParseText(text)) {
      const Json* input =
          part.kind == Kind::kInputParameter ? find_input(part.name) : nullptr;
      result += input != nullptr ? ir::ParameterText(*input)
                                 : RunPlaceholderText(part, task);
    }
    return result;
  };
  if (constant.is_string())
    return expand(constant.get_ref<const std::string&>());
  if (!constant.is_structured()) return constant;
  Json result(constant.type());
  for (auto item = constant.begin(); item != constant.end(); ++item) {
    Json& place = constant.is_array() ? result.emplace_back()
                                      : result[expand(item.key())];
    place = ExpandConstant(*item, task, find_input);
  }
  return result;
}

}  // namespace penstock::runner::internal
