import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { plural } from "../core/format.js";
import { ask } from "./actions.js";

/** Says what a rebuild of these tables drops, and is true if the user agrees. */
export async function confirmRebuild(names) {
  const tables = await Promise.all(names.map((name) => get(["tables", name])));
  const holding = ({ rowCount }) => (rowCount === null ? "" : `, with its ${plural(rowCount, "row")}`);
  return ask(
    `Drop and rebuild ${plural(tables.length, "table")}?`,
    [
      h("p", "This drops:"),
      h(
        "ul",
        tables.map((table) => h("li", h("code", table.target), holding(table))),
      ),
      h(
        "p",
        "Old versions, surrogate keys, rejects and rows that the source no longer has are lost for good. If the load fails, nothing is dropped.",
      ),
    ],
    "Keep them",
    "Drop and rebuild",
  );
}
