// Where the graph's tables go: a lane for each layer, from left to right.

export const NODE_HEIGHT = 54;
export const LANE_HEAD = 40;

/** Past this many tables the lines hide more than they show, so the tables are packed in rows instead. */
const MOST_WITH_LINES = 100;
const PACKED_COLUMNS = 6;
const GAP = 12;
const COLUMN_GAP = 60;
/** An unseen node left of the first column, under a name that no table can have. */
const ANCHOR = "anchor";

let latest = { key: null };

/** Gives each table's top left corner by name, and the bends of the lines between tables. */
export function layOut(layers, tables, nodeWidth) {
  const lanes = layers
    .map((name) => ({ name, tables: tables.filter((table) => table.layer.toLowerCase() === name.toLowerCase()) }))
    .filter((lane) => lane.tables.length > 0);
  const isPacked = tables.length > MOST_WITH_LINES;
  const key = JSON.stringify([
    layers,
    nodeWidth,
    tables.map((table) => [table.name, table.upstream, isPacked && table.state === "failed"]),
  ]);
  if (key !== latest.key) {
    latest = { key, isPacked, ...(isPacked ? packed(lanes, nodeWidth) : flowing(lanes, nodeWidth)) };
  }
  const corners = (lane) => lane.tables.map((table) => latest.corners.get(table.name));
  const spans = lanes.map((lane) => {
    const [first, last] = d3.extent(corners(lane), (corner) => corner.x);
    return { ...lane, x: first - COLUMN_GAP / 2, width: last - first + nodeWidth + COLUMN_GAP };
  });
  return {
    ...latest,
    lanes: spans,
    width: spans.at(-1).x + spans.at(-1).width,
    height: d3.max(lanes.flatMap(corners), (corner) => corner.y) + NODE_HEIGHT + 2 * GAP,
  };
}

/** Failed tables come first, so that they show without scrolling. */
function packed(lanes, nodeWidth) {
  const corners = new Map();
  const total = d3.sum(lanes, (lane) => lane.tables.length);
  let left = COLUMN_GAP / 2;
  for (const { tables } of lanes) {
    const columns = Math.max(1, Math.round((PACKED_COLUMNS * tables.length) / total));
    d3.sort(
      tables,
      (table) => table.state !== "failed",
      (table) => table.name,
    ).forEach((table, index) =>
      corners.set(table.name, {
        x: left + (index % columns) * (nodeWidth + GAP),
        y: LANE_HEAD + Math.floor(index / columns) * (NODE_HEIGHT + GAP),
      }),
    );
    left += columns * (nodeWidth + GAP) - GAP + COLUMN_GAP;
  }
  return { corners };
}

/** Places each table in its layer's lane, to the right of what it reads there. The tables come in load order. */
function columnsOf(lanes) {
  const columns = new Map();
  for (const lane of lanes) {
    const first = Math.max(-1, ...columns.values()) + 1;
    lane.tables.forEach((table) =>
      columns.set(table.name, Math.max(first, ...table.upstream.map((name) => (columns.get(name) ?? -1) + 1))),
    );
  }
  return columns;
}

/** Dagre orders each column and routes the lines. It cannot be given columns, so each line's length fixes them. */
function flowing(lanes, nodeWidth) {
  const columns = columnsOf(lanes);
  const tables = lanes.flatMap((lane) => lane.tables);
  const graph = new dagre.graphlib.Graph().setGraph({ rankdir: "LR", nodesep: GAP, edgesep: GAP, ranksep: COLUMN_GAP });
  graph.setNode(ANCHOR, { width: 0, height: 0 });
  for (const { name, upstream } of tables) {
    graph.setNode(name, { width: nodeWidth, height: NODE_HEIGHT });
    const inputs = upstream.filter((input) => columns.get(input) < columns.get(name));
    (inputs.length ? inputs : [ANCHOR]).forEach((input) =>
      graph.setEdge(input, name, { minlen: columns.get(name) - (columns.get(input) ?? -1) }),
    );
  }
  dagre.layout(graph);

  const xOf = (column) => COLUMN_GAP / 2 + column * (nodeWidth + COLUMN_GAP);
  const lines = graph.edges().filter((edge) => edge.v !== ANCHOR);
  const top = Math.min(
    d3.min(tables, ({ name }) => graph.node(name).y - NODE_HEIGHT / 2),
    ...lines.flatMap((edge) => graph.edge(edge).points.map((point) => point.y)),
  );
  const yOf = (point) => point.y - top + LANE_HEAD;
  return {
    corners: new Map(
      tables.map(({ name }) => [name, { x: xOf(columns.get(name)), y: yOf(graph.node(name)) - NODE_HEIGHT / 2 }]),
    ),
    // Dagre gives a point at each end, in each gap, and in each column that the line crosses.
    bends: (from, to) =>
      (graph.edge(from, to)?.points ?? [])
        .slice(2, -1)
        .filter((_, index) => index % 2 === 0)
        .flatMap((point, index) =>
          [0, nodeWidth].map((across) => [xOf(columns.get(from) + 1 + index) + across, yOf(point)]),
        ),
  };
}
