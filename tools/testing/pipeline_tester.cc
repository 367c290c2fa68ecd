#include "penstock/tools/testing/pipeline_tester.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/component/contract/values.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/tools/testing/internal/convert.h"
#include "penstock/tools/testing/internal/stubbed_run.h"

namespace penstock {
namespace {

::testing::AssertionResult Verdict(bool holds,
                                   const internal::StubbedRun& run) {
  std::string text =
      absl::StrCat("the run ", runner::StateName(run.result.state),
                   run.result.message.empty() ? "" : ": ", run.result.message);
  for (const std::string& line : run.first_calls) text += "\n  " + line;
  if (run.calls.size() > run.first_calls.size()) {
    absl::StrAppend(&text, "\n  and ",
                    run.calls.size() - run.first_calls.size(), " more calls");
  }
  return ::testing::AssertionResult(holds && run.mistakes.empty()) << text;
}

template <typename T>
absl::Status ReadOutput(const runner::Ports& outputs, const std::string& name,
                        T& value) {
  constexpr bool kIsOne = std::is_same_v<T, InputArtifact>;
  if constexpr (kIsOne || std::is_same_v<T, std::vector<InputArtifact>>) {
    const auto found = outputs.artifacts.find(name);
    if (found == outputs.artifacts.end()) {
      return absl::NotFoundError("is not among the run's artifacts");
    }
    const std::vector<runner::Artifact>& items = found->second.items;
    if constexpr (kIsOne) {
      if (items.size() != 1) return absl::InvalidArgumentError("is a list");
      value = internal::ToInput(items.front());
    } else {
      for (const auto& item : items) value.push_back(internal::ToInput(item));
    }
    return absl::OkStatus();
  } else {
    const auto found = outputs.parameters.find(name);
    return found == outputs.parameters.end()
               ? absl::NotFoundError("is not among the run's parameters")
               : internal::Decode(found->second, value);
  }
}

}  // namespace

::testing::AssertionResult TestRun::Succeeded() const {
  return Verdict(run_->result.state == runner::State::kSucceeded, *run_);
}

::testing::AssertionResult TestRun::Failed(std::string_view text) const {
  return Verdict(run_->result.state == runner::State::kFailed &&
                     absl::StrContains(run_->result.message, text),
                 *run_);
}

std::vector<std::string> TestRun::Order() const {
  std::vector<std::string> paths;
  paths.reserve(run_->calls.size());
  for (const auto& call : run_->calls) paths.push_back(call.path);
  return paths;
}

std::vector<const void*> TestRun::ArgsFor(const Component& component) const {
  std::vector<const void*> args;
  for (const auto& call : run_->calls) {
    if (call.component == &component) args.push_back(call.args.get());
  }
  return args;
}

template <typename T>
T TestRun::Output(const std::string& name, Site site) const {
  T value{};
  const absl::Status status = ReadOutput(run_->result.outputs, name, value);
  if (!status.ok()) {
    ADD_FAILURE_AT(site.file_name(), static_cast<int>(site.line()))
        << "output " << Quoted(name) << " " << status.message() << "; "
        << Succeeded().message();
  }
  return value;
}

void TestRun::OutputData(const std::string& name,
                         const internal::DataSink& sink, Site site) const {
  const auto& outputs = run_->result.outputs.parameters;
  const auto found = outputs.find(name);
  const absl::Status status = internal::DecodeData(
      found == outputs.end() ? nlohmann::json() : found->second, name, sink);
  if (status.ok()) return;
  ADD_FAILURE_AT(site.file_name(), static_cast<int>(site.line()))
      << "output " << Quoted(name) << " " << status.message() << "; "
      << Succeeded().message();
}

#define PENSTOCK_OUTPUT_TYPE(...) \
  template __VA_ARGS__ TestRun::Output(const std::string&, Site) const
PENSTOCK_OUTPUT_TYPE(std::string);
PENSTOCK_OUTPUT_TYPE(int64_t);
PENSTOCK_OUTPUT_TYPE(double);
PENSTOCK_OUTPUT_TYPE(bool);
PENSTOCK_OUTPUT_TYPE(InputArtifact);
PENSTOCK_OUTPUT_TYPE(std::vector<std::string>);
PENSTOCK_OUTPUT_TYPE(std::vector<int64_t>);
PENSTOCK_OUTPUT_TYPE(std::vector<double>);
PENSTOCK_OUTPUT_TYPE(std::vector<bool>);
PENSTOCK_OUTPUT_TYPE(std::vector<InputArtifact>);
PENSTOCK_OUTPUT_TYPE(nlohmann::json);
#undef PENSTOCK_OUTPUT_TYPE

PipelineTester::PipelineTester(std::function<void(Pipeline&)> build)
    : make_([build = std::move(build)] {
        Pipeline pipeline("under-test");
        build(pipeline);
        return pipeline;
      }) {}

TestRun PipelineTester::Run(const Dict& inputs, std::source_location site) {
  auto run = std::make_shared<internal::StubbedRun>();
  const absl::Status status =
      RunWithStubs(make_(), inputs, stubs_, ::testing::TempDir(), *run);
  if (!status.ok()) {
    run->result = {.state = runner::State::kFailed,
                   .message = "it could not start"};
    run->mistakes.emplace(status.message());
  }
  for (const std::string& mistake : run->mistakes) {
    ADD_FAILURE_AT(site.file_name(), static_cast<int>(site.line())) << mistake;
  }
  return TestRun(std::move(run));
}

}  // namespace penstock
