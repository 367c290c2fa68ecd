#include "penstock/components/analysis/steps/rounds.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iostream>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "nlohmann/json.hpp"
#include "penstock/components/analysis/function.h"
#include "penstock/components/analysis/steps/analyze.h"
#include "penstock/components/analysis/steps/shard.h"
#include "penstock/runtime/analysis/fitting/fitting.h"
#include "penstock/runtime/analysis/fitting/profile_jobs.h"
#include "penstock/runtime/analysis/fitting/reduce.h"
#include "penstock/runtime/analysis/fitting/tracing.h"
#include "penstock/runtime/analysis/formats/widening.h"
#include "penstock/runtime/analysis/graph/conventions.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/runtime/analysis/times/day_order.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/threads.h"

namespace penstock::analysis::internal {
namespace {

using ::penstock::internal::At;
using ::penstock::internal::ThreadCount;

constexpr Format kPart = {"PENSTOCK-ANALYSIS-PART\n", kFitVersion,
                          "part of a sharded fit", 1};
constexpr Format kResults = {"PENSTOCK-ANALYSIS-RESULTS\n", kFitVersion,
                             "result of a sharded fit's phase", 1};

absl::Status Foreign() {
  return absl::InvalidArgumentError("it is from another function or phase");
}

// Both kinds of file begin with conventions, and have their version.
absl::Status Write(Format format, const Conventions& conventions, Encoder& out,
                   const std::string& path) {
  format.version = conventions.version;
  Encoder head;
  conventions.Save(head);
  return penstock::internal::ReplaceFile(
      path, Seal(format, out.Take().insert(0, head.Take())));
}

// `decode` must take all of the content after the conventions.
absl::Status Read(
    const Format& format, const std::string& path,
    absl::FunctionRef<absl::Status(const Conventions&, Decoder&)> decode) {
  PENSTOCK_ASSIGN_OR_RETURN(
      const std::string file,
      penstock::internal::ReadFile(path, std::numeric_limits<size_t>::max()));
  const absl::StatusOr<std::string_view> content = Unseal(format, file);
  if (!content.ok()) return At(path, content.status());
  Decoder in(*content);
  const Conventions conventions =
      Conventions::Load(SealedVersion(format, file), in);
  PENSTOCK_RETURN_IF_ERROR(At(path, decode(conventions, in)));
  return in.Done() ? absl::OkStatus() : At(path, Foreign());
}

// The flags of a stored column.
constexpr int kBlank = 1;
constexpr int kHoldsTimes = 2;

void PutColumns(const std::vector<Field>& columns, Encoder& out) {
  out.Put<uint64_t>(columns.size());
  for (const Field& column : columns) {
    out.Put(column.name);
    out.Put(column.type);
    out.Put<uint8_t>((column.blank ? kBlank : 0) |
                     (column.holds_times ? kHoldsTimes : 0));
    const Shape& shape = column.shape;
    for (const auto& bound : {shape.width, shape.min_id, shape.max_id}) {
      out.Put(bound.has_value());
      if (bound) out.Put(*bound);
    }
  }
}

std::vector<Field> GetColumns(Decoder& in) {
  std::vector<Field> columns;
  for (size_t left = in.GetCount(); left > 0; --left) {
    Field column = {.name = std::string(in.GetText()), .type = in.GetType()};
    const auto flags = in.Get<uint8_t>();
    column.blank = flags & kBlank;
    column.holds_times = flags & kHoldsTimes;
    Shape& shape = column.shape;
    for (auto* bound : {&shape.width, &shape.min_id, &shape.max_id}) {
      if (in.Get<bool>()) *bound = in.Get<int64_t>();
    }
    columns.push_back(std::move(column));
  }
  return columns;
}

// A fit between two rounds.
struct State {
  Context context;
  // The first round finds these.
  Conventions conventions;
  // Empty until an adaptive function has its columns.
  std::optional<Fitting> fitting;
};

absl::Status Start(const Round& round, State& state) {
  PENSTOCK_ASSIGN_OR_RETURN(const Plan plan,
                            PlanFor(round.function, state.context));
  std::cerr << plan.ToText();
  PENSTOCK_ASSIGN_OR_RETURN(state.fitting,
                            Fitting::Start(plan, state.conventions.version));
  return absl::OkStatus();
}

// `found` counts only in the first round. A later one goes on as it began.
absl::StatusOr<State> StateBefore(const Round& round,
                                  const Conventions& found = {}) {
  State state = {.context = {.setting = round.setting}, .conventions = found};
  if (round.earlier) {
    PENSTOCK_RETURN_IF_ERROR(Read(
        kResults, round.earlier->path,
        [&](const Conventions& conventions, Decoder& in) {
          state.conventions = conventions;
          state.context.columns = GetColumns(in);
          PENSTOCK_ASSIGN_OR_RETURN(const Plan plan,
                                    PlanFor(round.function, state.context));
          PENSTOCK_ASSIGN_OR_RETURN(
              state.fitting, Fitting::Resume(plan, conventions.version, in));
          return absl::OkStatus();
        }));
  } else if (!Adapts(round.function)) {
    PENSTOCK_RETURN_IF_ERROR(Start(round, state));
  }
  return state;
}

absl::Status ScanColumns(const std::vector<Dataset>& files, Encoder& out) {
  out.Put<uint64_t>(files.size());
  for (const Dataset& file : files) {
    PENSTOCK_ASSIGN_OR_RETURN(const auto columns, ColumnsOf(file));
    out.Put(file.name());
    PutColumns(columns, out);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Field>> MergeColumns(
    const std::vector<InputArtifact>& parts) {
  std::vector<std::pair<std::string, std::vector<Field>>> files;
  for (const InputArtifact& part : parts) {
    PENSTOCK_RETURN_IF_ERROR(
        Read(kPart, part.path, [&](const Conventions&, Decoder& in) {
          for (size_t left = in.GetCount(); left > 0; --left) {
            const std::string_view name = in.GetText();
            files.emplace_back(name, GetColumns(in));
          }
          return absl::OkStatus();
        }));
  }
  if (files.empty()) return absl::InvalidArgumentError("there are no shards");
  std::vector<Field> common = files.front().second;
  for (const auto& [name, columns] : files)
    PENSTOCK_RETURN_IF_ERROR(At(name, Widen(common, columns)));
  return common;
}

absl::Status ScanPhase(const Fitting& fitting,
                       const std::vector<Dataset>& files, Encoder& out) {
  const FitOptions options = {.progress = Log};
  PENSTOCK_ASSIGN_OR_RETURN(const auto data, TakeSnapshots(files, options));
  ProfileJobs profiles(fitting, options);
  PENSTOCK_ASSIGN_OR_RETURN(const Accumulators totals,
                            profiles.ReduceWith(fitting, data, options));
  for (size_t job = 0; job < totals.size(); ++job) {
    out.Put(fitting.jobs()[job].key);
    totals[job]->Save(out);
  }
  profiles.Save(out);
  return absl::OkStatus();
}

absl::StatusOr<Conventions> MergeConventions(
    const std::vector<InputArtifact>& parts) {
  Conventions all;
  const auto merge = [&](const Conventions& conventions, Decoder& in) {
    all.version = std::min(all.version, conventions.version);
    all.Merge(conventions);
    in.SkipRest();
    return absl::OkStatus();
  };
  for (const InputArtifact& part : parts)
    PENSTOCK_RETURN_IF_ERROR(Read(kPart, part.path, merge));
  return all;
}

// Holds one part at a time.
absl::Status MergePhase(Fitting& fitting,
                        const std::vector<InputArtifact>& parts) {
  if (parts.empty()) return absl::InvalidArgumentError("there are no shards");
  Accumulators totals(fitting.jobs().size());
  ProfileJobs profiles(fitting, {});
  const auto merge = [&](const Conventions&, Decoder& in) {
    for (size_t i = 0; i < totals.size(); ++i) {
      const Job& job = fitting.jobs()[i];
      if (in.GetText() != job.key) return Foreign();
      std::unique_ptr<Accumulator> later = job.Make();
      later->Load(in);
      if (!in.ok()) return Foreign();
      PENSTOCK_RETURN_IF_ERROR(MergeInto(job, totals[i], std::move(later)));
    }
    return profiles.MergeShard(in);
  };
  for (const InputArtifact& part : parts)
    PENSTOCK_RETURN_IF_ERROR(Read(kPart, part.path, merge));
  profiles.Finish(fitting, ThreadCount(0));
  return fitting.FinishPhase(std::move(totals), ThreadCount(0));
}

}  // namespace

absl::Status ScanShard(const Round& round, const nlohmann::json& shard,
                       const std::string& output) {
  PENSTOCK_ASSIGN_OR_RETURN(State state, StateBefore(round));
  PENSTOCK_ASSIGN_OR_RETURN(auto files, OpenShard(shard));
  if (state.fitting) {
    files = WithDayOrders(
        files,
        InputsOf(state.fitting->plan().internal_graph(), state.conventions));
  }
  Encoder out;
  if (!state.fitting) {
    PENSTOCK_RETURN_IF_ERROR(ScanColumns(files, out));
  } else if (!state.fitting->done()) {
    PENSTOCK_RETURN_IF_ERROR(ScanPhase(*state.fitting, files, out));
  }
  if (!round.earlier) {
    PENSTOCK_ASSIGN_OR_RETURN(state.conventions, TakeConventions(files, 0));
  } else if (!files.empty()) {
    // An adaptive function has no time inputs until the second round.
    PENSTOCK_ASSIGN_OR_RETURN(const Conventions first,
                              files[0].internal_source().TakeConventions());
    state.conventions.MergeDayOrders(first);
  }
  PENSTOCK_RETURN_IF_ERROR(CheckAsListed(shard));
  return Write(kPart, state.conventions, out, output);
}

absl::Status MergeShards(const Round& round,
                         const std::vector<InputArtifact>& parts,
                         int64_t rounds_left, const std::string& output) {
  PENSTOCK_ASSIGN_OR_RETURN(const Conventions found, MergeConventions(parts));
  PENSTOCK_ASSIGN_OR_RETURN(State state, StateBefore(round, found));
  state.conventions.MergeDayOrders(found);
  for (const auto& [column, order] : state.conventions.day_orders) {
    if (order != DayOrder::kBoth) continue;
    return absl::InvalidArgumentError(absl::StrCat(
        "the dates of the column '", column,
        "' have the day first in one shard, and the month first in another"));
  }
  if (!state.fitting) {
    PENSTOCK_ASSIGN_OR_RETURN(state.context.columns, MergeColumns(parts));
    PENSTOCK_RETURN_IF_ERROR(Start(round, state));
  } else if (!state.fitting->done()) {
    PENSTOCK_RETURN_IF_ERROR(MergePhase(*state.fitting, parts));
  }

  const Fitting& fitting = state.fitting.value();
  if (fitting.phases() - fitting.phase() > rounds_left) {
    return absl::InvalidArgumentError(
        absl::StrCat("the function has ", fitting.phases(),
                     " phases for this data, but its penstock_analysis rule "
                     "has max_phases = ",
                     fitting.phase() + rounds_left));
  }
  if (rounds_left == 0) {
    PENSTOCK_ASSIGN_OR_RETURN(const FittedTransform fitted,
                              fitting.Transform(state.conventions));
    return Publish(fitted, output);
  }
  Encoder out;
  PutColumns(state.context.columns, out);
  fitting.Save(out);
  return Write(kResults, state.conventions, out, output);
}

}  // namespace penstock::analysis::internal
