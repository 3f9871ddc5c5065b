import { h } from "../../core/dom.js";
import { runHref } from "../../core/route.js";
import { age, tag } from "../../parts/blocks.js";
import { selectionOf } from "../../parts/run-list.js";
import { emptyState } from "../../parts/states.js";
import { badge } from "../../parts/status.js";

export function scheduleList({ error, items }) {
  if (error) {
    return emptyState("Not available", error.status === 422 ? "They show when the project is fixed." : error.message);
  }
  if (items.length === 0) {
    return emptyState("No schedules", "Add them under 'schedules' in smelter.yaml.");
  }
  const soonestFirst = d3.sort(items, (schedule) => (schedule.enabled && Date.parse(schedule.next[0])) || Infinity);
  return h("ul", { class: "schedules" }, soonestFirst.map(entry));
}

const entry = ({ name, cron, every, timezone, request, enabled, next, lastRun }) =>
  h(
    "li",
    h("strong", name),
    h("span", enabled && next.length ? age(next[0]) : tag("off")),
    h("small", `${selectionOf(request)} · `, cron ? [h("code", cron), ` ${timezone}`] : `every ${every}`),
    lastRun && h("a", { href: runHref(lastRun.id), title: `Its last run, ${lastRun.id}` }, badge(lastRun.status)),
  );
