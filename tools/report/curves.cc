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
#include "absl/strings/strip.h"
#include "penstock/runtime/tensorboard/curves.h"

namespace penstock::report {
namespace {

constexpr size_t kMaxTags = 40;
constexpr size_t kMaxPoints = 500;
constexpr size_t kMaxNameBytes = 100;

struct Found {
  const LogFolder* folder;
  tensorboard::Curve curve;
};

// Draws the curves of one tag. A line is labelled with its run's name, unless
// the run has none or shares it with another.
Html Draw(const std::vector<Found>& curves, Scale scale) {
  std::multiset<std::string_view> runs;
  for (const Found& found : curves) runs.insert(found.curve.run);
  std::vector<ChartLine> lines;
  for (const auto& [folder, curve] : curves) {
    ChartLine& line = lines.emplace_back();
    line.group = folder->group;
    line.name = Clip(curve.run, kMaxNameBytes);
    if (curve.run == ".") {
      line.name = folder->name;
    } else if (runs.count(curve.run) > 1 || folder->group) {
      line.name = absl::StrCat(folder->name, " ", line.name);
    }
    for (const tensorboard::CurvePoint& point : curve.points) {
      line.points.push_back({static_cast<double>(point.step), point.value});
    }
  }
  std::ranges::stable_sort(lines, {}, &ChartLine::name);
  return Chart(lines, "step", "", scale);
}

}  // namespace

std::map<std::string, std::string> UnfinishedOutputs(const Task& task) {
  std::map<std::string, std::string> outputs;
  // A task's log lies beside the folder of its outputs.
  std::string_view folder = task.log;
  const bool is_unfinished = WentWrong(task.state) ||
                             task.state == runner::State::kRunning ||
                             task.state == runner::State::kRetrying;
  if (!is_unfinished || !absl::ConsumeSuffix(&folder, ".log")) return outputs;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end;
       !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with('.') && !task.outputs.artifacts.contains(name))
      outputs[name] = entry->path();
  }
  return outputs;
}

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
    const auto& [is_other, tag] = key;
    views.push_back(
        {Clip(tag, kMaxNameBytes),
         Draw(curves, is_other ? Scale::kLinear : Scale::kLogIfWide)});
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
