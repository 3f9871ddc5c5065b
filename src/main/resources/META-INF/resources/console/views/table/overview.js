import { get } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { count, duration, shortCount } from "../../core/format.js";
import { href, runHref, tableHref } from "../../core/route.js";
import { age, card, facts, tag } from "../../parts/blocks.js";
import { warningNotice } from "../../parts/findings.js";
import { grid, value } from "../../parts/grid.js";
import { emptyState } from "../../parts/states.js";
import { loadChart } from "./chart.js";
import { tableFacts } from "./summary.js";

const LOADS_CHARTED = 40;
const MOVES_SHOWN = 5;

export const overview = {
  title: "Overview",
  async load({ name, cursor }) {
    const [loads, watermark] = await Promise.all([
      get(["tables", name, "loads"], { limit: LOADS_CHARTED }),
      cursor && get(["tables", name, "watermark"]),
    ]);
    return { loads: loads.items.toReversed(), watermark };
  },
  render: (table, { loads, watermark }) => [
    facts(tableFacts(table)),
    table.step && warningNotice(table.step),
    charts(table.name, loads),
    h(
      "div",
      { class: "columns even" },
      card(
        "Columns",
        table.columns.length ? columnGrid(table) : emptyState("No columns yet", "They show after the first load."),
      ),
      h("div", { class: "stack" }, watermark && watermarkCard(watermark), neighbours(table)),
    ),
  ],
};

function charts(name, loads) {
  if (loads.length === 0) {
    return card("Loads", emptyState("No loads yet", "Rows and durations are charted here."));
  }
  return h(
    "div",
    { class: "columns even" },
    card(
      "Rows read",
      loadChart(name, loads, (load) => load.rows.read, count, shortCount),
    ),
    card(
      "Duration",
      loadChart(name, loads, (load) => load.durationMs, duration, duration),
      h("a", { href: href(["runs"], { table: name }) }, "All its runs"),
    ),
  );
}

const columnGrid = ({ columns, key }) =>
  grid(
    "Columns",
    [
      {
        title: "Name",
        cell: ({ name }) => [
          h("code", name),
          key.some((part) => part.toLowerCase() === name.toLowerCase()) && tag("key"),
        ],
      },
      { title: "Type", cell: ({ type }) => h("code", { class: "muted" }, type) },
    ],
    columns,
  );

function neighbours({ upstream, downstream }) {
  const links = (names) =>
    names.length
      ? h(
          "span",
          { class: "links" },
          names.map((name) => h("a", { href: tableHref(name) }, name)),
        )
      : "No table";
  return card(
    "Lineage",
    h("div", { class: "padded" }, facts({ Reads: links(upstream), "Is read by": links(downstream) }, "fact-list")),
  );
}

const watermarkCard = (watermark) =>
  card("Watermark", [
    h(
      "div",
      { class: "padded" },
      facts(
        {
          Cursor: h("code", watermark.cursor),
          "Stands at": watermark.value ? h("code", watermark.value) : "Nothing: the next load reads everything",
        },
        "fact-list",
      ),
    ),
    watermark.moves.length > 0 &&
      grid(
        "Moves of the watermark",
        [
          { title: "Moved to", class: "wide", cell: (move) => value(move.to) },
          {
            title: "By",
            cell: ({ runId, movedBy }) =>
              runId ? h("a", { href: runHref(runId) }, `run ${runId}`) : (movedBy ?? "hand"),
          },
          { title: "When", cell: (move) => age(move.movedAt) },
        ],
        watermark.moves.slice(0, MOVES_SHOWN),
      ),
  ]);
