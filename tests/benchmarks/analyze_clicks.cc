// Penstock's side of the analysis benchmark.
//
//   analyze_clicks fit TABLE FOLDER       Fits the workload; saves its results.
//   analyze_clicks features TABLE FOLDER  Fits FOLDER/fitted; saves its tables.
//   analyze_clicks transform TABLE FOLDER Writes FOLDER/ours.parquet.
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
