// The component's side of Kubeflow's executor contract. Only the generated
// main() of a C++ component uses it:
//
//   Executor executor(argc, argv);
//   executor.Input("rate", in.rate);
//   executor.Output("accuracy", out.accuracy);
//   return executor.Run([&] { return RunTrainModel(in, out); });
//
// While all goes well, the executor calls only abseil's inline functions, so
// that a program need not load abseil. See runtime/component/startup/defs.bzl.

#ifndef PENSTOCK_RUNTIME_COMPONENT_CONTRACT_EXECUTOR_H_
#define PENSTOCK_RUNTIME_COMPONENT_CONTRACT_EXECUTOR_H_

#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "penstock/runtime/component/contract/spec_data.h"
#include "penstock/runtime/component/ports.h"

namespace penstock::internal {

// Faults in the command line or the ports are held until Run, which reports
// them all. The parameter types are std::string, int64_t, double, bool, a
// std::vector of one of those, nlohmann::json, and a spec's structs and enums.
class Executor {
 public:
  // Takes `--executor-input JSON [--env NAME=VALUE]...` and sets the variables.
  // flags.h has the other flags.
  Executor(int argc, const char* const* argv);
  ~Executor();

  // Fills `value` now. T is a parameter type or TaskStatus.
  template <typename T>
  void Input(std::string_view name, T& value);
  template <SpecData T>
  void Input(std::string_view name, T& value) {
    InputData(name, SinkFor(value));
  }
  void Input(std::string_view name, InputArtifact& artifact);
  void Input(std::string_view name, std::vector<InputArtifact>& artifacts);

  template <typename T>
  void Input(std::string_view name, std::optional<T>& value) {
    if (HasInput(name)) Input(name, value.emplace());
  }

  // Registers an output. Run reads it after the body, so it must live until
  // then.
  template <typename T>
  void Output(std::string_view name, const Result<T>& result);
  template <SpecData T>
  void Output(std::string_view name, const Result<T>& result) {
    OutputData(name, SourceFor(result));
  }
  void Output(std::string_view name, OutputArtifact& artifact);

  // Calls `body` and records the outputs. Returns the exit status: 0, or 1 with
  // the reasons on standard error and no outputs recorded. Where `--retry`
  // applies, new processes of this program call their body instead.
  int Run(const std::function<absl::Status()>& body);

 private:
  struct State;

  bool HasInput(std::string_view name) const;
  void InputData(std::string_view name, const DataSink& sink);
  void OutputData(std::string_view name, const DataSource& source);

  std::unique_ptr<State> state_;
};

}  // namespace penstock::internal

#endif  // PENSTOCK_RUNTIME_COMPONENT_CONTRACT_EXECUTOR_H_
