// The style sheet of a report. A state is a class that sets --ink.

#ifndef PENSTOCK_TOOLS_REPORT_STYLE_H_
#define PENSTOCK_TOOLS_REPORT_STYLE_H_

namespace penstock::report {

inline constexpr char kStyle[] = R"css(
:root { color-scheme: light dark; --page: #f4f6f9; --card: #fff; --text: #1b2430;
  --soft: #626e7e; --line: #dfe4eb; --link: #1f5fc4; --ink: #8792a2 }
@media (prefers-color-scheme: dark) { :root { --page: #0f141b; --card: #181f29;
  --text: #e3e8ef; --soft: #97a3b4; --line: #2c3644; --link: #7fb0ff } }
.succeeded { --ink: #1a9456 }
.cached { --ink: #2a86d8 }
.failed { --ink: #dc3545 }
.canceled, .interrupted { --ink: #d97a06 }
.running, .retrying { --ink: #8957e5 }
.skipped, .planned { --ink: #8792a2 }
* { box-sizing: border-box; --wash: color-mix(in srgb, var(--ink) 13%, var(--card)) }
body { margin: 0 auto; padding: 22px 26px; max-width: 1500px; background: var(--page);
  color: var(--text); font: 14px/1.45 system-ui, sans-serif; overflow-wrap: anywhere }
a { color: var(--link); text-decoration: none }
a:hover { text-decoration: underline }
small, footer { color: var(--soft); font-size: 12px; font-weight: 400 }
code, pre, .graph { font: 12px/1.5 ui-monospace, "DejaVu Sans Mono", Menlo, monospace }
code, pre { white-space: pre-wrap }
header { display: flex; flex-wrap: wrap; gap: 4px 14px; align-items: center; margin-bottom: 14px }
h1 { margin: 0; font-size: 24px }
h2 { margin: 0 0 8px; color: var(--soft); font-size: 11px; letter-spacing: .08em;
  text-transform: uppercase }
header > :last-child { margin-left: auto }
section, .alert { margin-bottom: 14px; padding: 13px 16px; min-width: 0; background: var(--card);
  border: 1px solid var(--line); border-radius: 10px }
.alert { background: var(--wash); border-color: var(--ink); white-space: pre-wrap }
.beside { display: flex; flex-wrap: wrap; column-gap: 14px }
.beside > * { flex: 2 1 380px }
.beside > #timeline { flex-grow: 8 }
.badge { padding: 2px 9px; border-radius: 99px; background: var(--wash); font-size: 12px;
  color: color-mix(in srgb, var(--ink) 75%, var(--text)); font-weight: 600; white-space: nowrap }
.scroll { overflow: auto; max-height: 85vh }
.scroll + .scroll, .fold + .scroll { margin-top: 10px }

.graph { display: block; margin: auto; width: 100% }
.graph text { fill: var(--soft); font-size: 10.5px; white-space: pre }
.graph a:hover { text-decoration: none }
.graph a:hover rect { stroke-width: 2.2 }
.node rect { fill: var(--wash); stroke: var(--ink); stroke-width: 1.2 }
.node text:first-of-type { fill: var(--text); font-size: 12px; font-weight: 600 }
.node.skipped rect { fill: var(--card); stroke-dasharray: 4 3 }
.node.skipped text { fill: var(--soft) }
.frame rect { fill: none; stroke: var(--line) }
.loop rect { fill: #2a86d812; stroke: #2a86d866 }
.branch rect { fill: #e0a80012; stroke: #d0a02066 }
.frame.failed rect { fill: var(--wash); stroke: var(--ink) }
.arrow { fill: none; stroke: var(--ink); stroke-width: 1.3 }
.dashed { stroke-dasharray: 3 3 }
.tip { fill: var(--ink) }

.timeline { display: grid; grid-template-columns: fit-content(35%) 1fr auto; gap: 2px 12px;
  align-items: center; font-size: 13px }
.timeline > span { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.timeline > small { text-align: right; white-space: nowrap }
.track { background: var(--page); border-radius: 3px }
.lane { position: relative; height: 12px }
.lane i { position: absolute; top: 1px; bottom: 1px; min-width: 2px; border-radius: 2px;
  background: var(--ink) }
.lane .failed { z-index: 1 }
.axis { display: flex; justify-content: space-between }

.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(380px, 100%), 1fr));
  grid-auto-flow: dense; gap: 16px 26px }
.cards.large { grid-template-columns: repeat(auto-fill, minmax(min(500px, 100%), 1fr)) }
figure { margin: 0; min-width: 0 }
figure > div { margin-top: 6px; max-height: 480px; overflow: auto }
@media (min-width: 900px) { .wide { grid-column: span 2 } }
iframe { display: block; width: 100%; height: 320px; background: #fff; color-scheme: light;
  border: 1px solid var(--line); border-radius: 7px; resize: vertical }
figure > div:has(> iframe) { max-height: none }
.note { margin: 8px 0 0 }
.prose :is(h3, h4, p, pre, ul, ol, blockquote) { margin: 8px 0 }
.prose li > :is(p, ul, ol) { margin: 2px 0 }
.prose blockquote { padding-left: 12px; color: var(--soft) }
.cells, .matrix { overflow-wrap: normal; font-variant-numeric: tabular-nums }
.matrix { height: 220px }
.matrix :is(th, td) { padding: 3px 6px; text-align: center; vertical-align: middle }
.matrix td[style] { background: color-mix(in srgb, #2a86d8 var(--share), var(--card)) }
.matrix tr > :first-child { width: 1%; text-align: right; white-space: nowrap }
.matrix tr:first-child { height: 1px }
.chart { display: block; width: 100% }
.chart text { fill: var(--soft); font-size: 10px; text-anchor: middle }
.chart .y { text-anchor: end }
.chart path { fill: none; stroke: var(--ink); stroke-width: 1.6; stroke-linecap: round;
  stroke-linejoin: round }
.chart .grid { stroke: var(--line); stroke-width: 1 }
.chart .dot { stroke-width: 6 }
.chart .thin { stroke-width: .9 }
.chart .line:hover { stroke-width: 3.5 }
.chart:has(.line:hover) .line:not(:hover) { opacity: .2 }
.legend { display: flex; flex-wrap: wrap; gap: 0 12px; justify-content: center;
  max-height: 88px; overflow: auto }
.legend small::before, .swatch::before { content: "● "; color: var(--ink) }

table { width: 100%; border-collapse: collapse; font-size: 13px }
th, td { padding: 3px 14px 3px 0; text-align: left; vertical-align: baseline; font-weight: 400 }
tr + tr { border-top: 1px solid var(--line) }
.head th { color: var(--soft); font-size: 12px; font-weight: 600 }
.pairs th { width: 9em; color: var(--soft) }
.numbers { overflow-wrap: normal; font-variant-numeric: tabular-nums }
.numbers tr > * + * { padding: 3px 0 3px 14px; text-align: right }
#trials .scroll { max-height: 430px }
.trials { overflow-wrap: normal; font-variant-numeric: tabular-nums; white-space: nowrap }
.trials .head th { position: sticky; top: 0; background: var(--card) }
.trials .score { text-align: right }
.trials .head .score { color: var(--text) }
.trials tbody tr:hover { background: var(--page) }
.trials tbody tr { border-top: 1px solid var(--line) }
.trials button { all: unset; cursor: pointer }
.trials button:is(:hover, :focus-visible) { color: var(--link) }
[aria-sort=ascending] button::after { content: " ▲" }
[aria-sort=descending] button::after { content: " ▼" }
.artifacts { table-layout: fixed }
.artifacts > * > tr > :nth-child(4) { width: 40% }
.nest { padding-right: 0 }
summary { padding: 5px 0; cursor: pointer }
.fold > summary { color: var(--link); font-size: 13px }
.step + .step { border-top: 1px solid var(--line) }
.step p { margin: 6px 0 }
.task > div { margin: 0 0 10px 16px; scroll-margin-top: 48px }
.step:target, .task:has(> :target) > summary { background: #e0a80022 }
.log { display: flex; flex-direction: column-reverse; margin: 6px 0; padding: 10px 12px;
  max-height: 360px; overflow: auto; border-radius: 7px; background: #11161d; color: #d9e0e9 }
)css";

}  // namespace penstock::report

#endif  // PENSTOCK_TOOLS_REPORT_STYLE_H_
