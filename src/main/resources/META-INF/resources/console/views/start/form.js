import { h } from "../../core/dom.js";
import { hrefWith } from "../../core/route.js";
import { hasRole } from "../../core/user.js";
import { checkbox } from "../../parts/blocks.js";
import { PARAM, selectionIn } from "./request.js";

const group = (legend, ...content) => h("fieldset", h("legend", legend), content);

export function startFields({ layers, groups, tables, params }, route) {
  const { query } = route;
  const flag = (name, label, help) => checkbox(name, query[name] === "true", label, help);
  const text = (name, label, help, attributes) =>
    h(
      "label",
      { class: "field" },
      label,
      h("input", { name, value: query[name], autocomplete: "off", spellcheck: "false", ...attributes }),
      help && h("small", help),
    );
  const shortcut = (label, select) =>
    h(
      "a",
      {
        class: "chip",
        href: hrefWith(route, { select }),
        "aria-current": selectionIn(query).join() === select && "true",
      },
      label,
    );
  return [
    group(
      "What to load",
      h(
        "div",
        { class: "chips" },
        shortcut("Everything", ""),
        layers.map((layer) => shortcut(layer, layer)),
      ),
      text("select", "Tables", "Tables, layers, groups or patterns such as gold.dim_*, with commas between.", {
        list: "selectable",
        placeholder: "Everything",
      }),
      h(
        "datalist",
        { id: "selectable" },
        [...layers, ...groups, ...tables].map((value) => h("option", { value })),
      ),
      h("div", { class: "pair" }, flag("upstream", "Upstream too"), flag("downstream", "Downstream too")),
    ),
    params.length > 0 &&
      group(
        "Params",
        params.map(({ name, type, defaultValue }) =>
          text(PARAM + name, h("span", h("code", name), h("span", { class: "muted" }, ` ${type}`)), null, {
            placeholder: defaultValue ?? "No default",
          }),
        ),
      ),
    group(
      "Options",
      flag("dryRun", "Dry run", "Count what would change, then roll back."),
      flag("onlyChanged", "Only changed", "Skip tables with nothing new."),
      flag("reconcile", "Reconcile", "Load what cursors missed. Under missing: delete, also delete what is gone."),
      flag("fullRefresh", "Full refresh", "Ignore the watermarks. History stays."),
      flag("force", "Force", "Let a load empty or shrink a table."),
      hasRole("data") && flag("rebuild", "Rebuild", "Drop the named tables, with their history, and load them from scratch."),
    ),
    group(
      "Backfill a cursor's range",
      h("div", { class: "pair" }, text("from", "From"), text("to", "Up to, not including")),
    ),
  ];
}
