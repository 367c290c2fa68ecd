#include "penstock/runtime/tensorboard/reader.h"

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "penstock/runtime/tensorboard/internal/find_runs.h"
#include "penstock/runtime/tensorboard/internal/problems.h"
#include "penstock/runtime/tensorboard/internal/run_reader.h"
#include "penstock/runtime/tensorboard/value.h"

namespace penstock::tensorboard {

struct Reader::State {
  std::string path;
  ReaderOptions options;
  std::map<std::string, internal::RunReader> runs;
};

Reader::Reader(std::string_view path, ReaderOptions options)
    : state_(std::make_unique<State>()) {
  state_->path = path;
  state_->options = std::move(options);
}

Reader::Reader(Reader&&) noexcept = default;
Reader& Reader::operator=(Reader&&) noexcept = default;
Reader::~Reader() = default;

absl::Status Reader::Read(const std::function<void(const Value&)>& visit) {
  const ReaderOptions& options = state_->options;
  internal::Problems problems;
  for (const auto& [run, paths] : internal::FindRuns(state_->path, problems)) {
    if (options.wants_run && !options.wants_run(run)) continue;
    state_->runs.try_emplace(run, run).first->second.Read(
        paths, {.keep_abandoned = options.keep_abandoned,
                .max_record_bytes = options.max_record_bytes,
                .visit = visit,
                .problems = problems});
  }
  return problems.ToStatus();
}

}  // namespace penstock::tensorboard
