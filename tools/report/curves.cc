#include "penstock/tools/report/curves.h"

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <map>
#include <set>
#include <string_view>
#include <system_error>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/tensorboard/curves.h"
#include "penstock/tools/report/chart.h"

namespace penstock::report {
namespace {

constexpr size_t kMaxTags = 6;
constexpr size_t kMaxPoints = 500;
constexpr size_t kMaxNameBytes = 100;

struct Found {
  const LogFolder* folder;
  tensorboard::Curve curve;
};

// Draws the curves of one tag. A line is labelled with its run's name, unless
// the run has none or shares it with another.
Html Draw(const std::vector<Found>& curves) {
  std::multiset<std::string_view> runs;
  for (const Found& found : curves) runs.insert(found.curve.run);
  std::vector<ChartLine> lines;
  for (const auto& [folder, curve] : curves) {
    ChartLine& line = lines.emplace_back();
    line.name = Clip(curve.run, kMaxNameBytes);
    if (curve.run == ".") {
      line.name = folder->name;
    } else if (runs.count(curve.run) > 1) {
      line.name = absl::StrCat(folder->name, " ", line.name);
    }
    for (const tensorboard::CurvePoint& point : curve.points) {
      line.points.push_back({static_cast<double>(point.step), point.value});
    }
  }
  std::ranges::stable_sort(lines, {}, &ChartLine::name);
  return Chart(lines, "step", "");
}

}  // namespace

std::vector<View> ViewCurves(const std::vector<LogFolder>& folders) {
  std::vector<View> views;
  // The first part of the key sorts losses before the other tags.
  std::map<std::pair<bool, std::string>, std::vector<Found>> tags;
  size_t runs = 0;
  for (const LogFolder& folder : folders) {
    std::error_code error;
    if (!is_directory(std::filesystem::symlink_status(folder.path, error))) {
      continue;
    }
    std::map<std::string, size_t> numbers;
    const auto wants_run = [&](std::string_view run) {
      return numbers.emplace(run, runs + numbers.size()).first->second <
             kMaxLines;
    };
    auto [curves, status] = tensorboard::ReadCurves(folder.path, kMaxPoints,
                                                    {.wants_run = wants_run});
    runs += numbers.size();
    if (!status.ok() && !numbers.empty()) {
      views.push_back(Note(status.message()));
    }
    for (tensorboard::Curve& curve : curves) {
      auto& found =
          tags[{!absl::StrContainsIgnoreCase(curve.tag, "loss"), curve.tag}];
      found.push_back({&folder, std::move(curve)});
    }
  }
  size_t drawn = 0;
  for (const auto& [key, curves] : tags) {
    if (++drawn > kMaxTags) break;
    views.push_back({Clip(key.second, kMaxNameBytes), Draw(curves)});
  }
  if (runs > kMaxLines || tags.size() > kMaxTags) {
    views.push_back(Note(
        absl::StrCat("The charts have ", std::min(runs, kMaxLines), " of ",
                     runs, " runs and ", std::min(tags.size(), kMaxTags),
                     " of ", tags.size(), " tags. TensorBoard shows all.")));
  }
  return views;
}

}  // namespace penstock::report
