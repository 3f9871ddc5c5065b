import { get, orError } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { count, plural } from "../../core/format.js";
import { go, href, hrefWith } from "../../core/route.js";
import { replaceQuery } from "../../core/screen.js";
import { card, linkButton, pageHead } from "../../parts/blocks.js";
import { icon } from "../../parts/icons.js";
import { runList } from "../../parts/run-list.js";
import { emptyState, errorNotice } from "../../parts/states.js";
import { isActive, pollMs, statusIcon, statusLabel } from "../../parts/status.js";
import { graph } from "./graph.js";
import { closeInspector, inspector } from "./inspector.js";
import { lineageOf, withStates } from "./lineage.js";
import { scheduleList } from "./schedules.js";

const RECENT_RUNS = 8;
const STATES = ["failed", "stale", "running", "queued", "succeeded", "new"];

export const home = {
  title: () => "Warehouse",
  dataKey: () => "home",
  load,
  refreshMs: ({ runs }) => pollMs(runs.some(isActive)),
  render: ({ error, layers, tables, runs, schedules }, route) => [
    pageHead({
      title: "Warehouse",
      about: tables && `${plural(tables.size, "table")} in ${plural(layers.length, "layer")}`,
    }),
    error ? errorNotice(error) : lineageCard(layers, tables, route),
    h(
      "div",
      { class: "columns" },
      card(
        "Recent runs",
        runs.length ? runList(runs) : emptyState("No runs yet", "Start a load, and watch it here."),
        h("a", { href: href(["runs"]) }, "All runs"),
      ),
      card("Next schedules", scheduleList(schedules)),
    ),
  ],
};

async function load() {
  const [project, tables, schedules, { items: runs }] = await Promise.all([
    orError(get(["project"])),
    orError(get(["tables"])),
    orError(get(["schedules"])),
    get(["runs"], { limit: RECENT_RUNS }),
  ]);
  const error = project.error ?? tables.error;
  if (error) {
    return { error, runs, schedules };
  }
  const active = await Promise.all(
    runs.filter((run) => isActive(run) && !run.request.dryRun).map((run) => get(["runs", run.id])),
  );
  return { layers: project.layers, tables: withStates(tables.items, active), runs, schedules };
}

function lineageCard(layers, tables, route) {
  if (tables.size === 0) {
    return h(
      "section",
      { class: "card" },
      emptyState("No tables yet", `Add a SQL or YAML file to a layer's folder, such as ${layers[0]}/.`),
    );
  }
  const { q = "", state, focus } = route.query;
  const focused = tables.has(focus) ? lineageOf(focus, tables) : null;
  const shown = [...tables.values()].filter(
    (table) =>
      table.name.includes(q.trim().toLowerCase()) &&
      (!state || table.state === state) &&
      (!focused || focused.has(table.name)),
  );
  const selected = tables.get(route.query.table);
  return h(
    "section",
    {
      class: "card",
      "aria-label": "Lineage",
      onkeydown: (event) => {
        if (event.key === "Escape" && selected) {
          closeInspector(route);
        }
      },
    },
    toolbar(tables, shown, route),
    h(
      "div",
      { class: "lineage" },
      shown.length
        ? graph(layers, shown, selected && lineageOf(selected.name, tables), route)
        : emptyState("No table matches", null, linkButton(href([]), "Show all tables")),
      selected && inspector(selected, route),
    ),
  );
}

function toolbar(tables, shown, route) {
  const { q, focus } = route.query;
  const focusOnBestMatch = (event) => {
    event.preventDefault();
    const wanted = q?.trim().toLowerCase();
    const best = shown.find((table) => table.name === wanted || table.name.endsWith(`.${wanted}`)) ?? shown[0];
    if (wanted && best) {
      go(href([], { focus: best.name, table: best.name }));
    }
  };
  return h(
    "form",
    { class: "toolbar", role: "search", "data-follows-url": true, onsubmit: focusOnBestMatch },
    h("input", {
      type: "search",
      value: q,
      placeholder: "Find a table",
      "aria-label": "Find a table",
      "aria-keyshortcuts": "/",
      oninput: (event) => replaceQuery({ ...route.query, q: event.target.value }),
    }),
    focus &&
      h(
        "a",
        { class: "chip", "aria-current": "true", href: hrefWith(route, { focus: null }) },
        `Lineage of ${focus}`,
        icon("close"),
      ),
    h(
      "div",
      { class: "chips" },
      STATES.map((state) => stateFilter(state, tables, route)),
    ),
  );
}

function stateFilter(state, tables, route) {
  const total = [...tables.values()].filter((table) => table.state === state).length;
  const isOn = route.query.state === state;
  return (
    (total > 0 || isOn) &&
    h(
      "a",
      {
        class: `chip is-${state}`,
        "aria-current": isOn && "true",
        href: hrefWith(route, { state: isOn ? null : state }),
      },
      statusIcon(state),
      h("b", count(total)),
      ` ${statusLabel(state).toLowerCase()}`,
    )
  );
}
