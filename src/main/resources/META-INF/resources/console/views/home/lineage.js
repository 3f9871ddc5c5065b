/** The tables by name, in load order, each with the `state` that the graph shows. */
export function withStates(list, activeRuns) {
  const queued = new Set(
    activeRuns.flatMap((run) => run.steps.filter((step) => step.status === "queued").map((step) => step.table)),
  );
  const tables = new Map(list.map((table) => [table.name, table]));
  const failed = list.filter((table) => table.status === "failed").map((table) => table.name);
  const stale = reach(failed, "downstream", tables);
  const stateOf = ({ name, status }) => {
    if (status !== "running" && queued.has(name)) {
      return "queued";
    }
    if (status === "running" || status === "failed") {
      return status;
    }
    return stale.has(name) ? "stale" : (status ?? "new");
  };
  return new Map(list.map((table) => [table.name, { ...table, state: stateOf(table) }]));
}

/** The names of a table, of all that it reads and of all that reads it. */
export const lineageOf = (name, tables) =>
  new Set([...reach([name], "upstream", tables), ...reach([name], "downstream", tables)]);

function reach(names, direction, tables) {
  const reached = new Set(names);
  // Iterating a set also visits what is added meanwhile.
  reached.forEach((name) => tables.get(name)[direction].forEach((next) => reached.add(next)));
  return reached;
}
