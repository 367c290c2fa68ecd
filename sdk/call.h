// Tasks whose ports are named at run time. The compiler reports the mistakes
// that a generated class would not let build.
//
//   auto train = p.Add(Call{component, {{"data", data}, {"rate", 0.1}}});
//   p.Add(SubPipeline{"publish", Publish, {{"model", train.Output("model")}}});

#ifndef PENSTOCK_SDK_CALL_H_
#define PENSTOCK_SDK_CALL_H_

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "penstock/sdk/component.h"
#include "penstock/sdk/graph/expression.h"
#include "penstock/sdk/task.h"
#include "penstock/sdk/value.h"

namespace penstock {

class Pipeline;

// An input's name, as its spec or the IR has it, and a value or a constant.
class Argument {
 public:
  template <typename U>
    requires internal::ValueType<internal::Natural<U>>
  Argument(std::string name, const U& value)
      : name_(std::move(name)), expr_(internal::ToExpr(value)) {}

  const std::string& name() const { return name_; }
  friend const internal::ExprPtr& ExprOf(const Argument& argument) {
    return argument.expr_;
  }

 private:
  std::string name_;
  internal::ExprPtr expr_;
};

// A use of a component that was loaded at run time.
struct Call {
  class Task : public ContainerTask<Task> {
   public:
    using ContainerTask::ContainerTask;
  };

  std::shared_ptr<const Component> component;
  std::vector<Argument> arguments = {};
};

// A use of a pipeline function as one step. Its Input calls give the arguments,
// and its Output calls become the task's outputs.
struct SubPipeline {
  class Task : public PipelineTask<Task> {
   public:
    using PipelineTask::PipelineTask;
  };

  std::string name;
  std::function<void(Pipeline&)> build;
  std::vector<Argument> arguments = {};
};

}  // namespace penstock

#endif  // PENSTOCK_SDK_CALL_H_
