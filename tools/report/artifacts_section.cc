// Each artifact, with the task that made it and those that read it.

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "penstock/tools/report/sections.h"
#include "penstock/tools/report/viewers.h"

namespace penstock::report {
namespace {

constexpr size_t kMaxReadersShown = 3;
constexpr size_t kMaxItemsShown = 100;

// The tasks that read each artifact, by its URI.
using Readers = std::map<std::string_view, std::vector<const Task*>>;

Readers FindReaders(const Page& page) {
  Readers readers;
  for (const Task& task : page.data().tasks) {
    for (const auto& [name, artifacts] : task.inputs.artifacts) {
      for (const runner::Artifact& artifact : artifacts.items) {
        std::vector<const Task*>& tasks = readers[artifact.uri];
        if (tasks.empty() || tasks.back() != &task) tasks.push_back(&task);
      }
    }
  }
  return readers;
}

Html Links(const Page& page, const std::vector<const Task*>& tasks) {
  Html links;
  const size_t shown = std::min(tasks.size(), kMaxReadersShown);
  for (size_t i = 0; i < shown; ++i) {
    links.Add("{}{}", i > 0 ? ", " : "", page.Link(*tasks[i]));
  }
  if (shown < tasks.size()) links.Add(" and {} more", tasks.size() - shown);
  return links;
}

Html ArtifactRows(const Page& page, const Task& task, Readers& readers) {
  Html rows;
  for (const auto& [name, artifacts] : task.outputs.artifacts) {
    const size_t shown = std::min(artifacts.items.size(), kMaxItemsShown);
    for (size_t i = 0; i < shown; ++i) {
      const runner::Artifact& artifact = artifacts.items[i];
      rows.Add("<tr><td>{}<td>{} <small>{}</small><td>{}<td><code>{}</code>{}",
               page.Link(task),
               artifacts.is_list ? absl::StrCat(name, "[", i, "]") : name,
               absl::StripPrefix(artifact.type, "system."),
               Links(page, readers[artifact.uri]), page.ShortUri(artifact.uri),
               ViewMetadata(artifact));
    }
    if (shown < artifacts.items.size()) {
      rows.Add(R"(<tr><td><td colspan="3">and {} more in {})",
               artifacts.items.size() - shown, name);
    }
  }
  return rows;
}

}  // namespace

Html ArtifactsSection(const Page& page) {
  Readers readers = FindReaders(page);
  Html all;
  for (const Step& step : page.steps()) {
    Html rows;
    for (const Task* task : step.listed) {
      rows.Add("{}", ArtifactRows(page, *task, readers));
    }
    if (rows.empty() || step.tasks.size() <= kMaxUnfoldedTasks) {
      all.Add("{}", rows);
    } else {
      all.Add(R"(<tr><td colspan="4" class="nest">{})",
              Folded(absl::StrCat(step.title, ": ", ListedText(step)),
                     Html(R"(<table class="artifacts">{}</table>)", rows)));
    }
  }
  if (all.empty()) return all;
  return Html(
      R"(<table class="artifacts"><tr class="head"><th>made by<th>output<th>read by<th>location{}</table>)",
      all);
}

}  // namespace penstock::report
