import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { plural } from "../core/format.js";
import { href, hrefWith } from "../core/route.js";
import { replaceQuery } from "../core/screen.js";
import { linkButton, pageHead, pager } from "../parts/blocks.js";
import { TRIGGERS, runList } from "../parts/run-list.js";
import { emptyState } from "../parts/states.js";
import { isActive, pollMs, statusLabel } from "../parts/status.js";

const PAGE_SIZE = 50;
const STATUSES = ["queued", "running", "succeeded", "failed", "cancelled"].map((status) => [
  status,
  statusLabel(status),
]);

export const runs = {
  title: () => "Runs",
  load: ({ query: { status, trigger, table, before } }) =>
    get(["runs"], { status, trigger, table: table?.trim(), before, limit: PAGE_SIZE }),
  refreshMs: (page) => pollMs(page.items.some(isActive)),
  render: (page, route) => [
    pageHead({ title: "Runs", about: "Every load, newest first." }),
    h("section", { class: "card" }, filters(route.query), page.items.length ? list(page, route) : none(route)),
  ],
};

const choice = (label, name, chosen, options) =>
  h(
    "select",
    { name, "aria-label": label },
    [["", `Any ${label.toLowerCase()}`], ...options].map(([value, text]) =>
      h("option", { value, selected: value === chosen }, text),
    ),
  );

const filters = (query) =>
  h(
    "form",
    {
      class: "toolbar",
      "data-follows-url": true,
      oninput: (event) => replaceQuery(Object.fromEntries(new FormData(event.currentTarget))),
      onsubmit: (event) => event.preventDefault(),
    },
    h("input", {
      type: "search",
      name: "table",
      value: query.table,
      placeholder: "A table, as layer.name",
      "aria-label": "Table",
    }),
    choice("Status", "status", query.status, STATUSES),
    choice("Trigger", "trigger", query.trigger, Object.entries(TRIGGERS)),
  );

const list = (page, route) => [
  runList(page.items),
  pager(plural(page.items.length, "run"), {
    Newest: route.query.before && hrefWith(route, { before: null }),
    Older: page.next && hrefWith(route, { before: page.items.at(-1).id }),
  }),
];

const none = (route) =>
  Object.keys(route.query).length
    ? emptyState("No run matches", null, linkButton(href(["runs"]), "Clear the filters"))
    : emptyState("No runs yet", "Each load shows here, whoever starts it.");
