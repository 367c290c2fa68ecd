#include "penstock/runtime/client/view/pod_log.h"

#include <cstddef>

#include "absl/strings/ascii.h"
#include "re2/re2.h"

namespace penstock::client::internal {
namespace {

// Removes and returns the first line of `text`, with its line feed.
std::string_view TakeLine(std::string_view& text) {
  const std::size_t end = text.find('\n');
  const std::string_view line =
      text.substr(0, end == text.npos ? end : end + 1);
  text.remove_prefix(line.size());
  return line;
}

std::string WithoutPlaces(std::string_view cause) {
  static const LazyRE2 kPlace = {
      R"((?:KFP driver|driver\.\w+\(.*?\) failed|)"
      R"(failed to execute (?:importer )?component): )",
      RE2::Latin1};
  while (RE2::Consume(&cause, *kPlace)) {
  }
  return std::string(absl::StripAsciiWhitespace(cause));
}

}  // namespace

PodLog SplitPodLog(std::string_view text) {
  // Either kind of line may follow one of the task's that has no line feed.
  static const LazyRE2 kArgos = {
      R"(^(.*?)time="?\d{4}-\S+ level=\w+ msg=.* argo=true)", RE2::Latin1};
  static const LazyRE2 kKubeflows = {
      R"(^(.*?)([IWEF])\d{4} [\d:.]{15} +(\d+) \w+\.go:\d+\] (.*))",
      RE2::Latin1};
  // The launcher says one of these first when the command has ended. Some of
  // its messages from there on have several lines.
  static const LazyRE2 kAfterCommand = {
      "^(ExecutorOutput: |output metadata file does not exist|"
      "Component failed to execute|publish success)",
      RE2::Latin1};
  PodLog log;
  // A task may write lines of Kubeflow's form too, but from another process.
  std::string_view launcher;
  bool has_ended = false;
  while (!text.empty()) {
    const std::string_view line = TakeLine(text);
    std::string_view own = line;
    std::string_view before, severity, process, message;
    if (RE2::PartialMatch(line, *kKubeflows, &before, &severity, &process,
                          &message) &&
        (launcher.empty() || process == launcher)) {
      launcher = process;
      if (!has_ended) log.own += before;
      has_ended |=
          severity == "F" || RE2::PartialMatch(message, *kAfterCommand);
      if (severity == "F") log.cause = WithoutPlaces(message);
      continue;
    }
    RE2::PartialMatch(line, *kArgos, &own);
    if (!has_ended) log.own += own;
    has_ended |= own != line && line.find("sub-process exited") != line.npos;
  }
  return log;
}

}  // namespace penstock::client::internal
