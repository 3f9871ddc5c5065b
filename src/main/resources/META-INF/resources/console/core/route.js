// All that a view shows follows from its URL: #/tables/gold.sales/rows?offset=50.

export function currentRoute() {
  const [path, ...query] = location.hash.slice(1).split("?");
  return {
    path: path.split("/").filter(Boolean).map(decode),
    query: Object.fromEntries(new URLSearchParams(query.join("?"))),
  };
}

function decode(segment) {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

/** A path and its query, encoded. Empty values are left out. */
export function url(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "" && value !== false);
  return `/${path.map(encodeURIComponent).join("/")}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

export const href = (path, query) => `#${url(path, query)}`;

/** The same view, with some of its query changed. */
export const hrefWith = (route, changes) => href(route.path, { ...route.query, ...changes });

export const tableHref = (name, tab, query) => href(tab ? ["tables", name, tab] : ["tables", name], query);

export const runHref = (id, query) => href(["runs", id], query);

export function go(target) {
  location.hash = target;
}
