import { get } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { downloadButton } from "../../parts/actions.js";
import { card } from "../../parts/blocks.js";
import { grid, value } from "../../parts/grid.js";
import { emptyState } from "../../parts/states.js";
import { offsetPager, pageQuery } from "./paging.js";

const NUMERIC = /^(int|bigint|decimal|double)\b/;

export const rows = {
  title: "Rows",
  role: "data",
  // A view may be costly to read, so it is read only when asked for.
  holdsStill: true,
  load: async ({ name, columns }, route) => (columns.length ? get(["tables", name, "rows"], pageQuery(route)) : null),
  render({ name, columns, rowCount }, page, route) {
    if (!page?.items.length) {
      return card("Rows", emptyState(page ? "No rows" : "Not loaded yet"));
    }
    const asColumn = (column) => ({
      title: [column.name, h("small", column.type)],
      class: NUMERIC.test(column.type) && "number",
      cell: (row) => value(row[column.name]),
    });
    return card(
      "Rows",
      [grid("Rows", columns.map(asColumn), page.items), offsetPager(page, rowCount, route)],
      [
        downloadButton("CSV", ["tables", name, "rows"], { format: "csv" }),
        downloadButton("Parquet", ["tables", name, "rows"], { format: "parquet" }),
      ],
    );
  },
};
