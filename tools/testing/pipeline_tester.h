// Unit tests for pipelines: runs a pipeline's IR in this process, with a typed
// stub in the place of each component. See docs/guide/test.md.
//
//   #include "steps/train.stub.h"
//
//   PipelineTester tester(Sweep);
//   tester.Stub<Train>([](const auto& in, auto& out) { out.score = in.rate; });
//   const TestRun run = tester.Run({{"rates", List{0.1, 0.5}}});
//   ASSERT_TRUE(run.Succeeded());
//   EXPECT_EQ(run.Calls<Train>().at(1).rate, 0.5);

#ifndef PENSTOCK_TOOLS_TESTING_PIPELINE_TESTER_H_
#define PENSTOCK_TOOLS_TESTING_PIPELINE_TESTER_H_

#include <functional>
#include <memory>
#include <source_location>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "gtest/gtest.h"
#include "penstock/runtime/component/contract/spec_data.h"
#include "penstock/sdk/pipeline.h"
#include "penstock/tools/testing/stub_call.h"

namespace penstock {
namespace internal {
struct StubbedRun;
}  // namespace internal

// What a stub for a generated class takes, and what it fills in.
template <typename Class>
using ArgsOf = typename internal::StubPorts<Class>::Args;
template <typename Class>
using ResultsOf = typename internal::StubPorts<Class>::Results;

// A finished run. Its artifacts are deleted with its last copy.
class TestRun {
  using Site = std::source_location;

 public:
  // When these fail, they describe the run.
  ::testing::AssertionResult Succeeded() const;
  // The first failure's message, which names its task, must hold `text`.
  ::testing::AssertionResult Failed(std::string_view text = "") const;

  // The path of each call of a stub, such as "for-loop-1[0]/train", in order.
  // A retry is a further call.
  std::vector<std::string> Order() const;

  // The arguments of each call of the stub for `Class`, in order.
  template <typename Class>
  std::vector<ArgsOf<Class>> Calls() const {
    std::vector<ArgsOf<Class>> calls;
    for (const void* args : ArgsFor(*Class::Definition())) {
      calls.push_back(*static_cast<const ArgsOf<Class>*>(args));
    }
    return calls;
  }

  // An output of the pipeline. T is a type that a stub's argument can have.
  // Fails the test if there is no such output of that type.
  template <typename T>
  T Output(const std::string& name, Site site = Site::current()) const;
  template <internal::SpecData T>
  T Output(const std::string& name, Site site = Site::current()) const {
    T value{};
    OutputData(name, internal::SinkFor(value), site);
    return value;
  }

 private:
  friend class PipelineTester;
  explicit TestRun(std::shared_ptr<const internal::StubbedRun> run)
      : run_(std::move(run)) {}

  std::vector<const void*> ArgsFor(const Component& component) const;
  void OutputData(const std::string& name, const internal::DataSink& sink,
                  Site site) const;

  std::shared_ptr<const internal::StubbedRun> run_;
};

// Stubs run one at a time, on the caller's thread, in the same order every
// time.
class PipelineTester {
 public:
  // Tests the pipeline that PENSTOCK_PIPELINE names.
  PipelineTester() : make_(PenstockPipelineOfThisProgram) {}
  explicit PipelineTester(std::function<void(Pipeline&)> build);

  // Replaces any earlier stub for `Class`. `body` takes `const ArgsOf<Class>&`
  // and `ResultsOf<Class>&`, and returns nothing, or an absl::Status by which
  // it can fail the task.
  template <typename Class, typename Body>
  void Stub(Body body) {
    auto run = [body = std::move(body)](
                   internal::StubCall& call,
                   std::shared_ptr<const void>& args) mutable {
      const auto in = std::make_shared<ArgsOf<Class>>();
      ResultsOf<Class> out;
      internal::StubPorts<Class>::Bind(call, *in, out);
      args = in;
      return call.Run([&]() -> absl::Status {
        if constexpr (std::is_void_v<decltype(body(std::as_const(*in), out))>) {
          body(std::as_const(*in), out);
          return absl::OkStatus();
        } else {
          return body(std::as_const(*in), out);
        }
      });
    };
    stubs_.push_back({Class::Definition(), std::move(run)});
  }

  // A stub that does nothing, for a component with no output parameters.
  template <typename Class>
  void Stub() {
    Stub<Class>([](const ArgsOf<Class>&, ResultsOf<Class>&) {});
  }

  // An artifact input is a path or a URI. Fails the test if the pipeline does
  // not compile, an input is wrong, a task that starts has no stub, or a stub
  // throws or leaves an output parameter unset. That holds even if the test
  // expects a failed run, except that a task marked MayFail() may fail so.
  TestRun Run(const Dict& inputs = {},
              std::source_location site = std::source_location::current());

 private:
  std::function<Pipeline()> make_;
  std::vector<internal::Stub> stubs_;
};

}  // namespace penstock

#endif  // PENSTOCK_TOOLS_TESTING_PIPELINE_TESTER_H_
