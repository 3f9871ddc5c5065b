import { h } from "../core/dom.js";

/**
 * A table of items. Each column is `{title, cell(item), class}`; one that is false is left out.
 * With the layout "stacks", a narrow window shows each item's cells one under the other.
 */
export function grid(label, columns, items, layout) {
  const shown = columns.filter(Boolean);
  return h(
    "div",
    { class: `grid ${layout ?? ""}`, role: "region", "aria-label": label },
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          shown.map((column) => h("th", { scope: "col", class: column.class }, column.title)),
        ),
      ),
      h(
        "tbody",
        items.map((item) =>
          h(
            "tr",
            shown.map((column) =>
              h("td", { class: column.class, "data-title": layout && column.title }, column.cell(item)),
            ),
          ),
        ),
      ),
    ),
  );
}

/** A stored value, with null and empty text told apart. */
export function value(stored) {
  if (stored == null || stored === "") {
    return h("span", { class: "absent" }, stored === "" ? "empty" : "null");
  }
  return h("span", { class: "value" }, typeof stored === "object" ? JSON.stringify(stored) : String(stored));
}

/** Rows that are objects by column. */
export const rowGrid = (label, rows) =>
  grid(
    label,
    Object.keys(rows[0]).map((name) => ({ title: name, cell: (row) => value(row[name]) })),
    rows,
  );
