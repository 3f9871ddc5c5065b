import { h, svg } from "../../core/dom.js";
import { count, duration } from "../../core/format.js";
import { hrefWith } from "../../core/route.js";
import { icon } from "../../parts/icons.js";
import { isActive, statusIcon, statusLabel } from "../../parts/status.js";
import { stepDetails } from "./step.js";

const TICKS = 5;
const COUNTS = { read: "Read", inserted: "Inserted", updated: "Updated", rejected: "Rejected" };

export const timelineLegend = () =>
  h(
    "div",
    { class: "legend" },
    Object.entries({ upstream: "Waits for its inputs", ready: "Waits for its turn", work: "Loads" }).map(
      ([kind, text]) =>
        h("span", svg("svg", { width: 22, height: 20, "aria-hidden": "true" }, stretch(kind, 0, 100)), text),
    ),
  );

export function timeline(run, route) {
  const sinceQueued = (instant) => Date.parse(instant) - Date.parse(run.queuedAt);
  // Uses the service's clock, because the browser's may differ.
  const now = run.startedAt ? sinceQueued(run.startedAt) + run.durationMs : 0;
  const ends = new Map(run.steps.map((step) => [step.table, step.finishedAt ? sinceQueued(step.finishedAt) : now]));
  const scale = d3.scaleLinear([0, Math.max(1, now, ...ends.values())], [0, 100]).clamp(true);

  function track(step) {
    if (!step.startedAt && !isActive(step)) {
      return null;
    }
    const start = step.startedAt ? sinceQueued(step.startedAt) : now;
    const ready = Math.min(start, Math.max(0, ...step.after.map((table) => ends.get(table))));
    return [
      stretch("upstream", 0, scale(ready)),
      stretch("ready", scale(ready), scale(start)),
      step.startedAt && stretch("work", scale(start), scale(ends.get(step.table))),
    ];
  }

  const ticks = scale.ticks(TICKS).filter((ms) => Number.isInteger(ms) && scale(ms) < 92);
  const gridLines = () =>
    ticks.map((ms) => svg("line", { class: "tick", x1: `${scale(ms)}%`, x2: `${scale(ms)}%`, y2: "100%" }));
  return h(
    "div",
    { class: "timeline" },
    h(
      "div",
      { class: "step head", "aria-hidden": "true" },
      h("span", "Table"),
      svg(
        "svg",
        { class: "track" },
        ticks.map((ms) => svg("text", { x: `${scale(ms)}%`, y: 14 }, ms ? duration(ms) : "0")),
      ),
      h("span", { class: "number" }, "Took"),
      Object.values(COUNTS).map((title) => h("span", { class: "number roomy-only" }, title)),
    ),
    run.steps.map((step) => stepRow(run, step, [gridLines(), track(step)], route)),
  );
}

/** From and to are percentages of the track. */
function stretch(kind, from, to) {
  if (kind === "work") {
    return svg("rect", {
      class: kind,
      x: `${Math.min(from, 99.5)}%`,
      width: `${Math.max(to - from, 0.5)}%`,
      y: 3,
      height: 14,
      rx: 3,
    });
  }
  return svg("line", { class: kind, x1: `${from}%`, x2: `${to}%`, y1: 10, y2: 10 });
}

function stepRow(run, step, track, route) {
  const isOpen = route.query.step === step.table;
  const hasCounts = step.status === "succeeded" || step.status === "failed";
  return h(
    "div",
    { "data-reveal": isOpen },
    h(
      "a",
      {
        class: `step is-${step.status}`,
        href: hrefWith(route, { step: isOpen ? null : step.table }),
        "aria-expanded": String(isOpen),
      },
      h(
        "span",
        { class: "step-name" },
        icon("chevron"),
        statusIcon(step.status),
        h("span", { title: step.table }, step.table),
        step.warnings.length > 0 &&
          h(
            "span",
            { class: "is-warning", title: "It has warnings" },
            icon("warning"),
            h("span", { class: "unseen" }, "with warnings"),
          ),
      ),
      svg("svg", { class: "track", role: "img", "aria-label": statusLabel(step.status) }, track),
      h(
        "span",
        { class: "number" },
        hasCounts || step.status === "running" ? duration(step.durationMs) : statusLabel(step.status),
      ),
      Object.entries(COUNTS).map(([outcome, title]) =>
        h(
          "span",
          { class: `number roomy-only ${step.rows[outcome] ? outcome : "zero"}` },
          hasCounts && [h("span", { class: "unseen" }, `${title} `), count(step.rows[outcome])],
        ),
      ),
    ),
    isOpen && stepDetails(run, step),
  );
}
