import { h } from "../../core/dom.js";
import { capital, count } from "../../core/format.js";
import { runHref, tableHref } from "../../core/route.js";
import { facts, linkButton } from "../../parts/blocks.js";
import { failureNotice, reasonGrid, rejectsLink, warningNotice } from "../../parts/findings.js";
import { grid } from "../../parts/grid.js";
import { errorMessage } from "../../parts/message.js";

/** All that a step reports, under its row of the timeline. */
export function stepDetails(run, step) {
  return h(
    "div",
    { class: "step-details" },
    step.error && (step.status === "failed" ? failureNotice("It failed", step) : errorMessage(step)),
    warningNotice(step),
    step.finishedAt &&
      facts(Object.fromEntries(Object.entries(step.rows).map(([outcome, rows]) => [capital(outcome), count(rows)]))),
    facts(
      {
        Reads: step.reads,
        Watermark: step.watermark && h("code", step.watermark),
        "Waits for":
          step.after.length > 0 &&
          h(
            "span",
            { class: "links" },
            step.after.map((table) => h("a", { href: runHref(run.id, { step: table }) }, table)),
          ),
      },
      "fact-list",
    ),
    step.rejects.length > 0 && reasonGrid(step.rejects),
    step.lookups.length > 0 && lookupGrid(step.lookups),
    step.messages.length > 0 && h("pre", { class: "command" }, step.messages.join("\n")),
    h("div", { class: "actions" }, linkButton(tableHref(step.table), "Open the table"), rejectsLink(step, run.id)),
  );
}

const lookupGrid = (lookups) =>
  grid(
    "Lookups",
    [
      { title: "Lookup", class: "wide", cell: (lookup) => h("code", lookup.column) },
      ...["unknown", "corrupt", "repaired"].map((kind) => ({
        title: capital(kind),
        class: "number",
        cell: (lookup) => count(lookup[kind]),
      })),
    ],
    lookups,
  );
