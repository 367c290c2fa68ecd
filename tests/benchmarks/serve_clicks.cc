// Serves a million rows of the click log one by one, through Row and through
// plain C++ that is written for just these features.
//
//   serve_clicks FOLDER
//
// It reads FOLDER/fitted, which analyze_clicks writes, and FOLDER/requests. It
// prints the best seconds a row of each, and then the mean of each output.

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/fitted_transform.h"
#include "penstock/runtime/analysis/frame.h"
#include "penstock/runtime/analysis/row.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis {
namespace {

constexpr int kFloats = 13;
constexpr int kBucketed = 4;
constexpr int kStrings = 8;
constexpr int kRounds = 10;
constexpr size_t kRowsInRound = 100'000;

struct Request {
  std::array<std::optional<double>, kFloats> floats;
  std::array<std::string, kStrings> strings;
};

// The sum of each output. A null adds nothing.
using Sums = std::array<double, kFloats + kBucketed + kStrings>;

// The file has a line for each row, and "nan" for null.
std::vector<Request> ReadRequests(const std::string& path) {
  std::vector<Request> requests;
  std::ifstream file(path);
  std::string word;
  for (int i = 0; file >> word; i = (i + 1) % (kFloats + kStrings)) {
    if (i == 0) requests.emplace_back();
    if (i >= kFloats) {
      requests.back().strings[i - kFloats] = word;
    } else if (word != "nan") {
      requests.back().floats[i] = std::stod(word);
    }
  }
  return requests;
}

class ThroughRow {
 public:
  explicit ThroughRow(const FittedTransform& fitted) : row_(fitted) {
    Find(fitted, "f", kFloats, floats_);
    Find(fitted, "s", kStrings, strings_);
    Find(fitted, "z", kFloats, scores_);
    Find(fitted, "bucket", kBucketed, ids_);
    Find(fitted, "id", kStrings, ids_);
  }

  absl::Status Serve(const Request& request, Sums& sums) {
    for (int i = 0; i < kFloats; ++i) row_.Set(floats_[i], request.floats[i]);
    for (int i = 0; i < kStrings; ++i)
      row_.Set(strings_[i], request.strings[i]);
    PENSTOCK_RETURN_IF_ERROR(row_.Run());
    double* sum = sums.data();
    for (const auto& score : scores_)
      *sum++ += row_.Get(score).value().value_or(0);
    for (const auto& id : ids_)
      *sum++ += static_cast<double>(row_.Get(id).value().value_or(0));
    return absl::OkStatus();
  }

 private:
  template <typename Handle>
  static void Find(const FittedTransform& fitted, std::string_view stem,
                   int count, std::vector<Handle>& handles) {
    for (int i = 0; i < count; ++i)
      handles.push_back(Handle::Find(fitted, absl::StrCat(stem, i)).value());
  }

  Row row_;
  std::vector<RowInput<double>> floats_;
  std::vector<RowInput<std::string>> strings_;
  std::vector<RowOutput<double>> scores_;
  std::vector<RowOutput<int64_t>> ids_;
};

class Plain {
 public:
  explicit Plain(const FittedTransform& fitted) {
    const auto kept = [&](std::string_view stem, int i) -> const Array& {
      return fitted.Kept(absl::StrCat(stem, i))->front();
    };
    for (int i = 0; i < kFloats; ++i) {
      means_[i] = kept("mean", i).numbers()[0];
      deviations_[i] = kept("deviation", i).numbers()[0];
    }
    for (int i = 0; i < kBucketed; ++i) {
      const auto boundaries = kept("boundaries", i).numbers();
      boundaries_[i].assign(boundaries.begin(), boundaries.end());
    }
    for (int i = 0; i < kStrings; ++i) {
      const Array& tokens = kept("vocabulary", i);
      for (size_t id = 0; id < tokens.rows(); ++id)
        ids_[i].emplace(tokens.Text(id), id);
    }
  }

  absl::Status Serve(const Request& request, Sums& sums) const {
    for (int i = 0; i < kFloats; ++i) {
      if (request.floats[i])
        sums[i] += (*request.floats[i] - means_[i]) / deviations_[i];
    }
    for (int i = 0; i < kBucketed; ++i) {
      if (!request.floats[i]) continue;
      const auto above =
          std::ranges::upper_bound(boundaries_[i], *request.floats[i]);
      sums[kFloats + i] += static_cast<double>(above - boundaries_[i].begin());
    }
    for (int i = 0; i < kStrings; ++i) {
      const auto found = ids_[i].find(request.strings[i]);
      sums[kFloats + kBucketed + i] +=
          found == ids_[i].end() ? -1 : static_cast<double>(found->second);
    }
    return absl::OkStatus();
  }

 private:
  std::array<double, kFloats> means_;
  std::array<double, kFloats> deviations_;
  std::array<std::vector<double>, kBucketed> boundaries_;
  std::array<std::unordered_map<std::string, int64_t>, kStrings> ids_;
};

struct Measured {
  double seconds = std::numeric_limits<double>::infinity();
  Sums sums = {};
};

template <typename Server>
absl::Status Round(Server& server, const std::vector<Request>& requests,
                   Measured& measured) {
  const auto start = std::chrono::steady_clock::now();
  for (size_t row = 0, next = 0; row < kRowsInRound; ++row) {
    PENSTOCK_RETURN_IF_ERROR(server.Serve(requests[next], measured.sums));
    if (++next == requests.size()) next = 0;
  }
  const std::chrono::duration<double> took =
      std::chrono::steady_clock::now() - start;
  measured.seconds = std::min(measured.seconds, took.count() / kRowsInRound);
  return absl::OkStatus();
}

absl::Status Compare(const std::string& folder) {
  PENSTOCK_ASSIGN_OR_RETURN(const auto fitted,
                            FittedTransform::Load(folder + "/fitted"));
  const std::vector<Request> requests = ReadRequests(folder + "/requests");
  if (requests.empty()) return absl::NotFoundError("there are no requests");
  ThroughRow row(fitted);
  const Plain plain(fitted);
  Measured ours;
  Measured theirs;
  // They take turns, so that a change in the machine's load meets both.
  for (int round = 0; round < kRounds; ++round) {
    PENSTOCK_RETURN_IF_ERROR(Round(row, requests, ours));
    PENSTOCK_RETURN_IF_ERROR(Round(plain, requests, theirs));
  }
  if (ours.sums != theirs.sums)
    return absl::InternalError("Row and plain C++ give other results");
  std::cout.precision(std::numeric_limits<double>::max_digits10);
  std::cout << ours.seconds << "\n" << theirs.seconds << "\n";
  for (const double sum : ours.sums)
    std::cout << sum / (kRounds * kRowsInRound) << "\n";
  return absl::OkStatus();
}

}  // namespace
}  // namespace penstock::analysis

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const absl::Status status = penstock::analysis::Compare(argv[1]);
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
