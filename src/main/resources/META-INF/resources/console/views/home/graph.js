import { h, svg } from "../../core/dom.js";
import { count, fromNow, plural, shortCount } from "../../core/format.js";
import { href, hrefWith } from "../../core/route.js";
import { statusIcon, statusLabel } from "../../parts/status.js";
import { LANE_HEAD, NODE_HEIGHT, layOut } from "./layout.js";

const TEXT_LEFT = 34;
const LETTER_WIDTH = 7.2;
const [FEWEST_LETTERS, MOST_LETTERS] = [20, 32];
/** The graph shrinks to fit its frame down to this scale, and then scrolls. */
const SMALLEST_SCALE = 0.74;

const ownName = (table) => table.name.slice(table.layer.length + 1);

/** `related` names the selected table's lineage, if one is selected; the rest is dimmed. */
export function graph(layers, tables, related, route) {
  const letters = Math.min(MOST_LETTERS, Math.max(FEWEST_LETTERS, ...tables.map((table) => ownName(table).length)));
  const nodeWidth = TEXT_LEFT + letters * LETTER_WIDTH + 8;
  const layout = layOut(layers, tables, nodeWidth);
  const { width, height, corners } = layout;
  // The Tab key goes down each column.
  const drawn = d3.sort(
    tables,
    ({ name }) => corners.get(name).x,
    ({ name }) => corners.get(name).y,
  );
  const selected = route.query.table;
  const hrefOf = (name) =>
    layout.isPacked
      ? href([], { focus: name, table: name })
      : hrefWith(route, { table: name === selected ? null : name });
  const link = ({ name }) => ({
    href: hrefOf(name),
    isSelected: name === selected,
    isDimmed: related && !related.has(name),
  });
  return h(
    "div",
    { class: "graph" },
    layout.isPacked &&
      h(
        "p",
        { class: "muted" },
        `${count(tables.length)} tables are too many to draw with lines. Select one to see its lineage.`,
      ),
    svg(
      "svg",
      {
        viewBox: `0 0 ${width} ${height}`,
        role: "group",
        "aria-label": "Tables by layer",
        style: { maxWidth: `${width}px`, minWidth: `${width * SMALLEST_SCALE}px` },
      },
      svg(
        "g",
        layout.lanes.map((lane) => laneShape(lane, height)),
      ),
      svg("g", !layout.isPacked && lines(tables, layout, nodeWidth, related)),
      svg(
        "g",
        drawn.map((table) => node(table, corners.get(table.name), nodeWidth, letters, link(table))),
      ),
    ),
  );
}

const laneShape = ({ name, tables, x, width }, height) =>
  svg(
    "g",
    { class: "lane" },
    svg("rect", { x: x + 5, width: width - 10, height, rx: 10 }),
    svg("text", { x: x + 30, y: LANE_HEAD - 15 }, name, svg("tspan", { dx: 8 }, count(tables.length))),
  );

function lines(tables, { corners, bends }, nodeWidth, related) {
  const curve = d3.line().curve(d3.curveBumpX);
  const end = (name, across) => [corners.get(name).x + across, corners.get(name).y + NODE_HEIGHT / 2];
  return tables.flatMap(({ name, upstream }) =>
    upstream
      .filter((input) => corners.has(input))
      .map((input) =>
        svg("path", {
          class: `line ${related ? (related.has(input) && related.has(name) ? "lit" : "dimmed") : ""}`,
          d: curve([end(input, nodeWidth), ...bends(input, name), end(name, 0)]),
        }),
      ),
  );
}

function summary({ state, rowCount, lastLoad, write }) {
  if (!lastLoad) {
    return statusLabel(state);
  }
  const size = rowCount === null ? write : plural(rowCount, "row", shortCount);
  return state === "succeeded" || state === "stale"
    ? `${size} · ${fromNow(lastLoad.loadedAt)}`
    : `${statusLabel(state)} · ${size}`;
}

function node(table, { x, y }, width, letters, { href: target, isSelected, isDimmed }) {
  const name = ownName(table);
  const label = [...new Set([table.name, statusLabel(table.state), summary(table)])].join(", ");
  return svg(
    "a",
    {
      class: `node is-${table.state} ${isDimmed ? "dimmed" : ""}`,
      href: target,
      transform: `translate(${x} ${y})`,
      "aria-label": label,
      "aria-current": isSelected && "true",
      "data-reveal": isSelected,
    },
    svg("title", label),
    svg("rect", { width, height: NODE_HEIGHT, rx: 8 }),
    statusIcon(table.state, { x: 11, y: 11 }),
    svg(
      "text",
      { class: "name", x: TEXT_LEFT, y: 23.5 },
      name.length > letters ? `${name.slice(0, letters - 1)}…` : name,
    ),
    svg("text", { class: "summary", x: TEXT_LEFT, y: 41 }, summary(table)),
  );
}
