import { h } from "../core/dom.js";
import { count, duration } from "../core/format.js";
import { runHref } from "../core/route.js";
import { age, tag } from "./blocks.js";
import { grid } from "./grid.js";
import { badge, statusIcon } from "./status.js";

const NAMES_SHOWN = 2;
const STEP_STATUSES = ["succeeded", "unchanged", "failed", "cancelled", "skipped", "running", "queued"];

export const TRIGGERS = { api: "API", cli: "Command line", schedule: "Schedule", push: "Push", retry: "Retry" };

export function selectionOf({ select }) {
  const more = select.length - NAMES_SHOWN;
  return select.length === 0
    ? "Everything"
    : select.slice(0, NAMES_SHOWN).join(", ") + (more > 0 ? ` and ${count(more)} more` : "");
}

/** The options that are on, in words. */
export const optionsOf = (request) =>
  [
    request.upstream && "upstream",
    request.downstream && "downstream",
    request.fullRefresh && "full refresh",
    request.reconcile && "reconcile",
    request.rebuild.length > 0 && "rebuild",
    request.dryRun && "dry run",
    request.onlyChanged && "only changed",
    request.force && "forced",
    request.from && `from ${request.from}`,
    request.to && `to ${request.to}`,
  ].filter(Boolean);

export const originOf = (run) =>
  [TRIGGERS[run.trigger] + (run.retryOf ? ` of ${run.retryOf}` : ""), run.schedule ?? run.startedBy]
    .filter(Boolean)
    .join(" · ");

export const stepCounts = (counts) =>
  h(
    "span",
    { class: "step-counts" },
    STEP_STATUSES.filter((status) => counts[status]).map((status) =>
      h(
        "span",
        { class: `is-${status}`, title: `${counts[status]} ${status}` },
        statusIcon(status),
        count(counts[status]),
        h("span", { class: "unseen" }, ` ${status}`),
      ),
    ),
  );

export const runList = (runs) =>
  grid(
    "Runs",
    [
      { title: "Run", cell: (run) => h("a", { href: runHref(run.id) }, `#${run.id}`) },
      { title: "Status", cell: (run) => badge(run.status) },
      { title: "Loads", class: "wide", cell: (run) => [selectionOf(run.request), optionsOf(run.request).map(tag)] },
      { title: "Tables", class: "roomy-only", cell: (run) => stepCounts(run.stepCounts) },
      { title: "Started by", class: "roomy-only", cell: originOf },
      { title: "When", cell: (run) => age(run.queuedAt) },
      { title: "Took", class: "number roomy-only", cell: (run) => duration(run.durationMs) },
    ],
    runs,
  );
