// Handles of what a pipeline holds: tasks and scopes. They are cheap to copy,
// and every copy refers to the same step.

#ifndef PENSTOCK_SDK_TASK_H_
#define PENSTOCK_SDK_TASK_H_

#include <memory>
#include <source_location>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "penstock/sdk/graph/expression.h"
#include "penstock/sdk/graph/ids.h"
#include "penstock/sdk/settings.h"
#include "penstock/sdk/value.h"

namespace penstock {
namespace internal {

struct Graph;

struct NodeRef {
  std::shared_ptr<Graph> graph;
  StepId id = kRootScope;
};

void AddSetting(const NodeRef& node, Setting setting);
void AddWait(const NodeRef& node, const NodeRef& earlier, Site site);
void AllowFailure(const NodeRef& node, Site site);
ExprPtr SuccessOf(const NodeRef& node, Site site);
ExprPtr OutputOf(const NodeRef& node, OutputId output);
ExprPtr OutputOf(const NodeRef& node, std::string_view name, const Type& type,
                 Site site);

}  // namespace internal

// Any task or scope, as something to wait for.
class Step {
 public:
  explicit Step(internal::NodeRef node) : node_(std::move(node)) {}

  friend const internal::NodeRef& NodeOf(const Step& step) {
    return step.node_;
  }
  friend void AddSetting(const Step& step, internal::Setting setting) {
    internal::AddSetting(step.node_, std::move(setting));
  }

 private:
  internal::NodeRef node_;
};

// Whether `task`, which is marked MayFail(), has run and succeeded.
inline Value<bool> Succeeded(
    const Step& task, internal::Site site = std::source_location::current()) {
  return Value<bool>(internal::SuccessOf(NodeOf(task), site));
}

// What every handle can do. Setters return the handle, so they chain.
template <typename Self>
class StepHandle : public Step {
 public:
  using Step::Step;

  // Starts only when `earlier` has succeeded. For a task inside a loop or a
  // group that this one is not in, waits for all of that loop or group.
  Self After(const Step& earlier,
             internal::Site site = std::source_location::current()) {
    internal::AddWait(NodeOf(*this), NodeOf(earlier), site);
    return static_cast<Self&>(*this);
  }

  // What Kubeflow's UI calls it.
  Self DisplayName(const std::string& name,
                   internal::Site site = std::source_location::current()) {
    AddSetting(*this, {internal::Setting::Kind::kDisplayName, "",
                       internal::MakeConstant(name), site});
    return static_cast<Self&>(*this);
  }
};

// A loop, a chain of branches, an exit scope or a group.
class Scope : public StepHandle<Scope> {
 public:
  using StepHandle::StepHandle;
};

// What the handle of every task can do.
template <typename Self>
class TaskHandle : public StepHandle<Self> {
 public:
  using StepHandle<Self>::StepHandle;

  // Runs even if what it waits for has failed. An input that a failed task
  // would have given gets its default, so it needs one.
  Self IgnoreUpstreamFailure(
      internal::Site site = std::source_location::current()) {
    AddSetting(*this, {internal::Setting::Kind::kIgnoreUpstreamFailure, "",
                       internal::MakeConstant(true), site});
    return static_cast<Self&>(*this);
  }

  // An output by its name. The compiler checks the name and the type.
  template <typename T = Open>
  Value<T> Output(std::string_view name,
                  internal::Site site = std::source_location::current()) const {
    return Value<T>(
        internal::OutputOf(NodeOf(*this), name, internal::TypeOf<T>(), site));
  }

 protected:
  template <typename T>
  Value<T> OutputAt(int index) const {
    return Value<T>(
        internal::OutputOf(NodeOf(*this), internal::OutputId(index)));
  }
};

// The bases of generated handles: for a container, and for a pipeline.
template <typename Self>
class ContainerTask : public TaskHandle<Self>, public ContainerSetters<Self> {
 public:
  using TaskHandle<Self>::TaskHandle;

  // Lets the task fail, after its retries, without failing the run. What needs
  // its outputs is then skipped, and a loop drops that iteration's results.
  // Such a task takes no CacheKey, and none with IgnoreUpstreamFailure may
  // depend on it in a way that would skip it.
  Self MayFail(internal::Site site = std::source_location::current()) {
    internal::AllowFailure(NodeOf(*this), site);
    return static_cast<Self&>(*this);
  }

  // Whether a task that may fail has run and succeeded. An output of the same
  // name hides this method, and Succeeded(task) then gives the same.
  //
  // Where a test has shown this to be true, reading the task, or a task that it
  // needed, skips nothing. That is so in the branch of the test, later in the
  // same test, and in the branches after If(!task.succeeded()).
  Value<bool> succeeded(
      internal::Site site = std::source_location::current()) const {
    return Succeeded(*this, site);
  }
};

template <typename Self>
class PipelineTask : public TaskHandle<Self>, public RunSetters<Self> {
 public:
  using TaskHandle<Self>::TaskHandle;
};

}  // namespace penstock

#endif  // PENSTOCK_SDK_TASK_H_
