// A validation as a page of HTML.

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "penstock/runtime/analysis/checking/comparison.h"
#include "penstock/runtime/analysis/checking/wording.h"
#include "penstock/runtime/analysis/validate.h"
#include "penstock/sdk/base/html.h"

namespace penstock::analysis {
namespace internal {
namespace {

using ::penstock::report::Html;

constexpr char kPageHead[] = R"html(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Data validation</title>
<style>
:root { color-scheme: light dark; --page: #f4f6f9; --card: #fff; --text: #1b2430;
  --soft: #626e7e; --line: #dfe4eb; --training: #a3adba; --now: #2a6fd8; --bad: #c92a3a }
@media (prefers-color-scheme: dark) { :root { --page: #0f141b; --card: #181f29;
  --text: #e3e8ef; --soft: #97a3b4; --line: #2c3644; --training: #6b7787; --now: #6aa5ff;
  --bad: #ff7b86 } }
body { margin: 0 auto; padding: 22px 26px; max-width: 1400px; background: var(--page);
  color: var(--text); font: 14px/1.45 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 22px }
h1::first-letter { text-transform: uppercase }
h2 { margin: 0 0 6px; font-size: 16px }
small, th { color: var(--soft); font-size: 12px; font-weight: 400 }
main { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(400px, 100%), 1fr));
  gap: 14px; align-items: start }
section { padding: 13px 16px; background: var(--card); border: 1px solid var(--line);
  border-radius: 10px }
.faulty { border-color: var(--bad) }
.finding { margin: 0 0 8px }
.finding b { color: var(--bad) }
table { width: 100%; border-collapse: collapse; font-size: 12px; font-variant-numeric: tabular-nums }
th, td { padding: 1px 8px 1px 0; text-align: left }
th { white-space: nowrap }
.bars { margin-top: 8px; table-layout: fixed }
.bars th { width: 36%; overflow: hidden; text-overflow: ellipsis; text-align: right }
.share { width: 44px; padding: 0; text-align: right; white-space: nowrap }
.share:nth-child(3) { color: var(--soft) }
i { display: block; height: 6px; margin: 1px 0; border-radius: 0 2px 2px 0 }
header i { display: inline-block; width: 22px; height: 9px; margin: 0 5px 0 14px }
.training { background: var(--training) }
.now { background: var(--now) }
</style>
)html";

Html FindingsHtml(std::span<const Finding> findings) {
  Html html;
  for (const Finding& finding : findings) {
    html.Add("<p class=\"finding\"><b>{}</b> {}</p>", ToString(finding.fault),
             finding.message);
  }
  return html;
}

Html SideHtml(std::string_view name, const Extent& side, Kind kind) {
  if (side.rows == 0) return Html();
  const bool has_range = kind != Kind::kText && side.values > 0;
  return Html("<tr><th>{}<td>{}<td>{} null<td>{}", name,
              CountOf(side.rows, "row"),
              Percent(ShareOf(side.null_rows, side.rows)),
              has_range ? RangeText(side.min, side.max, kind) : "");
}

Html BarsHtml(std::span<const Bar> bars) {
  double longest = 0;
  for (const Bar& bar : bars)
    longest = std::max({longest, bar.shares.training, bar.shares.now});
  const auto percent = [](double share) {
    return absl::StrFormat("%.1f%%", 100 * share);
  };
  Html html;
  for (const auto& [label, shares] : bars) {
    html.Add(
        "<tr><th title=\"{}\">{}<td><i class=\"training\" style=\"width:{}\">"
        "</i><i class=\"now\" style=\"width:{}\"></i>"
        "<td class=\"share\">{}<td class=\"share\">{}\n",
        label, label, percent(shares.training / longest),
        percent(shares.now / longest), percent(shares.training),
        percent(shares.now));
  }
  return html;
}

Html ColumnHtml(const ComparedColumn& column) {
  const Kind kind = column.field.type.kind;
  return Html(
      "<section class=\"{}\"><h2>{} <small>{}{}</small></h2>{}"
      "<table>{}{}</table><table class=\"bars\">{}</table></section>\n",
      column.findings.empty() ? "sound" : "faulty", column.field.name,
      ToString(column.field.type),
      column.drift ? ", drift " + Percent(*column.drift) : "",
      FindingsHtml(column.findings),
      column.training ? SideHtml("Training", ExtentOf(*column.training), kind)
                      : Html("<tr><th>Training<td>no profile"),
      SideHtml("Now", column.now, kind), BarsHtml(column.bars));
}

}  // namespace
}  // namespace internal

std::string Validation::ToHtml() const {
  report::Html page(internal::kPageHead);
  page.Add(
      "<header><h1>{}</h1><p>{}<i class=\"training\"></i>training"
      "<i class=\"now\"></i>now</p></header>\n",
      Verdict(*comparison_), absl::StrJoin(comparison_->data, ", "));
  if (!passed() && findings()[0].fault == Fault::kEmpty)
    page.Add("{}", internal::FindingsHtml(findings().first(1)));
  page.Add("<main>\n");
  for (const bool faulty : {true, false}) {
    for (const internal::ComparedColumn& column : comparison_->columns) {
      if (column.findings.empty() != faulty)
        page.Add("{}", internal::ColumnHtml(column));
    }
  }
  return page.Add("</main>\n</html>\n").str();
}

}  // namespace penstock::analysis
