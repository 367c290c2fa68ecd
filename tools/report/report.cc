#include "penstock/tools/report/report.h"

#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/time/time.h"
#include "penstock/tools/report/sections.h"
#include "penstock/tools/report/style.h"

namespace penstock::report {
namespace {

Html Section(std::string_view title, const Html& content) {
  if (content.empty()) return content;
  return Html("<section id=\"{}\"><h2>{}</h2>{}</section>\n",
              absl::AsciiStrToLower(title), title, content);
}

Html Pairs(const Html& rows) {
  return rows.empty() ? rows : Html(R"(<table class="pairs">{}</table>)", rows);
}

Html Parameters(const RunData& data) {
  Html rows;
  for (const Parameter& parameter : data.parameters) {
    rows.Add("<tr><th>{}<td>{}{}", parameter.name, Value(parameter.value),
             parameter.is_default ? Html(" <small>(default)</small>") : Html());
  }
  return Pairs(rows);
}

Html Header(const Page& page) {
  const runner::RunInfo& run = page.data().run;
  Tally tally;
  const Task* first_failure = nullptr;
  for (const Task& task : page.data().tasks) {
    tally.Add(task);
    if (first_failure == nullptr && task.state == runner::State::kFailed &&
        !task.failure_is_allowed) {
      first_failure = &task;
    }
  }
  Html html(
      "<header><h1>{}</h1>{}<small>{} · {}{}</small><div>{}</div></header>",
      run.pipeline, Badge(run.state), run.id,
      absl::FormatTime("%Y-%m-%d %H:%M:%S %Z", run.start_time,
                       absl::LocalTimeZone()),
      run.end_time ? " · " + Elapsed(*run.end_time - run.start_time) : "",
      Badges(tally));
  if (!run.message.empty()) {
    html.Add(
        R"(<div class="alert {}">{}{}</div>)", StateWord(run.state),
        Clip(run.message, 2000),
        first_failure ? Html("\nSee {}.", page.Link(*first_failure)) : Html());
  }
  return html;
}

}  // namespace

std::string RenderReport(const RunData& data) {
  const Page page(data);
  Html html(R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{} · {}</title><style>{}</style>
)",
            data.run.pipeline, data.run.id, Html(kStyle));
  html.Add("{}{}{}{}", Header(page), Section("Graph", GraphSection(page)),
           Section("Results", ResultsSection(page)),
           Section("Trials", TrialsSection(page)));
  html.Add(R"(<div class="beside">{}{}</div><div class="beside">{}{}</div>)",
           Section("Timeline", TimelineSection(page)),
           Section("Metrics", MetricsSection(page)),
           Section("Parameters", Parameters(data)),
           Section("Outputs", Pairs(page.PortRows(data.run.outputs, nullptr))));
  html.Add("{}{}", Section("Artifacts", ArtifactsSection(page)),
           Section("Tasks", TasksSection(page)));
  html.Add(
      "<footer>Made by Penstock. Relative paths start at {}</footer></html>\n",
      data.run.folder);
  return html.str();
}

}  // namespace penstock::report
