import { get, post } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { count, duration, moment, plural } from "../../core/format.js";
import { go, href, runHref, tableHref } from "../../core/route.js";
import { reload } from "../../core/screen.js";
import { hasRole } from "../../core/user.js";
import { actionButton, ask } from "../../parts/actions.js";
import { card, facts, notice, pageHead, tag } from "../../parts/blocks.js";
import { failureNotice, rejectsLink } from "../../parts/findings.js";
import { errorMessage, message } from "../../parts/message.js";
import { confirmRebuild } from "../../parts/rebuild.js";
import { optionsOf, originOf, selectionOf, stepCounts } from "../../parts/run-list.js";
import { emptyState } from "../../parts/states.js";
import { badge, isActive } from "../../parts/status.js";
import { timeline, timelineLegend } from "./timeline.js";

const LIVE_MS = 500;
const TROUBLES_SHOWN = 3;

export const run = {
  title: ({ path }) => `Run ${path[1]}`,
  dataKey: ({ path }) => path[1],
  load: ({ path }) => get(["runs", path[1]]),
  refreshMs: (shown) => (isActive(shown) ? LIVE_MS : undefined),
  render: (shown, route) => [
    pageHead({
      trail: { href: href(["runs"]), text: "Runs" },
      title: `Run ${shown.id}`,
      beside: h("span", { role: "status" }, badge(shown.status)),
      about: [selectionOf(shown.request), optionsOf(shown.request).map(tag)],
      actions: hasRole("operator") && [isActive(shown) && cancelButton(shown), mayRetry(shown) && retryButton(shown)],
    }),
    h("div", { class: "stack" }, troubles(shown)),
    summary(shown),
    card(
      "Timeline",
      shown.steps.length ? timeline(shown, route) : emptyState("This run had no table to load"),
      timelineLegend(),
    ),
  ],
};

function summary({ steps, request, ...shown }) {
  const total = (outcome) => count(d3.sum(steps, (step) => step.rows[outcome]));
  return facts({
    "Started by": shown.retryOf ? h("a", { href: runHref(shown.retryOf) }, originOf(shown)) : originOf(shown),
    Queued: moment(shown.queuedAt),
    Took: duration(shown.durationMs),
    Tables: stepCounts(
      Object.fromEntries(
        d3.rollup(
          steps,
          (group) => group.length,
          (step) => step.status,
        ),
      ),
    ),
    "Rows read": total("read"),
    Rejected: total("rejected"),
    Params:
      Object.keys(request.params).length > 0 &&
      Object.entries(request.params).map(([name, value]) => h("div", h("code", `${name} = ${value}`))),
  });
}

function troubles({ id, status, error, errorCode, steps, request }) {
  const failed = steps.filter((step) => step.status === "failed");
  const warned = steps.filter((step) => step.warnings.length > 0);
  return [
    failed
      .slice(0, TROUBLES_SHOWN)
      .map((step) =>
        failureNotice([h("a", { href: tableHref(step.table) }, step.table), " failed"], step, rejectsLink(step, id)),
      ),
    failed.length > TROUBLES_SHOWN &&
      notice("failed", `${count(failed.length - TROUBLES_SHOWN)} more failed, as the timeline shows`),
    // A run with no steps has an error of its own: a schedule fired, and its run could not be planned.
    steps.length === 0 && error && notice("failed", "The run could not start", errorMessage({ error, errorCode })),
    status === "cancelled" && error && notice("warning", "The run was cancelled", errorMessage({ error, errorCode })),
    warned.length > 0 &&
      notice(
        "warning",
        `${plural(warned.length, "table")} with warnings`,
        warned
          .slice(0, TROUBLES_SHOWN)
          .map((step) =>
            h("div", h("a", { href: runHref(id, { step: step.table }) }, step.table), step.warnings.map(message)),
          ),
      ),
    request.dryRun && notice("warning", "A dry run: the counts say what would change, and nothing is kept"),
  ];
}

/** A push's rows are not kept, so one that did not load has to be sent again. */
function mayRetry({ status, trigger, request, steps }) {
  const pushWasLost =
    trigger === "push" &&
    steps.some((step) => step.table === request.select[0].toLowerCase() && step.status !== "succeeded");
  return (
    (status === "failed" || status === "cancelled") &&
    steps.length > 0 &&
    !pushWasLost &&
    (request.rebuild.length === 0 || hasRole("data"))
  );
}

const retryButton = ({ id, request, steps }) =>
  actionButton(
    "Retry",
    async () => {
      const dropped = steps.filter((step) => step.status !== "succeeded" && request.rebuild.includes(step.table));
      if (request.dryRun || dropped.length === 0 || (await confirmRebuild(dropped.map((step) => step.table)))) {
        go(runHref((await post(["runs", id, "retry"])).id));
      }
    },
    { symbol: "retry", style: "primary" },
  );

const cancelButton = ({ id }) =>
  actionButton(
    "Cancel run",
    async () => {
      const consequence = h(
        "p",
        "Tables that are loading roll back, and the rest do not start. Tables that have loaded stay loaded.",
      );
      if (await ask(`Cancel run ${id}?`, consequence, "Let it run", "Cancel the run")) {
        await post(["runs", id, "cancel"]);
        await reload();
      }
    },
    { symbol: "cancelled" },
  );
