// The form's fields are the URL's query, and the query gives the request.

const FLAGS = ["upstream", "downstream", "fullRefresh", "reconcile", "onlyChanged", "dryRun", "force", "rebuild"];
export const PARAM = "param.";

export const selectionIn = (query) =>
  (query.select ?? "")
    .split(",")
    .map((word) => word.trim())
    .filter(Boolean);

/** The body of POST /api/runs, with nothing that is at its default. */
export function requestOf(query) {
  const select = selectionIn(query);
  const params = Object.entries(query)
    .filter(([name]) => name.startsWith(PARAM))
    .map(([name, value]) => [name.slice(PARAM.length), value]);
  return {
    ...(select.length > 0 && { select }),
    ...Object.fromEntries(FLAGS.filter((flag) => query[flag] === "true").map((flag) => [flag, true])),
    ...(query.from && { from: query.from.trim() }),
    ...(query.to && { to: query.to.trim() }),
    ...(params.length > 0 && { params: Object.fromEntries(params) }),
  };
}

const shellQuoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** Formats the request as a command, which names the token's variable and never holds the token. */
export const curlCommand = (request, needsToken) =>
  [
    `curl --fail-with-body -X POST ${shellQuoted(`${location.origin}/api/runs?wait=30m`)}`,
    needsToken && '-H "Authorization: Bearer $SMELTER_TOKEN"',
    Object.keys(request).length > 0 && `-d ${shellQuoted(JSON.stringify(request))}`,
  ]
    .filter(Boolean)
    .join(" \\\n  ");
