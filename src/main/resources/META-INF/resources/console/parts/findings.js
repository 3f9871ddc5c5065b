// Shows a step's error, warnings, rejects and failed checks.

import { h } from "../core/dom.js";
import { count, plural } from "../core/format.js";
import { tableHref } from "../core/route.js";
import { hasRole } from "../core/user.js";
import { linkButton, notice } from "./blocks.js";
import { grid, rowGrid } from "./grid.js";
import { errorMessage, message } from "./message.js";

export const rejectsLink = (step, runId) =>
  step.rows.rejected > 0 &&
  hasRole("data") &&
  linkButton(tableHref(step.table, "rejects", { run: runId }), `See ${plural(step.rows.rejected, "rejected row")}`);

export const reasonGrid = (reasons) =>
  grid(
    "Rejects by reason",
    [
      { title: "Rows", class: "number", cell: (group) => count(group.rows) },
      { title: "Column", cell: (group) => (group.column ? h("code", group.column) : "The whole row") },
      { title: "Reason", class: "wide", cell: (group) => group.reason },
    ],
    reasons,
  );

const checkSamples = (step) =>
  step.failedChecks
    .filter((check) => check.samples?.length > 0)
    .map((check) =>
      h(
        "figure",
        { class: "samples" },
        h(
          "figcaption",
          h("code", check.check),
          ` found ${plural(check.rows, "row")}`,
          check.rows > check.samples.length && ", such as",
        ),
        rowGrid("Sample rows", check.samples),
      ),
    );

export const failureNotice = (title, step, link) =>
  notice("failed", title, errorMessage(step), checkSamples(step), link && h("div", { class: "actions" }, link));

export const warningNotice = (step) =>
  step.warnings.length > 0 &&
  notice(
    "warning",
    plural(step.warnings.length, "warning"),
    step.warnings.map(message),
    step.status !== "failed" && checkSamples(step),
  );
