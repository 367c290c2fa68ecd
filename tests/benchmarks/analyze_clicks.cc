// Penstock's side of the analysis benchmark.
//
//   analyze_clicks fit TABLE FOLDER       Fits the workload; saves its results.
//   analyze_clicks features TABLE FOLDER  Fits FOLDER/fitted; saves its tables.
//   analyze_clicks transform TABLE FOLDER Writes FOLDER/ours.parquet.
//   analyze_clicks serve TABLE FOLDER     Serves a million rows, one by one.
//
// Each prints its cost.

#include <cstddef>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/analysis.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/runtime/analysis/row.h"
#include "penstock/sdk/base/status.h"
#include "penstock/tests/benchmarks/print_cost.h"

namespace penstock::analysis {
namespace {

constexpr int kThreads = 2;
constexpr int kFloats = 13;
constexpr int kBucketed = 4;
constexpr int kStrings = 8;
constexpr int kBuckets = 101;

// Each has a file of its name in the folder.
using Kept = std::vector<std::string>;

template <typename T>
void Keep(std::string name, const T& result, Outputs& out, Kept& kept) {
  kept.push_back(name);
  out.Keep(std::move(name), result);
}

void KeepStatistics(Inputs& in, Outputs& out, std::optional<int64_t> top_k,
                    Kept& kept) {
  for (int i = 0; i < kFloats; ++i) {
    const auto x = in.Number(absl::StrCat("f", i));
    Keep(absl::StrCat("mean", i), Mean(x), out, kept);
    Keep(absl::StrCat("deviation", i), Sqrt(Variance(x)), out, kept);
    if (i < kBucketed)
      Keep(absl::StrCat("boundaries", i), Quantiles(x, kBuckets), out, kept);
  }
  for (int i = 0; i < kStrings; ++i) {
    Keep(absl::StrCat("vocabulary", i),
         Vocabulary(in.Text(absl::StrCat("s", i)), {.top_k = top_k}), out,
         kept);
  }
}

void Workload(Inputs& in, Outputs& out, Kept& kept) {
  KeepStatistics(in, out, std::nullopt, kept);
  std::optional<Column<double>> score;
  for (int i = 0; i < kFloats; ++i) {
    const auto z = FillNull(ZScore(in.Number(absl::StrCat("f", i))), 0);
    score = score ? *score + z * z : z * z;
  }
  Keep("low", Min(*score), out, kept);
  Keep("high", Max(*score), out, kept);
}

void Features(Inputs& in, Outputs& out, Kept& kept) {
  constexpr int kTopK = 1000;
  KeepStatistics(in, out, kTopK, kept);
  for (int i = 0; i < kFloats; ++i)
    out.Add(absl::StrCat("z", i), ZScore(in.Number(absl::StrCat("f", i))));
  for (int i = 0; i < kBucketed; ++i) {
    out.Add(absl::StrCat("bucket", i),
            Bucketize(in.Number(absl::StrCat("f", i)), kBuckets));
  }
  for (int i = 0; i < kStrings; ++i) {
    out.Add(absl::StrCat("id", i),
            VocabularyId(in.Text(absl::StrCat("s", i)), {.top_k = kTopK}));
  }
}

// A line for each row: a number, or a token and its count.
void Save(const Frame& frame, const std::string& path) {
  std::ofstream file(path);
  file.precision(std::numeric_limits<double>::max_digits10);
  for (size_t row = 0; row < frame[0].rows(); ++row) {
    if (frame.size() > 1) file << frame[0].Text(row) << " ";
    file << frame.back().numbers()[row] << "\n";
  }
}

absl::StatusOr<FittedTransform> FitAndSave(void (*function)(Inputs&, Outputs&,
                                                            Kept&),
                                           const Dataset& table,
                                           const std::string& folder) {
  Kept kept;
  PENSTOCK_ASSIGN_OR_RETURN(
      FittedTransform fitted, PrintCost([&] {
        return Fit([&](Inputs& in, Outputs& out) { function(in, out, kept); },
                   {table}, {.threads = kThreads});
      }));
  for (const std::string& name : kept) Save(*fitted.Kept(name), folder + name);
  return fitted;
}

struct Request {
  std::vector<std::optional<double>> floats;
  std::vector<std::string> strings;
};

// The file has a line for each row, and "nan" for null.
std::vector<Request> ReadRequests(const std::string& path) {
  std::vector<Request> requests;
  std::ifstream file(path);
  std::string word;
  for (int i = 0; file >> word; i = (i + 1) % (kFloats + kStrings)) {
    if (i == 0) requests.emplace_back();
    if (i >= kFloats) {
      requests.back().strings.push_back(word);
    } else {
      requests.back().floats.push_back(
          word == "nan" ? std::nullopt : std::optional(std::stod(word)));
    }
  }
  return requests;
}

template <typename Handle>
std::vector<Handle> Find(const FittedTransform& fitted, std::string_view stem,
                         int count) {
  std::vector<Handle> handles;
  handles.reserve(count);
  for (int i = 0; i < count; ++i)
    handles.push_back(Handle::Find(fitted, absl::StrCat(stem, i)).value());
  return handles;
}

// Sets every input and gets every output. Also prints each output's sum.
absl::Status Serve(const FittedTransform& fitted,
                   const std::vector<Request>& requests) {
  constexpr size_t kRows = 1'000'000;
  const auto floats = Find<RowInput<double>>(fitted, "f", kFloats);
  const auto strings = Find<RowInput<std::string>>(fitted, "s", kStrings);
  const auto scores = Find<RowOutput<double>>(fitted, "z", kFloats);
  const auto buckets = Find<RowOutput<int64_t>>(fitted, "bucket", kBucketed);
  const auto ids = Find<RowOutput<int64_t>>(fitted, "id", kStrings);
  std::vector<double> sums(kFloats + kBucketed + kStrings);
  Row row(fitted);
  PENSTOCK_RETURN_IF_ERROR(PrintCost([&] {
    for (size_t served = 0; served < kRows; ++served) {
      const Request& request = requests[served % requests.size()];
      for (int i = 0; i < kFloats; ++i) row.Set(floats[i], request.floats[i]);
      for (int i = 0; i < kStrings; ++i)
        row.Set(strings[i], request.strings[i]);
      PENSTOCK_RETURN_IF_ERROR(row.Run());
      auto sum = sums.begin();
      const auto add = [&](const auto& outputs) {
        for (const auto& output : outputs)
          *sum++ += static_cast<double>(row.Get(output).value().value_or(0));
      };
      add(scores);
      add(buckets);
      add(ids);
    }
    return absl::OkStatus();
  }));
  std::cout.precision(std::numeric_limits<double>::max_digits10);
  for (const double sum : sums) std::cout << sum / kRows << "\n";
  return absl::OkStatus();
}

absl::Status Run(std::string_view job, const Dataset& table,
                 const std::string& folder) {
  if (job == "fit") return FitAndSave(Workload, table, folder).status();
  if (job == "features") {
    PENSTOCK_ASSIGN_OR_RETURN(const auto fitted,
                              FitAndSave(Features, table, folder));
    return fitted.Save(folder + "fitted");
  }
  PENSTOCK_ASSIGN_OR_RETURN(const auto fitted,
                            FittedTransform::Load(folder + "fitted"));
  if (job == "serve") return Serve(fitted, ReadRequests(folder + "requests"));
  return PrintCost([&] {
           return TransformFile(fitted, table, folder + "ours.parquet",
                                {.threads = kThreads});
         })
      .status();
}

}  // namespace
}  // namespace penstock::analysis

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const absl::Status status =
      penstock::analysis::Run(argv[1], penstock::analysis::DataFile(argv[2]),
                              std::string(argv[3]) + "/");
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
