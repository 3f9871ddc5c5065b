import { h } from "../core/dom.js";
import { capital } from "../core/format.js";
import { icon } from "./icons.js";

// Beside the API's statuses, a table can be new, or stale because a table that it depends on failed.
const LABELS = { new: "Not loaded", stale: "Upstream failed" };

export const statusLabel = (status) => LABELS[status] ?? capital(status);

export const statusIcon = (status, place) => icon(status === "stale" ? "warning" : status, place);

export const badge = (status) => h("span", { class: `badge is-${status}` }, statusIcon(status), statusLabel(status));

export const isActive = ({ status }) => status === "queued" || status === "running";

/** Says how soon a view refreshes. */
export const pollMs = (anythingActive) => (anythingActive ? 1000 : 5000);
