// Puts a lineage into words and into JSON.

#include <algorithm>
#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "penstock/sdk/base/printable.h"
#include "penstock/sdk/base/utf8.h"
#include "penstock/tools/history/lineage.h"
#include "penstock/tools/history/run_json.h"

namespace penstock::history {
namespace {

// The text traces this many matches, and names this many runs that reused one.
constexpr size_t kMaxTracedMatches = 3;
constexpr size_t kMaxNamedRuns = 5;
constexpr size_t kMaxValueBytes = 200;
constexpr size_t kLineBytes = 80;

// Fills lines with "name=value", and leaves out empty values.
std::string ParameterLines(const Fields& parameters) {
  std::string lines;
  std::string line;
  for (const auto& [name, value] : parameters) {
    const std::string text = JsonText(value);
    if (value.empty() || text == R"("")") continue;
    const std::string item = absl::StrCat(
        "  ", name, "=", internal::CutAtCharacter(text, kMaxValueBytes),
        text.size() > kMaxValueBytes ? "…" : "");
    if (!line.empty() && line.size() + item.size() > kLineBytes)
      lines += std::exchange(line, "") + "\n";
    line += item;
  }
  return line.empty() ? lines : lines + line + "\n";
}

// Returns words such as "weights.bin in output model of train".
std::string SourceText(const Lineage& lineage, const Source& source) {
  const Maker& maker = lineage.makers[source.maker];
  return absl::StrCat(
      source.inner_path, source.inner_path.empty() ? "" : " in ",
      maker.is_import ? "the import " + maker.label
                      : "output " + source.output + " of " + maker.label);
}

std::string InputLine(const Lineage& lineage, const Maker& reader,
                      const TracedInput& input) {
  std::string origin = input.uri;
  if (input.source) {
    const Maker& maker = lineage.makers[input.source->maker];
    origin = maker.is_import
                 ? input.uri + " (imported)"
                 : SourceText(lineage, *input.source) +
                       (maker.run == reader.run ? "" : " in run " + maker.run);
  }
  return absl::StrCat("  ", input.name, " <- ", origin, "\n");
}

std::string RunLines(const Lineage& lineage, const std::string& id) {
  const auto found = lineage.runs.find(id);
  if (found == lineage.runs.end())
    return absl::StrCat("\nrun ", id, ", which was deleted\n");
  const runner::RunInfo& run = found->second;
  std::string text = absl::StrCat("\nrun ", id, " of ", run.pipeline);
  if (run.git) {
    absl::StrAppend(&text, ", at commit ", CommitText({run.git->commit}),
                    run.git->has_changes ? " with uncommitted changes" : "");
  }
  return absl::StrCat(text, "\n", ParameterLines(ValuesOf(*run.inputs)));
}

std::string MatchLines(const Lineage& lineage, const Match& match) {
  std::string text = absl::StrCat(
      lineage.file, " is ", SourceText(lineage, match.source), " in run ",
      lineage.makers[match.source.maker].run, "\n  at ", match.path, "\n");
  const size_t named = std::min(match.reused_by.size(), kMaxNamedRuns);
  for (const std::string& run : std::span(match.reused_by).first(named))
    absl::StrAppend(&text, "  reused by run ", run, "\n");
  if (named < match.reused_by.size())
    absl::StrAppend(&text, "  and by ", match.reused_by.size() - named,
                    " more\n");
  return text;
}

// Returns the makers behind `matches`, the nearest first.
std::vector<const Maker*> MakersBehind(const Lineage& lineage,
                                       std::span<const Match> matches) {
  std::vector<const Maker*> makers;
  std::set<size_t> seen;
  const auto add = [&](const Source& source) {
    if (seen.insert(source.maker).second)
      makers.push_back(&lineage.makers[source.maker]);
  };
  for (const Match& match : matches) add(match.source);
  for (size_t i = 0; i < makers.size(); ++i) {
    for (const TracedInput& input : makers[i]->inputs) {
      if (input.source) add(*input.source);
    }
  }
  return makers;
}

nlohmann::json SourceJson(const Source& source) {
  nlohmann::json value = {{"task", source.maker}, {"output", source.output}};
  if (!source.inner_path.empty()) value["inner_path"] = source.inner_path;
  return value;
}

}  // namespace

std::string LineageText(const Lineage& lineage) {
  const auto matches =
      std::span(lineage.matches)
          .first(std::min(lineage.matches.size(), kMaxTracedMatches));
  std::string text;
  for (const Match& match : matches) text += MatchLines(lineage, match);
  if (matches.size() < lineage.matches.size()) {
    absl::StrAppend(&text, "It is also in ",
                    lineage.matches.size() - matches.size(),
                    " other places, which --json lists.\n");
  }
  const std::vector<const Maker*> makers = MakersBehind(lineage, matches);
  std::set<std::string> runs;
  for (const Maker* first : makers) {
    if (!runs.insert(first->run).second) continue;
    text += RunLines(lineage, first->run);
    for (const Maker* maker : makers) {
      if (maker->run != first->run || maker->is_import) continue;
      absl::StrAppend(&text, "task ", maker->label, "\n",
                      ParameterLines(maker->parameters));
      for (const TracedInput& input : maker->inputs)
        text += InputLine(lineage, *maker, input);
    }
  }
  return Printable(text);
}

std::string LineageJson(const Lineage& lineage) {
  nlohmann::json all = {{"file", lineage.file},
                        {"runs", nlohmann::json::object()}};
  for (const Match& match : lineage.matches) {
    all["matches"].push_back({{"path", match.path},
                              {"source", SourceJson(match.source)},
                              {"reused_by", match.reused_by}});
  }
  for (const Maker& maker : lineage.makers) {
    nlohmann::json inputs = nlohmann::json::object();
    for (const TracedInput& input : maker.inputs) {
      inputs[input.name]["uri"] = input.uri;
      if (input.source)
        inputs[input.name]["source"] = SourceJson(*input.source);
    }
    all["tasks"].push_back({{"run", maker.run},
                            {"path", maker.path},
                            {"is_import", maker.is_import},
                            {"parameters", maker.parameters},
                            {"inputs", inputs}});
  }
  for (const auto& [id, run] : lineage.runs) {
    all["runs"][id] = RunFacts(run);
    all["runs"][id]["parameters"] = ValuesOf(*run.inputs);
  }
  return JsonText(all) + "\n";
}

}  // namespace penstock::history
