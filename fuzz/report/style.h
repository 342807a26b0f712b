#pragma once
// The page's style sheet.

#include <string_view>

namespace nestsmith::fuzz::report {

inline constexpr std::string_view page_style = R"css(
:root { color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --soft: #f6f8fa; --line: #dce0e6; --text: #1b2028; --dim: #5b6573;
  --accent: #1f62c9; --good: #16702f; --good-soft: #e2f6e7; --good-mark: #aae7b9;
  --bad: #bd1f2d; --bad-soft: #fdeaea; --bad-mark: #f9bcbc; --warn: #855700; --warn-soft: #fdf1d2;
  --h1: #d9e7f8; --h2: #b2cff1; --h3: #84b1e7; --h4: #558fda; --h5: #2f6cc2; --h6: #1b4b95; --h7: #0e2c5e;
  --never: #d9730d; --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, "DejaVu Sans Mono", monospace }
@media (prefers-color-scheme: dark) { :root {
  --page: #0f1318; --card: #171c23; --soft: #1d232c; --line: #303844; --text: #e3e8ee; --dim: #98a3b2;
  --accent: #6eaaff; --good: #62d483; --good-soft: #15301f; --good-mark: #21603a;
  --bad: #ff8b8b; --bad-soft: #3a1c20; --bad-mark: #7a2b31; --warn: #ecbd5b; --warn-soft: #372b12;
  --h1: #1d3150; --h2: #234677; --h3: #2b5fa5; --h4: #3f7dd0; --h5: #69a0e8; --h6: #9dc4f6; --h7: #d6e8ff;
  --never: #f0973f } }
* { box-sizing: border-box }
html { scroll-padding-top: 60px }
body { margin: 0; background: var(--page); color: var(--text);
  font: 14px/1.5 system-ui, "Segoe UI", Roboto, "Liberation Sans", sans-serif }
main, nav div { max-width: 1200px; margin: auto; padding: 0 24px }
main { padding-bottom: 48px }
a { color: var(--accent); text-decoration: none }
a:hover { text-decoration: underline }
code, pre, .listing { font: 12.5px/1.6 var(--mono) }
summary { cursor: pointer }
table { border-collapse: collapse }
nav { position: sticky; top: 0; z-index: 3; background: var(--card); border-bottom: 1px solid var(--line) }
nav div { display: flex; gap: 22px; line-height: 44px; white-space: nowrap; overflow-x: auto }
nav b { margin-right: auto }
nav a, dt, section > p, .empty, .gist, .count { color: var(--dim) }
h1 { display: flex; flex-wrap: wrap; align-items: center; gap: 6px 12px; margin: 28px 0 8px; font-size: 26px }
h1 .badge { padding: 3px 12px; font-size: 13px; text-transform: uppercase; letter-spacing: .04em }
h2 { margin: 36px 0 10px; font-size: 18px }
section > p { margin: -6px 0 10px }
section > p b { color: var(--text) }
dd { margin: 0; min-width: 0; overflow-wrap: anywhere }
header dl { display: flex; flex-wrap: wrap; gap: 2px 26px; margin: 0 0 18px }
header dl div { display: flex; gap: 8px; align-items: baseline }
.card { background: var(--card); border: 1px solid var(--line); border-radius: 8px; overflow: hidden }
.scroll { overflow-x: auto }
section > .empty { margin: 0; padding: 18px }
.alert { padding: 8px 14px; border-radius: 6px; background: var(--bad-soft); color: var(--bad) }
.badge { padding: 1px 8px; border-radius: 12px; font-size: 12px; font-weight: 600; white-space: nowrap;
  background: var(--soft); color: var(--dim); box-shadow: inset 0 0 0 1px #8883 }
.badge.good { background: var(--good-soft); color: var(--good) }
.badge.bad, .badge.illegal { background: var(--bad-soft); color: var(--bad) }
.badge.warn, .badge.unproven { background: var(--warn-soft); color: var(--warn) }
.tiles { display: grid; grid-template-columns: repeat(6, 1fr); gap: 12px }
.tiles div { display: grid; align-content: start; padding: 12px 14px }
.tiles b { font-size: 22px }
.tiles span { color: var(--dim); white-space: pre-line; font-size: 12.5px }

.finding + .finding { border-top: 1px solid var(--line) }
.finding > summary, .stage > summary { display: flex; align-items: baseline; gap: 2px 10px; list-style: none }
.finding > summary::before, .stage > summary::before { content: ""; flex: none; width: 7px; height: 7px;
  border: solid var(--dim); border-width: 0 1.5px 1.5px 0; transform: translateY(-1px) rotate(-45deg) }
.finding[open] > summary::before, .stage[open] > summary::before { transform: translateY(-3px) rotate(45deg) }
.finding > summary { padding: 10px 16px }
.finding > summary:hover, .data tbody tr:hover { background: var(--soft) }
.finding:target > summary { background: var(--warn-soft) }
summary code { overflow-wrap: anywhere }
.finding > summary code { font-weight: 600 }
.gist { flex: 1; min-width: 0; overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.finding[open] .gist { visibility: hidden }
.count { margin-left: auto; white-space: nowrap }
.body { padding: 2px 16px 18px 33px }
.body pre { max-height: 22em; margin: 0; padding: 8px 12px; overflow: auto; white-space: pre-wrap;
  overflow-wrap: anywhere; background: var(--soft); border-radius: 6px }
.body dl { display: grid; grid-template-columns: max-content 1fr; gap: 2px 18px; margin: 12px 0 }
.command { padding: 2px 6px; border-radius: 4px; background: var(--soft); white-space: pre-wrap; user-select: all }
.stage { margin-top: 8px; border: 1px solid var(--line); border-radius: 6px; overflow: hidden }
.stage > summary { padding: 6px 12px; background: var(--soft) }
.stage > summary b { white-space: nowrap }
.stage > summary > span { display: flex; align-items: baseline; gap: 8px; margin-left: auto; color: var(--dim);
  font-size: 12.5px; white-space: nowrap }
.stage p { margin: 8px 12px; color: var(--dim) }
.guilty { border: 2px solid var(--bad) }
.guilty .badge.bad { background: var(--bad); color: var(--card) }
.plus { color: var(--good) }
.minus { color: var(--bad) }
.listing { width: 100%; margin: 4px 0 }
.listing td { min-width: 36px; padding: 0 6px; color: var(--dim); text-align: right; user-select: none }
.listing td:nth-child(3) { min-width: 22px }
.listing td:nth-child(4) { width: 100%; color: var(--text); text-align: left; white-space: pre; user-select: text }
.listing .gap td { padding-left: 100px; background: var(--soft); text-align: left; font-style: italic }
.added { background: var(--good-soft) }
.removed { background: var(--bad-soft) }
mark { color: inherit; border-radius: 2px }
.added mark { background: var(--good-mark) }
.removed mark { background: var(--bad-mark) }

.charts { display: grid; grid-template-columns: 1fr 1fr; gap: 12px }
.chart { margin: 0; padding: 12px 16px }
figcaption { color: var(--dim) }
figcaption b { margin-right: 4px; color: var(--text) }
.chart div { padding: 16px 16px 26px 50px }
.chart div > svg { display: block; width: 100%; height: 170px }
.chart svg { overflow: visible }
.chart line { stroke: var(--line); shape-rendering: crispEdges }
.chart text { fill: var(--dim); font-size: 11.5px }
.chart .x { text-anchor: middle }
.chart .y { text-anchor: end; dominant-baseline: central }
.chart polygon { fill: var(--accent); opacity: .12 }
.chart polyline { fill: none; stroke: var(--accent); stroke-width: 1.75; stroke-linejoin: round;
  vector-effect: non-scaling-stroke }
.chart rect { fill: var(--accent); opacity: 0 }
.chart rect:hover { opacity: .25 }
.chart circle { fill: var(--dim); stroke: var(--card) }
.chart circle.bad { fill: var(--bad) }

.legend { display: flex; flex-wrap: wrap; gap: 4px 16px; padding: 12px 16px 0; color: var(--dim); font-size: 12.5px }
.legend i { display: inline-block; width: 15px; height: 15px; margin-right: 5px; vertical-align: -3px }
.legend .h0 { border: 1px solid var(--line) }
.heat { margin: 8px 16px 16px 0; border-collapse: separate; border-spacing: 1px }
.heat th { padding: 0; color: var(--dim); font: 11px/17px var(--mono); white-space: nowrap }
.heat thead th { padding-bottom: 6px; vertical-align: bottom }
.heat thead span { display: block; max-height: 190px; overflow: hidden; text-overflow: ellipsis;
  writing-mode: vertical-rl; transform: rotate(180deg) }
.heat tbody th, .heat thead td { position: sticky; left: 0; z-index: 1; max-width: 205px; padding: 0 6px 0 12px;
  overflow: hidden; text-overflow: ellipsis; background: var(--card); text-align: right }
.heat tbody td { min-width: 17px; padding: 0; border-radius: 2px }
.heat tbody td:hover { outline: 2px solid var(--text) }
.heat tbody tr:hover th { color: var(--text); font-weight: 700 }
.h0 { background: radial-gradient(circle, var(--never) 2px, transparent 2.75px) }
.h1 { background: var(--h1) } .h2 { background: var(--h2) } .h3 { background: var(--h3) }
.h4 { background: var(--h4) } .h5 { background: var(--h5) } .h6 { background: var(--h6) }
.h7 { background: var(--h7) }

.data { width: 100%; font-variant-numeric: tabular-nums }
.data th, .data td { padding: 5px 16px; text-align: left; vertical-align: baseline; white-space: nowrap }
.data th { background: var(--soft); color: var(--dim); font-size: 12.5px }
.data td, .more { border-top: 1px solid var(--line) }
.data .n { text-align: right }
.reasons { min-width: 860px; table-layout: fixed }
.reasons th:nth-child(1), .reasons th:nth-child(3) { width: 125px }
.reasons th:nth-child(2) { width: 215px }
.reasons td:nth-child(even) { white-space: normal; overflow-wrap: anywhere }
.more summary { padding: 8px 16px; color: var(--accent) }
.bar { display: inline-block; width: 110px; height: 6px; margin-left: 10px; border-radius: 3px; overflow: hidden;
  background: var(--line); vertical-align: 1px }
.bar i { display: block; height: 100%; background: var(--accent) }

@media (max-width: 1100px) { .tiles { grid-template-columns: repeat(3, 1fr) } }
@media (max-width: 760px) {
  main, nav div { padding-inline: 12px }
  nav div { gap: 16px }
  nav b, .bar, .finding[open] .gist { display: none }
  h1 { font-size: 21px }
  .tiles { grid-template-columns: 1fr 1fr; gap: 8px }
  .charts { grid-template-columns: 1fr }
  .finding > summary { flex-wrap: wrap; padding-inline: 10px }
  .finding > summary code { flex: 1 }
  .gist { flex: 100%; order: 1 }
  .body { padding-inline: 10px }
  .listing td { min-width: 0; padding: 0 4px }
  .data th, .data td { padding-inline: 8px }
  .heat tbody th { max-width: 110px }
}
@media print { nav { display: none } * { print-color-adjust: exact } }
)css";

}  // namespace nestsmith::fuzz::report
