// The style sheet of every page.
#pragma once

#include <string_view>

namespace cubeprobe::views {

inline constexpr std::string_view html_style = R"css(
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --ink: #16202c; --faint: #5b6777; --line: #e1e5eb;
  --c0: #1a66d2; --c1: #d9620f; --c2: #0f8a6a; --c3: #9345c9; --c4: #c9356b; --c5: #7a7318;
  --good: #12794a; --doubt: #966000; --bad: #c62b2b; --heat: 26, 102, 210;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #0f141b; --card: #181f29; --ink: #e6ebf2; --faint: #97a3b4; --line: #2a3441;
    --c0: #62a5ff; --c1: #ff9d52; --c2: #3fcfa5; --c3: #c690f2; --c4: #ff7fae; --c5: #d3ca55;
    --good: #4ecb8d; --doubt: #f0b84d; --bad: #ff7b72; --heat: 70, 140, 240;
  }
}
* { box-sizing: border-box; print-color-adjust: exact; }
body {
  margin: 0; background: var(--page); color: var(--ink); overflow-wrap: anywhere;
  font: 15px/1.5 system-ui, -apple-system, "Segoe UI", Roboto, "Noto Sans", Arial, sans-serif;
  font-variant-numeric: tabular-nums;
}
main { max-width: 1200px; margin: 0 auto; padding: 32px 20px 48px; }
h1 { margin: 2px 0; font-size: clamp(24px, 4vw, 34px); line-height: 1.2; letter-spacing: -.02em; }
h2 { margin: 40px 0 0; font-size: 20px; letter-spacing: -.01em; }
h3 { margin: 0; font-size: 14px; }
p { margin: 0; }
.lead, .about, p.faint { color: var(--faint); }
.lead { margin: 2px 0 14px; font-size: 14px; }
.brand { color: var(--c0); font-weight: 700; }
section + section { margin-top: 22px; }
section > * + *, section > * + .card { margin-top: 14px; }
section > p + p, section > header + p { margin-top: 4px; }
section > .lead + * { margin-top: 0; }
p.strong { font-size: 17px; font-weight: 600; }
p.good, p.warning, p.bad { color: var(--tone); }

.cards, .tiles { display: grid; gap: 14px; }
.cards { grid-template-columns: repeat(auto-fill, minmax(min(320px, 100%), 1fr)); }
.cards:has(> :nth-child(4):last-child) { grid-template-columns: repeat(auto-fill, minmax(min(400px, 100%), 1fr)); }
.tiles { grid-template-columns: repeat(auto-fit, minmax(min(210px, 45%), 1fr)); }
.card {
  margin: 0; padding: 14px; min-width: 0; background: var(--card);
  border: 1px solid var(--line); border-radius: 10px;
}
figcaption { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 0 10px; }
figcaption { margin-bottom: 6px; }
figcaption span, figcaption p, .tiles p { color: var(--faint); font-size: 13px; }
figcaption p { flex-basis: 100%; }
.tiles figcaption { margin: 0; }
.tiles b { font-size: 28px; line-height: 1.3; letter-spacing: -.02em; }
.tiles b + span { color: var(--faint); white-space: nowrap; }

.good { --tone: var(--good); }
.warning { --tone: var(--doubt); }
.bad { --tone: var(--bad); }
.plain, .faint { --tone: var(--faint); }
.banner { border-left: 6px solid var(--tone); }
.banner strong { display: block; color: var(--tone); font-size: 24px; }
.banner strong::first-letter { text-transform: uppercase; }
.badge, .chips li {
  padding: 1px 8px; border: 1px solid; border-radius: 10px; font-size: 12px;
  color: var(--tone, var(--faint));
}
.badge { white-space: nowrap; }
.remarks p, .remarks code { color: var(--faint); }
.chips, .legend, .remarks, .boxes { margin-bottom: 0; padding: 0; list-style: none; }
.chips, .legend, .boxes { display: flex; flex-wrap: wrap; gap: 4px 6px; margin-top: 8px; }
.remarks li { margin-bottom: 8px; padding-left: 12px; border-left: 3px solid var(--tone); }
.remarks { font-size: 14px; }

summary { margin: 14px 0 8px; cursor: pointer; font-weight: 600; }
.section { border-top: 1px solid var(--line); }
section + .section { margin-top: 32px; }
.section > summary { margin: 0; padding: 12px 0; }
.section > summary h2 { display: inline; font-size: 16px; }
.section > :not(summary) { margin: 0 0 14px; }
.scroll { overflow-x: auto; padding: 4px 14px; }
table { width: 100%; border-collapse: collapse; font-size: 14px; }
th, td { padding: 7px 8px; vertical-align: baseline; }
th { color: var(--faint); font-weight: 500; white-space: nowrap; }
td { border-top: 1px solid var(--line); }
.continued td { border-top: 0; padding-top: 0; }
td:first-child { min-width: 7em; }
td small { display: none; color: var(--faint); }
.left { text-align: left; }
.right { text-align: right; white-space: nowrap; }
dl { display: grid; grid-template-columns: auto 1fr; gap: 2px 16px; margin: 0; font-size: 13px; }
dt { color: var(--faint); white-space: nowrap; }
dd { margin: 0; }
.group { margin-top: 8px; padding: 8px; border-radius: 7px; background: var(--page); }
.group p { color: var(--faint); font-size: 12px; }
.boxes { gap: 4px; margin-top: 4px; }
.boxes li { padding: 1px 7px; border: 1px solid var(--tone); border-radius: 4px; font-size: 12px; }

.c0 { --tone: var(--c0); } .c1 { --tone: var(--c1); } .c2 { --tone: var(--c2); }
.c3 { --tone: var(--c3); } .c4 { --tone: var(--c4); } .c5 { --tone: var(--c5); }
svg { display: block; width: 100%; overflow: visible; font-size: 10.5px; text-anchor: middle; }
svg text { fill: var(--faint); }
.axes path { stroke: var(--line); }
.series { fill: var(--tone); }
polyline { fill: none; stroke: var(--tone); stroke-width: 1.8; stroke-linejoin: round; }
.dashes polyline { stroke-dasharray: 5 4; }
.boundary { stroke: var(--faint); stroke-dasharray: 2 3; }
.knee { fill: none; stroke: var(--tone); stroke-width: 2; }
svg .remark { fill: var(--ink); font-weight: 600; }
.stretch { fill: var(--doubt); opacity: .15; }
rect.band { fill: var(--good); opacity: .13; }
.point > circle { fill: transparent; }
.point:hover > circle { fill: var(--ink); opacity: .2; }
.tip { display: none; pointer-events: none; }
.point:hover .tip { display: block; }
.tip rect { fill: var(--ink); }
.tip text { fill: var(--card); }
.cell { fill: rgb(var(--heat)); }
.cell:hover { stroke: var(--ink); stroke-opacity: 1; }
svg .figure { fill: var(--ink); pointer-events: none; }
.legend { gap: 0 14px; color: var(--faint); font-size: 12px; }
.legend li::before {
  content: ""; display: inline-block; width: 14px; margin: 0 5px 3px 0;
  border-top: 3px solid var(--tone);
}
.legend .dashes::before { border-top-style: dotted; }
.legend .dots::before { width: 7px; margin-bottom: 1px; border-top-width: 7px; border-radius: 4px; }
.legend .band::before { margin-bottom: -1px; border-top: 10px solid var(--good); opacity: .25; }
.interval { display: inline-block; margin-left: 12px; vertical-align: middle; width: 140px; height: 16px; }
.interval path { stroke: var(--tone); stroke-width: 2; }
.interval .boundary { stroke: var(--faint); stroke-width: 1; }
.interval circle { fill: var(--tone); }

@media screen and (max-width: 760px) {
  td small { display: block; }
  main { padding: 20px 12px; }
  .wide { display: none; }
  th, td { padding: 6px 4px; font-size: 13px; }
  .scroll { padding: 2px 8px; }
}
@media print {
  body { background: none; font-size: 12px; }
  main { padding: 0; }
  ::details-content { content-visibility: visible; }
  .cards { grid-template-columns: 1fr 1fr; }
  figure, tr, li { break-inside: avoid; }
  h2, .lead { break-after: avoid; }
}
)css";

}  // namespace cubeprobe::views
