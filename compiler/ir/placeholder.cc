#include "penstock/compiler/ir/placeholder.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "nlohmann/json.hpp"
#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/sdk/base/json_depth.h"
#include "penstock/sdk/base/status.h"

namespace penstock::ir {
namespace {

using ::penstock::internal::NestsPast;

using Kind = Placeholder::Kind;
using nlohmann::json;

constexpr std::string_view kOpen = "{{$";
constexpr std::string_view kClose = "}}";

constexpr std::pair<std::string_view, Kind> kFixedForms[] = {
    {"", Kind::kExecutorInput},
    {".outputs.output_file", Kind::kExecutorOutputFile},
    {".pipeline_job_name", Kind::kJobName},
    {".pipeline_job_resource_name", Kind::kJobResourceName},
    {".pipeline_job_uuid", Kind::kJobUuid},
    {".pipeline_job_create_time_utc", Kind::kJobCreateTime},
    {".pipeline_job_schedule_time_utc", Kind::kJobScheduleTime},
    {".pipeline_task_name", Kind::kTaskName},
    {".pipeline_task_uuid", Kind::kTaskUuid},
    {".pipeline_root", Kind::kPipelineRoot},
    {".workspace_path", Kind::kWorkspacePath},
};

// What stands before and after ['name'].
constexpr struct {
  std::string_view before;
  std::string_view after;
  Kind kind;
} kNamedForms[] = {
    {".inputs.parameters", "", Kind::kInputParameter},
    {".inputs.artifacts", "", Kind::kInputArtifacts},
    {".inputs.artifacts", ".uri", Kind::kInputUri},
    {".inputs.artifacts", ".path", Kind::kInputPath},
    {".inputs.artifacts", ".metadata", Kind::kInputMetadata},
    {".outputs.parameters", ".output_file", Kind::kOutputParameterFile},
    {".outputs.artifacts", "", Kind::kOutputArtifacts},
    {".outputs.artifacts", ".uri", Kind::kOutputUri},
    {".outputs.artifacts", ".path", Kind::kOutputPath},
    {".outputs.artifacts", ".metadata", Kind::kOutputMetadata},
};

// Takes ['name'] or ["name"] from the front of `text`.
std::optional<std::string> ConsumeSubscript(std::string_view& text) {
  if (!text.starts_with("['") && !text.starts_with("[\"")) return std::nullopt;
  const size_t end = text.find(text[1] == '"' ? "\"]" : "']", 2);
  if (end == text.npos) return std::nullopt;
  std::string name(text.substr(2, end - 2));
  text.remove_prefix(end + 2);
  return name;
}

// `text` reaches from kOpen to kClose.
std::optional<Placeholder> Recognize(std::string_view text) {
  const std::string_view body =
      absl::StripSuffix(absl::StripPrefix(text, kOpen), kClose);
  for (const auto& [form, kind] : kFixedForms) {
    if (body == form) return Placeholder{kind, std::string(text)};
  }
  for (const auto& [before, after, kind] : kNamedForms) {
    std::string_view rest = body;
    if (!absl::ConsumePrefix(&rest, before)) continue;
    std::optional<std::string> name = ConsumeSubscript(rest);
    if (!name || !absl::ConsumePrefix(&rest, after)) continue;
    std::optional<std::string> key;
    if (after == ".metadata") key = ConsumeSubscript(rest);
    if (rest.empty()) {
      return Placeholder{kind, std::string(text), *std::move(name),
                         std::move(key)};
    }
  }
  return std::nullopt;
}

bool OpensObjectWith(std::string_view text, std::string_view quoted_key) {
  return absl::ConsumePrefix(&text, "{") &&
         absl::StripLeadingAsciiWhitespace(text).starts_with(quoted_key);
}

bool IsConcat(const json& form) {
  return form.size() == 1 && form.contains("Concat") &&
         form["Concat"].is_array();
}

absl::Status TooDeep() {
  return absl::InvalidArgumentError(absl::StrCat(
      "placeholders nest more than ", kMaxPlaceholderDepth, " deep"));
}

absl::StatusOr<Placeholder> FromText(std::string_view element, int depth);
absl::StatusOr<Placeholder> FromJson(const json& form, int depth);

absl::StatusOr<std::vector<Placeholder>> Items(const json& items, int depth) {
  std::vector<Placeholder> result;
  if (items.is_array()) {
    for (const json& item : items) {
      PENSTOCK_ASSIGN_OR_RETURN(result.emplace_back(), FromJson(item, depth));
    }
  } else if (!items.is_null()) {
    PENSTOCK_ASSIGN_OR_RETURN(result.emplace_back(), FromJson(items, depth));
  }
  return result;
}

absl::StatusOr<Placeholder> IfPresent(const json& body, int depth) {
  if (!body.contains("InputName") || !body["InputName"].is_string()) {
    return absl::InvalidArgumentError("IfPresent needs an 'InputName' string");
  }
  Placeholder result{.kind = Kind::kIfPresent};
  for (const auto& [key, value] : body.items()) {
    if (key == "InputName") {
      value.get_to(result.name);
    } else if (key == "Then") {
      PENSTOCK_ASSIGN_OR_RETURN(result.items, Items(value, depth + 1));
    } else if (key == "Else") {
      PENSTOCK_ASSIGN_OR_RETURN(result.else_items, Items(value, depth + 1));
    } else {
      return absl::InvalidArgumentError(
          absl::StrCat("IfPresent has the unknown key ", Quoted(key), "; ",
                       DidYouMean(key, {"InputName", "Then", "Else"})));
    }
  }
  return result;
}

absl::StatusOr<Placeholder> FromJson(const json& form, int depth) {
  if (form.is_string()) {
    return FromText(form.get_ref<const std::string&>(), depth);
  }
  if (form.is_number() || form.is_boolean()) {
    return Placeholder{Kind::kText, form.dump()};
  }
  if (depth >= kMaxPlaceholderDepth) return TooDeep();
  if (IsConcat(form)) {
    Placeholder result{.kind = Kind::kConcat};
    PENSTOCK_ASSIGN_OR_RETURN(result.items, Items(form["Concat"], depth + 1));
    return result;
  }
  if (form.size() == 1 && form.contains("IfPresent")) {
    return IfPresent(form["IfPresent"], depth);
  }
  return absl::InvalidArgumentError(
      "a part of a placeholder must be text, one Concat or one IfPresent");
}

absl::StatusOr<Placeholder> FromText(std::string_view element, int depth) {
  const bool if_present = OpensObjectWith(element, "\"IfPresent\"");
  if (if_present || OpensObjectWith(element, "\"Concat\"")) {
    // Each level of IfPresent takes three of JSON: two objects and a list.
    if (NestsPast(element, 3 * kMaxPlaceholderDepth)) return TooDeep();
    const json form = json::parse(element, nullptr, /*allow_exceptions=*/false);
    if (if_present && form.is_discarded()) {
      return absl::InvalidArgumentError("IfPresent is not valid JSON");
    }
    if (if_present || IsConcat(form)) return FromJson(form, depth);
  }
  std::vector<Placeholder> parts = ParseText(element);
  if (parts.empty()) return Placeholder{};
  if (parts.size() == 1) return std::move(parts.front());
  return Placeholder{.kind = Kind::kConcat, .items = std::move(parts)};
}

}  // namespace

std::optional<PortSort> PortSortOf(const Placeholder& placeholder) {
  switch (placeholder.kind) {
    case Kind::kInputParameter:
      return PortSort{.is_input = true, .is_artifact = false};
    case Kind::kInputArtifacts:
    case Kind::kInputUri:
    case Kind::kInputPath:
    case Kind::kInputMetadata:
      return PortSort{.is_input = true, .is_artifact = true};
    case Kind::kOutputParameterFile:
      return PortSort{.is_input = false, .is_artifact = false};
    case Kind::kOutputArtifacts:
    case Kind::kOutputUri:
    case Kind::kOutputPath:
    case Kind::kOutputMetadata:
      return PortSort{.is_input = false, .is_artifact = true};
    default:
      return std::nullopt;
  }
}

std::vector<Placeholder> ParseText(std::string_view text) {
  std::vector<Placeholder> parts;
  size_t done = 0;
  const auto add_text_up_to = [&](size_t end) {
    if (end == done) return;
    parts.push_back({Kind::kText, std::string(text.substr(done, end - done))});
  };
  size_t open = text.find(kOpen);
  while (open != text.npos) {
    const size_t close = text.find(kClose, open);
    if (close == text.npos) break;
    // In "{{$a {{$b}}", the braces close the later placeholder.
    open = text.rfind(kOpen, close);
    const size_t end = close + kClose.size();
    if (auto placeholder = Recognize(text.substr(open, end - open))) {
      add_text_up_to(open);
      parts.push_back(*std::move(placeholder));
      done = end;
    }
    open = text.find(kOpen, end);
  }
  add_text_up_to(text.size());
  return parts;
}

absl::StatusOr<Placeholder> ParseElement(std::string_view element) {
  return FromText(element, 0);
}

}  // namespace penstock::ir
