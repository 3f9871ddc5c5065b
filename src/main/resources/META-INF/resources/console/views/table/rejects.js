import { get } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { plural } from "../../core/format.js";
import { runHref } from "../../core/route.js";
import { downloadButton } from "../../parts/actions.js";
import { card } from "../../parts/blocks.js";
import { reasonGrid } from "../../parts/findings.js";
import { grid, value } from "../../parts/grid.js";
import { emptyState } from "../../parts/states.js";
import { offsetPager, pageQuery } from "./paging.js";

export const rejects = {
  title: "Rejects",
  role: "data",
  async load({ name, failedLoad, lastLoad }, route) {
    const runId = route.query.run ?? (failedLoad ?? lastLoad)?.runId;
    if (!runId) {
      return null;
    }
    const [run, page] = await Promise.all([
      get(["runs", runId]),
      get(["tables", name, "rejects"], { run: runId, ...pageQuery(route) }),
    ]);
    return { runId, step: run.steps.find((step) => step.table === name), page };
  },
  render({ name }, data, route) {
    if (!data?.step || data.page.items.length === 0) {
      return card(
        "Rejects",
        emptyState("No rejects", data ? `None are kept from run ${data.runId}.` : "The table has not been loaded yet."),
      );
    }
    const { runId, step, page } = data;
    return [
      card(
        [
          `${plural(step.rows.rejected, "row")} rejected in `,
          h("a", { href: runHref(runId, { step: name }) }, `run ${runId}`),
        ],
        reasonGrid(step.rejects),
        downloadButton("Download CSV", ["tables", name, "rejects"], { run: runId, format: "csv" }),
      ),
      card("The rows", [rejectGrid(page.items), offsetPager(page, step.rows.rejected, route)]),
    ];
  },
};

const rejectGrid = (items) =>
  grid(
    "Rejected rows",
    [
      items.some((reject) => reject.file) && { title: "File", cell: ({ file }) => h("code", file) },
      items.some((reject) => reject.line) && { title: "Line", class: "number", cell: ({ line }) => line },
      { title: "Column", cell: ({ column }) => h("code", column) },
      { title: "Value", cell: (reject) => reject.column && h("mark", value(reject.value)) },
      { title: "Reason", cell: ({ reason }) => reason },
      { title: "Row", class: "wide", cell: ({ row }) => row && wholeRow(row) },
    ],
    items,
    "stacks",
  );

/** The row is a list where its fields did not match the header. */
const wholeRow = (row) =>
  h(
    "div",
    { class: "fields" },
    Object.entries(row).map(([column, field]) => h("span", !Array.isArray(row) && h("small", column), value(field))),
  );
