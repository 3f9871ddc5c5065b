// What the table's page and the graph's inspector both say of a table.

import { h } from "../../core/dom.js";
import { capital, count } from "../../core/format.js";
import { href, runHref, tableHref } from "../../core/route.js";
import { hasRole } from "../../core/user.js";
import { age, linkButton } from "../../parts/blocks.js";

export const tableFacts = ({ name, target, file, source, write, key, rowCount, lastLoad }) => ({
  Rows: rowCount !== null && count(rowCount),
  Loaded: lastLoad
    ? [
        age(lastLoad.loadedAt),
        ", in ",
        h("a", { href: runHref(lastLoad.runId, { step: name }) }, `run ${lastLoad.runId}`),
      ]
    : "Never",
  Source: source === "url" ? "URL" : capital(source),
  Write: capital(write),
  Key: key.length > 0 && h("code", key.join(", ")),
  "Stored in": target.toLowerCase() !== name && h("code", target),
  File: h("a", { href: tableHref(name, "definition") }, file),
});

export const loadButton = ({ name, source }) =>
  hasRole("operator") &&
  (source === "push"
    ? linkButton(tableHref(name, "upload"), "Upload", { symbol: "upload" })
    : linkButton(href(["start"], { select: name }), "Load", { symbol: "play" }));
