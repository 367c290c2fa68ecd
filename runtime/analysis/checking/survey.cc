#include "penstock/runtime/analysis/checking/survey.h"

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/evaluation/program.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/runtime/analysis/graph/source.h"
#include "penstock/runtime/analysis/times/day_order.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/threads.h"

namespace penstock::analysis::internal {
namespace {

using ::penstock::internal::At;

// The tallies of some inputs over some rows.
struct Counted {
  explicit Counted(std::span<const TrainedInput> inputs)
      : tallies(inputs.begin(), inputs.end()) {}

  void Merge(const Counted& later) {
    rows += later.rows;
    for (size_t i = 0; i < tallies.size(); ++i)
      tallies[i].Merge(later.tallies[i]);
  }

  int64_t rows = 0;
  std::vector<Tally> tallies;
};

absl::Status CountChunk(Chunk& chunk, std::shared_ptr<const Program> program,
                        const ValidateOptions& options, Counted& counted) {
  Workspace workspace(std::move(program));
  return chunk.Read([&](const Batch& batch) {
    if (options.stop.stop_requested())
      return absl::CancelledError("the validation was stopped");
    PENSTOCK_RETURN_IF_ERROR(workspace.Run(batch));
    counted.rows += static_cast<int64_t>(batch.rows);
    for (size_t i = 0; i < counted.tallies.size(); ++i)
      counted.tallies[i].Add(*workspace.results()[i]);
    return absl::OkStatus();
  });
}

class Surveyor {
 public:
  Surveyor(std::span<const TrainedInput> inputs, const Conventions& conventions,
           const ValidateOptions& options)
      : inputs_(inputs), conventions_(conventions), options_(options) {
    for (const TrainedInput& input : inputs)
      survey.columns.push_back({Tally(input)});
  }

  absl::Status Add(const Dataset& file) {
    absl::StatusOr<Counted> counted = Count(file, inputs_);
    if (counted.ok()) {
      Keep(0, *counted);
    } else {
      const absl::Status error = counted.status();
      // If a file fails with no columns too, no column is to blame.
      counted = Count(file, {});
      if (!counted.ok()) return counted.status();
      PENSTOCK_RETURN_IF_ERROR(Blame(file, 0, inputs_.size(), error));
    }
    survey.rows += counted->rows;
    return absl::OkStatus();
  }

  Survey survey;

 private:
  // Chunks are counted side by side, and merged in their order.
  absl::StatusOr<Counted> Count(const Dataset& file,
                                std::span<const TrainedInput> inputs) const {
    std::vector<NodePtr> roots;
    for (const TrainedInput& input : inputs)
      roots.push_back(MakeInput(input.field.name, input.field.type,
                                input.field.internal_options));
    PENSTOCK_ASSIGN_OR_RETURN(const auto program,
                              Program::Compile(roots, conventions_));
    PENSTOCK_ASSIGN_OR_RETURN(const auto scan,
                              file.internal_source().Open(program->inputs()));
    Counted total(inputs);
    absl::Status first_error;
    std::atomic<bool> ended = false;
    std::mutex mutex;
    size_t tickets = 0;
    penstock::internal::Gates gates(1);
    const auto work = [&] {
      for (std::unique_lock lock(mutex); !ended; lock.lock()) {
        const size_t ticket = tickets++;
        const absl::StatusOr<std::unique_ptr<Chunk>> chunk = scan->Next();
        const bool has_chunk = chunk.ok() && *chunk != nullptr;
        if (!has_chunk) ended = true;
        lock.unlock();
        Counted part(inputs);
        const absl::Status status =
            has_chunk ? CountChunk(**chunk, program, options_, part)
                      : chunk.status();
        if (!status.ok()) ended = true;
        gates.Pass(0, ticket, [&] {
          first_error.Update(status);
          total.Merge(part);
        });
      }
    };
    penstock::internal::OnThreads(
        penstock::internal::ThreadCount(options_.threads), work);
    PENSTOCK_RETURN_IF_ERROR(first_error);
    return total;
  }

  void Keep(size_t first, const Counted& counted) {
    for (size_t i = 0; i < counted.tallies.size(); ++i)
      survey.columns[first + i].tally.Merge(counted.tallies[i]);
  }

  // Halves a range of inputs that gave `error` until the faulty ones are found,
  // and counts the others.
  absl::Status Blame(const Dataset& file, size_t first, size_t count,
                     const absl::Status& error) {
    if (!absl::IsNotFound(error) && !absl::IsInvalidArgument(error))
      return error;
    if (count == 1) {
      survey.columns[first].error.Update(At(file.name(), error));
      return absl::OkStatus();
    }
    for (const size_t size : {count / 2, count - count / 2}) {
      const auto counted = Count(file, inputs_.subspan(first, size));
      if (counted.ok()) {
        Keep(first, *counted);
      } else {
        PENSTOCK_RETURN_IF_ERROR(Blame(file, first, size, counted.status()));
      }
      first += size;
    }
    return absl::OkStatus();
  }

  const std::span<const TrainedInput> inputs_;
  const Conventions& conventions_;
  const ValidateOptions& options_;
};

}  // namespace

absl::StatusOr<Survey> TakeSurvey(std::span<const TrainedInput> inputs,
                                  const Conventions& conventions,
                                  std::span<const Dataset> datasets,
                                  const ValidateOptions& options) {
  Surveyor surveyor(inputs, conventions, options);
  std::vector<Field> fields;
  for (const TrainedInput& input : inputs) fields.push_back(input.field);
  for (const Dataset& dataset : WithDayOrders(datasets, fields)) {
    absl::StatusOr<std::vector<Dataset>> files =
        dataset.internal_source().Parts();
    PENSTOCK_RETURN_IF_ERROR(At(dataset.name(), files.status()));
    if (files->empty()) files->push_back(dataset);
    for (const Dataset& file : *files)
      PENSTOCK_RETURN_IF_ERROR(At(file.name(), surveyor.Add(file)));
  }
  return std::move(surveyor.survey);
}

}  // namespace penstock::analysis::internal
