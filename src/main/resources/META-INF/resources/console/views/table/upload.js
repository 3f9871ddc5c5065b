import { post } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { go, runHref } from "../../core/route.js";
import { perform } from "../../parts/actions.js";
import { card, checkbox } from "../../parts/blocks.js";
import { icon } from "../../parts/icons.js";

const EFFECTS = {
  append: "Its rows are added to the table.",
  merge: "Its rows are merged into the table, by key.",
  replace: "Its rows replace all that the table holds.",
  recreate: "The table is dropped and created again from it.",
};

export const upload = {
  title: "Upload",
  role: "operator",
  render: ({ name, write, downstream }) =>
    card(
      "Upload a file",
      h(
        "form",
        { class: "form narrow", onsubmit: (event) => submit(event, name) },
        h(
          "label",
          { class: "field" },
          "File",
          h("input", { type: "file", name: "file", required: true }),
          h("small", `CSV, TSV, JSON, JSON Lines, Parquet, Excel or HTML. ${EFFECTS[write]}`),
        ),
        downstream.length > 0 &&
          checkbox("downstream", false, "Downstream too", "Then load the tables that read this one."),
        (write === "replace" || write === "recreate") &&
          checkbox("force", false, "Force", "Let the file empty or shrink the table."),
        h("div", { class: "actions" }, h("button", { class: "primary" }, icon("upload"), "Upload and load")),
      ),
    ),
};

function submit(event, table) {
  event.preventDefault();
  const { file, ...options } = Object.fromEntries(new FormData(event.target));
  const body = new FormData();
  body.set("file", file);
  perform("Upload", async () => {
    // A run that failed or outlasts the wait comes with an error status, and is shown like any other.
    const run = await post(["tables", table, "data"], body, { ...options, wait: "2s" }).catch((error) =>
      error.body?.steps ? error.body : Promise.reject(error),
    );
    go(runHref(run.id));
  });
}
