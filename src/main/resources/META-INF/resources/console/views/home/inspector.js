import { h } from "../../core/dom.js";
import { href, hrefWith, runHref, tableHref } from "../../core/route.js";
import { hasRole } from "../../core/user.js";
import { facts, linkButton, notice } from "../../parts/blocks.js";
import { icon } from "../../parts/icons.js";
import { message } from "../../parts/message.js";
import { badge } from "../../parts/status.js";
import { loadButton, tableFacts } from "../table/summary.js";

/** The selected table, beside the graph. */
export const inspector = (table, route) =>
  h(
    "aside",
    { class: "inspector", "aria-label": table.name },
    h(
      "header",
      h("h2", h("a", { href: tableHref(table.name) }, table.name)),
      h("a", { class: "button quiet", href: hrefWith(route, { table: null }), "aria-label": "Close" }, icon("close")),
    ),
    h("div", badge(table.state)),
    table.description && h("p", { class: "muted" }, table.description),
    table.status === "failed" && failure(table),
    facts(tableFacts(table), "fact-list"),
    h(
      "div",
      { class: "actions" },
      linkButton(tableHref(table.name), "Open"),
      route.query.focus !== table.name && linkButton(href([], { focus: table.name, table: table.name }), "Focus", { symbol: "lineage" }),
      loadButton(table),
    ),
  );

const failure = ({ name, error, latestStep }) =>
  notice(
    "failed",
    ["Failed in ", h("a", { href: runHref(latestStep.runId) }, `run ${latestStep.runId}`)],
    message(error),
    latestStep.rejected > 0 && hasRole("data") && h("div", { class: "actions" }, linkButton(tableHref(name, "rejects"), "See the rejected rows")),
  );
