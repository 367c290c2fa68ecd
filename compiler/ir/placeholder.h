// The placeholders in commands and constants, as a tree.

#ifndef PENSTOCK_COMPILER_IR_PLACEHOLDER_H_
#define PENSTOCK_COMPILER_IR_PLACEHOLDER_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace penstock::ir {

inline constexpr int kMaxPlaceholderDepth = 100;

struct Placeholder {
  enum class Kind {
    kText,           // Literal text, which may hold unknown placeholders.
    kExecutorInput,  // {{$}}

    kInputParameter,  // {{$.inputs.parameters['name']}}
    kInputArtifacts,  // {{$.inputs.artifacts['name']}}
    kInputUri,        // {{$.inputs.artifacts['name'].uri}}
    kInputPath,       // {{$.inputs.artifacts['name'].path}}
    kInputMetadata,   // {{$.inputs.artifacts['name'].metadata}}, or ['key']

    kOutputParameterFile,  // {{$.outputs.parameters['name'].output_file}}
    kOutputArtifacts,      // {{$.outputs.artifacts['name']}}
    kOutputUri,            // {{$.outputs.artifacts['name'].uri}}
    kOutputPath,           // {{$.outputs.artifacts['name'].path}}
    kOutputMetadata,  // {{$.outputs.artifacts['name'].metadata}}, or ['key']
    kExecutorOutputFile,  // {{$.outputs.output_file}}

    kJobName,          // {{$.pipeline_job_name}}
    kJobResourceName,  // {{$.pipeline_job_resource_name}}
    kJobUuid,          // {{$.pipeline_job_uuid}}
    kJobCreateTime,    // {{$.pipeline_job_create_time_utc}}
    kJobScheduleTime,  // {{$.pipeline_job_schedule_time_utc}}
    kTaskName,         // {{$.pipeline_task_name}}
    kTaskUuid,         // {{$.pipeline_task_uuid}}
    kPipelineRoot,     // {{$.pipeline_root}}
    kWorkspacePath,    // {{$.workspace_path}}

    kConcat,     // `items`, joined into one argument.
    kIfPresent,  // `items` if the input `name` is given, else `else_items`.
  };

  Kind kind = Kind::kText;
  // As it was written. Empty for kConcat and kIfPresent.
  std::string text;
  // The input or output that it refers to.
  std::string name;
  // For metadata: one key, or nothing for all of it.
  std::optional<std::string> key;
  // In a branch of kIfPresent, each is an argument of its own.
  std::vector<Placeholder> items;
  std::vector<Placeholder> else_items;

  bool operator==(const Placeholder&) const = default;
};

// The sort of port that a placeholder names.
struct PortSort {
  bool is_input;
  bool is_artifact;
};

// Returns nothing if the placeholder itself, apart from its items, reads or
// writes no port.
std::optional<PortSort> PortSortOf(const Placeholder& placeholder);

// Splits text, such as a constant's, into literal parts and {{$...}}
// placeholders. Their `text`s, joined, are `text` again.
std::vector<Placeholder> ParseText(std::string_view text);

// Parses one element of a command or its arguments, which may also be the JSON
// form of Concat or IfPresent. Text of several parts becomes a kConcat. Fails
// on an ill-formed IfPresent and on nesting past the limit.
absl::StatusOr<Placeholder> ParseElement(std::string_view element);

}  // namespace penstock::ir

#endif  // PENSTOCK_COMPILER_IR_PLACEHOLDER_H_
