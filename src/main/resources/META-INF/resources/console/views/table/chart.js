import { svg } from "../../core/dom.js";
import { moment } from "../../core/format.js";
import { runHref } from "../../core/route.js";
import { statusIcon } from "../../parts/status.js";

const [HEIGHT, TOP, BOTTOM] = [190, 26, 162];
const FEWEST_SLOTS = 12;
const MOST_LABELS = 6;

/** Draws a bar for each load, oldest first, linked to its run. Widths are percentages, so the text keeps its size. */
export function loadChart(table, loads, measure, format, formatTick) {
  const x = d3.scaleBand(d3.range(Math.max(loads.length, FEWEST_SLOTS)), [0, 100]).padding(0.25);
  const y = d3.scaleLinear([0, d3.max(loads, measure) || 1], [BOTTOM, TOP]).nice(3);

  function bar(load, index) {
    const label = `Run ${load.runId}, ${load.status}, ${moment(load.startedAt)}: ${format(measure(load))}`;
    const top = Math.min(y(measure(load) ?? 0), BOTTOM - 2);
    const place = { x: `${x(index)}%`, width: `${x.bandwidth()}%` };
    return svg(
      "a",
      { class: `bar is-${load.status}`, href: runHref(load.runId, { step: table }), "aria-label": label },
      svg("title", label),
      svg("rect", { class: "reach", ...place, y: TOP, height: BOTTOM - TOP }),
      svg("rect", { ...place, y: top, height: BOTTOM - top, rx: 2 }),
      load.status === "failed" && statusIcon("failed", { ...place, y: top - 16, height: 13 }),
    );
  }

  const gridLine = (tick) => [
    svg("line", { x2: "100%", y1: y(tick), y2: y(tick) }),
    svg("text", { class: "end", x: -8, y: y(tick) + 4 }, formatTick(tick)),
  ];
  return svg(
    "svg",
    { class: "chart", height: HEIGHT, role: "group" },
    y.ticks(3).filter(Number.isInteger).map(gridLine),
    loads.map(bar),
    loads.map(
      (load, index) =>
        (loads.length - 1 - index) % Math.ceil(x.domain().length / MOST_LABELS) === 0 &&
        svg("text", { class: "middle", x: `${x(index) + x.bandwidth() / 2}%`, y: HEIGHT - 10 }, `#${load.runId}`),
    ),
  );
}
