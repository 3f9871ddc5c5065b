// A table's page. Each tab has a title, a `render(table, data, route)`, and may have a `role` and a `load(table, route)`.

import { ApiError, get, orError } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { href, runHref, tableHref } from "../../core/route.js";
import { hasRole } from "../../core/user.js";
import { linkButton, pageHead } from "../../parts/blocks.js";
import { failureNotice, rejectsLink } from "../../parts/findings.js";
import { errorNotice } from "../../parts/states.js";
import { badge, isActive, pollMs } from "../../parts/status.js";
import { definition } from "./definition.js";
import { overview } from "./overview.js";
import { rejects } from "./rejects.js";
import { rows } from "./rows.js";
import { loadButton } from "./summary.js";
import { upload } from "./upload.js";

const TABS = new Map(Object.entries({ overview, definition, rows, rejects, upload }));

const tabsOf = (shown) =>
  [...TABS].filter(([, tab]) => hasRole(tab.role ?? "viewer") && (tab !== upload || shown.source === "push"));

export const table = {
  title: ({ path }) => path[1],
  load,
  refreshMs: ({ shown, tab }) => (tab.holdsStill ? undefined : pollMs(isActive(shown))),
  render: ({ shown, step, tab, data }, route) => [
    pageHead({
      trail: { href: href([], { table: shown.name }), text: "Warehouse" },
      title: shown.name,
      beside: badge(shown.status ?? "new"),
      about: shown.description,
      actions: [
        linkButton(href([], { focus: shown.name, table: shown.name }), "Lineage", { symbol: "lineage" }),
        loadButton(shown),
      ],
    }),
    h("div", { class: "stack" }, step && shown.failedLoad && failure(step, shown.failedLoad.runId, tab)),
    h(
      "nav",
      { class: "tabs", "aria-label": "Table" },
      tabsOf(shown).map(([name, each]) =>
        h(
          "a",
          { href: tableHref(shown.name, each !== overview && name), "aria-current": each === tab && "page" },
          each.title,
        ),
      ),
    ),
    h(
      "div",
      { class: "stack", id: `tab-${tab.title}` },
      data?.error ? errorNotice(data.error) : tab.render({ ...shown, step }, data, route),
    ),
  ],
};

async function load(route) {
  const [, name, tabName = "overview"] = route.path;
  const shown = await get(["tables", name]);
  const tab = new Map(tabsOf(shown)).get(tabName);
  if (!tab) {
    const role = TABS.get(tabName)?.role;
    throw role && !hasRole(role)
      ? new ApiError(403, { detail: `This page needs the role '${role}'.` })
      : new ApiError(404, { detail: `${shown.name} has no page '${tabName}'.` });
  }
  const latest = shown.failedLoad ?? shown.lastLoad;
  const [run, data] = await Promise.all([
    latest && orError(get(["runs", latest.runId])),
    tab.load && orError(tab.load(shown, route)),
  ]);
  return { shown, step: run?.steps?.find((step) => step.table === shown.name), tab, data };
}

const failure = (step, runId, tab) =>
  failureNotice(
    ["The latest load failed, in ", h("a", { href: runHref(runId) }, `run ${runId}`)],
    step,
    tab !== rejects && rejectsLink(step, runId),
  );
