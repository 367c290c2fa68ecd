// The parts of Penstock's IR that are there only because a cluster needs them.
//
// A connector is a small shell step that carries a value past a defect of
// Kubeflow's backend. It is standard IR, so any engine can run it. Its result
// follows from its inputs alone, so the local runner works that out without
// starting a process. Connectors, and the groups that the compiler adds with
// them, are no tasks of the user's: reports and task paths leave them out.
//
// docs/internals/backend.md says which defect each of them avoids.

#ifndef PENSTOCK_COMPILER_IR_CONNECTORS_H_
#define PENSTOCK_COMPILER_IR_CONNECTORS_H_

#include <optional>
#include <string_view>

namespace penstock::ir {

// The key of a connector's task, or of such a group, begins with this. No name
// that a user chose has two dashes in a row.
inline constexpr std::string_view kHiddenTaskPrefix = "penstock--";

inline bool IsHiddenTask(std::string_view key) {
  return key.starts_with(kHiddenTaskPrefix);
}

// Each reads "input" and writes "output", unless it says otherwise.
enum class Connector {
  // Gives a parameter back. It gives null for an optional one that is absent.
  kPassValue,
  // Gives an artifact back, on a cluster as a copy with the same metadata.
  kPassArtifact,
  // Joins the texts of "input-0", "input-1" and so on. Unless the output is a
  // string, they are JSON, and each odd one is text inside a JSON string.
  kJoin,
  // Turns a list of artifacts into a list of dicts, each with a "uri" and an
  // "index".
  kDescribe,
  // Gives the artifact for the dict "description", whose URI "input" imports.
  kRestore,
  // Turns each item of a list into {"item": ITEM, "repeat": N}, where N counts
  // the equal items before it.
  kNumberItems,
  // Turns each item of a list into {"index": N, "item": ITEM}.
  kIndexItems,
  // Gives the list of the integers from 0 to below "input".
  kCountUp,
  // Gives the URI under which an importer of the text "input" has its artifact.
  kResolveUri,
  // Gives a URI that lies beside the folders of the pipeline's runs.
  kLocateBucket,
  // Gives the final status "input" as that of the task "task", in the "state"
  // that the task's own steps vouch for.
  kSettleStatus,
  // Has no ports and does nothing.
  kNothing,
  // Gives a placeholder for each of "output-0", "output-1" and so on, in the
  // place of a step that was skipped. That of a Boolean is false.
  kStandIn,
  // Tells whether all of "input-0", "input-1" and so on are true.
  kAll,
  // Gives those items of a list for which the list "kept" has true.
  kKeep,
  // Joins a list of lists into one.
  kFlatten,
  // Counts how often a list has true, and fails if that is less than "least".
  // Its message names the "loop".
  kAtLeast,
};

// The input by which a loop gives its body a numbered item has this suffix. The
// only field that is selected from it is "item".
inline constexpr std::string_view kNumberedItemSuffix = "penstock--numbered";

inline bool IsNumberedItem(std::string_view input) {
  return input.ends_with(kNumberedItemSuffix);
}

// The greatest input of kCountUp.
inline constexpr int kMaxCount = 1'000'000;

// A connector's command is {"sh", "-ec", SCRIPT, NAME, ...}, with this name.
std::string_view ConnectorName(Connector connector);
std::optional<Connector> FindConnector(std::string_view name);

// A command {"sh", "-c", SCRIPT, kClusterWrapper, ..., "--", COMMAND...} does
// for COMMAND what only a cluster needs. The local runner starts COMMAND.
inline constexpr std::string_view kClusterWrapper = "penstock--wrapper";

// These flags ask the same of a C++ component's program, and the local runner
// leaves them out too. The value of the first is COUNT,INITIAL_SECONDS,FACTOR,
// LIMIT_SECONDS: the first pod of a task then makes the retries itself.
inline constexpr char kRetryFlag[] = "--retry";
// Its value is OUTPUT=PARAMETER, and it may be repeated. After the body has
// succeeded, the string output PARAMETER gets the URI of the artifact OUTPUT.
inline constexpr char kWriteUriFlag[] = "--write-uri";

// Its value is a JSON object with a placeholder for each output parameter. If
// the last attempt fails, the program gives those, and ends with status 0.
inline constexpr char kMayFailFlag[] = "--may-fail";

// A component with this Boolean output may fail. A wrapper or kMayFailFlag then
// makes it false, and the task succeeds. The local runner does so by itself.
inline constexpr char kSucceededOutput[] = "penstock-succeeded";
// A condition that reads inputs with this prefix skips a step which needs a
// task that has failed in that way.
inline constexpr std::string_view kNeedInputPrefix = "penstock--needs-";

// A task may pass an input that its component does not declare. Those whose
// names have this prefix are for a cluster, and the local runner drops them.
inline constexpr std::string_view kClusterInputPrefix = "penstock-";
// A task with this input is an exit task, or ignores upstream failure, though
// a hidden group around it has the trigger policy which says so.
inline constexpr char kExitTaskInput[] = "penstock-exit-task";
// This input artifact makes a cluster open the bucket of earlier runs.
inline constexpr char kBucketInput[] = "penstock-bucket";

// The output parameter with this prefix and the name of an output artifact has
// that artifact's URI. The local runner fills it in by itself.
inline constexpr std::string_view kUriOutputPrefix = "penstock-uri-";

// In an importer's metadata, this tells it from other importers of that URI.
inline constexpr char kImporterNameKey[] = "penstock_importer";

}  // namespace penstock::ir

#endif  // PENSTOCK_COMPILER_IR_CONNECTORS_H_
