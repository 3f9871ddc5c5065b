import { h } from "../../core/dom.js";
import { go, href, hrefWith, runHref, tableHref } from "../../core/route.js";
import { hasRole } from "../../core/user.js";
import { facts, linkButton, notice } from "../../parts/blocks.js";
import { icon } from "../../parts/icons.js";
import { errorMessage } from "../../parts/message.js";
import { badge } from "../../parts/status.js";
import { loadButton, tableFacts } from "../table/summary.js";

/** Closes the inspector, and returns the focus to where it came from. */
export function closeInspector(route) {
  document.querySelector(".node[aria-current]")?.focus();
  go(hrefWith(route, { table: null }));
}

/** The selected table, beside the graph. */
export const inspector = (table, route) =>
  h(
    "aside",
    { class: "inspector", "aria-label": table.name, tabindex: -1, "data-takes-focus": true },
    h(
      "header",
      h("h2", h("a", { href: tableHref(table.name) }, table.name)),
      h("button", { class: "quiet", "aria-label": "Close", onclick: () => closeInspector(route) }, icon("close")),
    ),
    h("div", badge(table.state)),
    table.description && h("p", { class: "muted" }, table.description),
    table.failedLoad && failure(table),
    facts(tableFacts(table), "fact-list"),
    h(
      "div",
      { class: "actions" },
      linkButton(tableHref(table.name), "Open"),
      route.query.focus !== table.name &&
        linkButton(href([], { focus: table.name, table: table.name }), "Focus", { symbol: "lineage" }),
      loadButton(table),
    ),
  );

const failure = ({ name, error, errorCode, failedLoad }) =>
  notice(
    "failed",
    ["Failed in ", h("a", { href: runHref(failedLoad.runId) }, `run ${failedLoad.runId}`)],
    errorMessage({ error, errorCode }),
    failedLoad.rejected > 0 &&
      hasRole("data") &&
      h("div", { class: "actions" }, linkButton(tableHref(name, "rejects"), "See the rejected rows")),
  );
