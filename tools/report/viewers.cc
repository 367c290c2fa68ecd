#include "penstock/tools/report/viewers.h"

#include <cstddef>

#include "penstock/tools/report/page.h"

namespace penstock::report {
namespace {

constexpr size_t kMaxMetadataRows = 50;

Html ViewMetadata(const runner::Artifact& artifact) {
  Html rows;
  size_t count = 0;
  for (const auto& [key, value] : artifact.metadata.items()) {
    if (++count > kMaxMetadataRows) {
      rows.Add("<tr><th>and {} more", artifact.metadata.size() - count + 1);
      break;
    }
    rows.Add("<tr><th>{}<td>{}", key, Value(value));
  }
  return rows.empty() ? rows : Html(R"(<table class="pairs">{}</table>)", rows);
}

// The most specific first. Each gives nothing for an artifact that is not its
// kind, and bounds what it reads and writes.
constexpr Html (*kViewers[])(const runner::Artifact&) = {ViewMetadata};

}  // namespace

Html ViewArtifact(const runner::Artifact& artifact) {
  for (const auto viewer : kViewers) {
    if (Html view = viewer(artifact); !view.empty()) return view;
  }
  return Html();
}

}  // namespace penstock::report
