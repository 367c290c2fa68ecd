// The steps of Verify(), and what they learn for each other.

#ifndef PENSTOCK_COMPILER_IR_VERIFY_VERIFICATION_H_
#define PENSTOCK_COMPILER_IR_VERIFY_VERIFICATION_H_

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "penstock/compiler/ir/document.h"
#include "penstock/compiler/ir/internal/maps.h"
#include "penstock/compiler/ir/placeholder.h"
#include "penstock/compiler/ir/verify/reporter.h"

namespace penstock::ir::internal {

using Type = ml_pipelines::ParameterType::ParameterTypeEnum;
using ParameterSpec = ml_pipelines::ComponentInputsSpec::ParameterSpec;
using ParameterSource = ml_pipelines::TaskInputsSpec::InputParameterSpec;
using Task = ml_pipelines::PipelineTaskSpec;

// The type of a value that only a run knows. It matches every type.
inline constexpr Type kAnyType =
    ml_pipelines::ParameterType::PARAMETER_TYPE_ENUM_UNSPECIFIED;

// An input or output of a component.
struct Port {
  enum class Kind {
    kInputParameter,
    kInputArtifact,
    kOutputParameter,
    kOutputArtifact
  };

  Kind kind;
  std::string name;

  bool IsInput() const { return kind <= Kind::kInputArtifact; }
  bool IsDeclaredBy(const ml_pipelines::ComponentSpec& component) const;
  bool IsPassedBy(const Task& task) const;
  auto operator<=>(const Port&) const = default;
};

// Ports that something refers to, each with the first place where it does.
using References = std::map<Port, Path>;

struct Component {
  std::string_view name;  // Empty for the root.
  const ml_pipelines::ComponentSpec* spec;
  bool is_root = false;

  // Inputs without a default.
  std::vector<Port> required;
  // Inputs that it reads but does not declare, so its tasks must pass them.
  References undeclared;
  // The tasks of its DAG, sorted by name.
  Entries<Task> tasks;
  // The component of each of those tasks, or null if it is unknown.
  std::vector<Component*> callees;

  Path path() const {
    return is_root ? Path() / "root" : Path() / "components" / name;
  }
};

// A parameter in an executor's Kubernetes settings.
struct KubernetesParameter {
  Path path;
  ParameterSource source;
};

struct Verification {
  const Document& document;
  Reporter& report;
  // The components are sorted by name, and the root comes last.
  std::vector<Component> components;
  absl::flat_hash_map<std::string_view, size_t> component_index;
  // The inputs that get a loop's item. Groups pass an item down under the same
  // name, and the Python SDK only guesses the type that it declares for it.
  absl::flat_hash_set<std::string_view> loop_items;
  // The parameters of each executor's settings, by the executor's label.
  absl::flat_hash_map<std::string_view, std::vector<KubernetesParameter>>
      kubernetes;

  // Returns null if no component has the name.
  Component* FindComponent(std::string_view name);
};

// ---- The steps, in order ----

// Checks that a file can hold every text and number.
void VerifyEncoding(const Document& document, Reporter& report);
// Checks the Kubernetes settings, and fills `Verification::kubernetes`.
void VerifyPlatform(Verification& verification);
// Checks each executor against the components that it implements. An input that
// it reads and they do not declare goes into `Component::undeclared`.
void VerifyExecutors(Verification& verification);
// Checks the tasks and outputs of one DAG, and adds to its `undeclared` too.
void VerifyDag(Component& dag, Verification& verification);

// ---- Rules that several steps share ----

// Whether an input of type `wanted` takes a value of type `given`.
bool Accepts(Type wanted, Type given);
Type TypeOfValue(const google::protobuf::Value& value);
std::string TypeName(Type type);

// Whether the input's literals, if it has any, allow `value`. Null is allowed.
bool Allows(const ParameterSpec& input, const google::protobuf::Value& value);

// Adds what the placeholders in the argument refer to.
void AddReferences(const Placeholder& placeholder, const Path& path,
                   References& references);
void AddReferences(const google::protobuf::Value& value, const Path& path,
                   References& references);

// Reports that `component` has no such `port`.
Diagnostic& ReportUnknownPort(const Port& port, const Component& component,
                              const Path& path, Reporter& report);

}  // namespace penstock::ir::internal

#endif  // PENSTOCK_COMPILER_IR_VERIFY_VERIFICATION_H_
