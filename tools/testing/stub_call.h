// Carries one attempt of a task between the runner and a stub's typed structs.
// Generated NAME.stub.h headers use it.

#ifndef PENSTOCK_TOOLS_TESTING_STUB_CALL_H_
#define PENSTOCK_TOOLS_TESTING_STUB_CALL_H_

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "penstock/runtime/component/contract/spec_data.h"
#include "penstock/runtime/component/ports.h"
#include "penstock/sdk/component.h"
#include "penstock/tools/testing/stub_artifact_list.h"

namespace penstock::runner {
struct Ports;
namespace internal {
struct Launch;
}  // namespace internal
}  // namespace penstock::runner

namespace penstock::internal {

// The generated header NAME.stub.h specializes this template with the structs
// Args and Results, and with Bind().
template <typename Class>
struct StubPorts {
  static_assert(sizeof(Class) == 0, "include this component's NAME.stub.h");
};

// Carries the inputs and outputs of one call of a stub. A port has the type
// that its spec declares, whether the IR passes a value or a file.
class StubCall {
 public:
  // `outputs` starts with the places of the artifacts. All must outlive it.
  StubCall(const runner::internal::Launch& launch, runner::Ports& outputs)
      : launch_(launch), outputs_(outputs) {}

  // Each of these reads an input, and leaves `value` as it is if the input is
  // absent.
  template <typename T>
  void Input(const std::string& key, T& value);
  template <SpecData T>
  void Input(const std::string& key, T& value) {
    if (HasInput(key)) InputData(key, SinkFor(value));
  }
  void Input(const std::string& key, InputArtifact& value);
  void Input(const std::string& key, std::vector<InputArtifact>& value);
  template <typename T>
  void Input(const std::string& key, std::optional<T>& value) {
    if (HasInput(key)) Input(key, value.emplace());
  }

  // Registers an output. Run() reads it, so it must live until then.
  template <typename T>
  void Output(const std::string& key, const Result<T>& result);
  template <SpecData T>
  void Output(const std::string& key, const Result<T>& result) {
    OutputData(key, SourceFor(result));
  }
  void Output(const std::string& key, OutputArtifact& artifact);
  void Output(const std::string& key, StubArtifactList& list);

  // Calls `body`, and records the outputs if it succeeds.
  absl::Status Run(const std::function<absl::Status()>& body);

  // Returns a fault of the test itself, such as an output that the stub never
  // set.
  const absl::Status& mistake() const { return mistake_; }

 private:
  bool HasInput(const std::string& key) const;
  void InputData(const std::string& key, const DataSink& sink);
  void OutputData(const std::string& key, const DataSource& source);
  void Check(const char* side, const std::string& key,
             const absl::Status& status);

  const runner::internal::Launch& launch_;
  runner::Ports& outputs_;
  std::vector<std::function<void()>> recorders_;
  absl::Status mistake_;
};

struct Stub {
  std::shared_ptr<const Component> component;
  // Calls the stub, and sets `args` to the Args that it was called with.
  std::function<absl::Status(StubCall&, std::shared_ptr<const void>& args)> run;
};

}  // namespace penstock::internal

#endif  // PENSTOCK_TOOLS_TESTING_STUB_CALL_H_
