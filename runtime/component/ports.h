// The types of a C++ component's inputs and outputs. The generated Args and
// Results structs are made of these and of plain values:
//
//   absl::Status RunTrain(const TrainArgs& in, TrainResults& out) {
//     Model model = Fit(in.data.path, in.rate);
//     model.Save(out.model.path);
//     out.model.metadata.Set("rate", in.rate);
//     out.accuracy = model.accuracy();
//     return absl::OkStatus();
//   }
//
// All are ordinary values, so a unit test can fill them in and call the body.

#ifndef PENSTOCK_RUNTIME_COMPONENT_PORTS_H_
#define PENSTOCK_RUNTIME_COMPONENT_PORTS_H_

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "penstock/runtime/component/metadata.h"

namespace penstock {

// A file or folder that an earlier task or an importer provides.
struct InputArtifact {
  // Where to read it. Nothing is there if its producer wrote nothing.
  std::string path;
  std::string uri;
  Metadata metadata;
};

// A file or folder for the body to write. Only `metadata` may be changed.
struct OutputArtifact {
  // Where to write it. The parent folder exists and the path itself does not.
  std::string path;
  // Where later tasks will find it.
  std::string uri;
  Metadata metadata;
  // The output's name and schema, such as "system.Metrics". Empty if unknown.
  std::string name = {};
  std::string type = {};
};

// An output parameter. The task fails if its body never assigns one.
template <typename T>
class Result {
 public:
  Result& operator=(T value) {
    value_ = std::move(value);
    return *this;
  }

  // Assigning 2.7 to an integer, or "false" to a Boolean, does not compile,
  // since C++ would silently convert it to another value.
  template <typename U>
    requires(std::integral<T> &&
             (std::floating_point<U> || std::is_pointer_v<U>))
  Result& operator=(U value) = delete;

  bool has_value() const { return value_.has_value(); }

  // Throws std::bad_optional_access if nothing was assigned.
  const T& value() const { return value_.value(); }

 private:
  std::optional<T> value_;
};

// How the tasks that an exit task watches over ended.
struct TaskStatus {
  // Kubeflow's backends differ in their word for success.
  bool succeeded() const {
    return state == "SUCCEEDED" || state == "COMPLETE" || state == "CACHED";
  }

  std::string state;
  std::string run_name;
  std::string task_name;
  // A google.rpc.Code. It is 0, with no message, if the backend gave none.
  int64_t error_code = 0;
  std::string error_message;
};

}  // namespace penstock

#endif  // PENSTOCK_RUNTIME_COMPONENT_PORTS_H_
