import { ApiError, get, orError, post } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { plural } from "../../core/format.js";
import { go, runHref, tableHref } from "../../core/route.js";
import { replaceQuery } from "../../core/screen.js";
import { hasRole, user } from "../../core/user.js";
import { actionButton } from "../../parts/actions.js";
import { card, pageHead, tag } from "../../parts/blocks.js";
import { grid } from "../../parts/grid.js";
import { confirmRebuild } from "../../parts/rebuild.js";
import { emptyState, errorNotice } from "../../parts/states.js";
import { startFields } from "./form.js";
import { curlCommand, requestOf } from "./request.js";

export const start = {
  title: () => "Start a load",
  async load({ query }) {
    if (!hasRole("operator")) {
      throw new ApiError(403, { detail: "Starting a load needs the role 'operator'." });
    }
    const request = requestOf(query);
    const [project, plan] = await Promise.all([get(["project"]), orError(post(["plan"], request))]);
    return { project, request, plan };
  },
  render: ({ project, request, plan }, route) => [
    pageHead({
      title: "Start a load",
      about: "Choose what to load, and check the plan. Nothing runs until you start it.",
    }),
    h(
      "div",
      { class: "columns form-first" },
      h(
        "form",
        {
          class: "card form",
          "data-follows-url": true,
          oninput: (event) => replaceQuery(Object.fromEntries(new FormData(event.currentTarget))),
          onsubmit: (event) => event.preventDefault(),
        },
        startFields(project, route),
      ),
      h(
        "div",
        { class: "stack plan" },
        plan.error ? errorNotice(plan.error, "This cannot run yet") : [planCard(plan, request), commandCard(request)],
      ),
    ),
  ],
};

function planCard({ steps, params }, request) {
  if (steps.length === 0) {
    return card("Plan", emptyState("Nothing to load", "The selection holds no table."));
  }
  return card(
    [
      `Plan: ${plural(steps.length, "table")}`,
      Object.entries(params).map(([name, value]) => tag(`${name} = ${value}`)),
    ],
    grid(
      "Plan",
      [
        { title: "Table", cell: ({ table }) => h("a", { href: tableHref(table) }, table) },
        { title: "Write", cell: ({ write }) => write },
        { title: "Reads", class: "wide", cell: ({ reads }) => reads ?? "–" },
        { title: "Why", class: "roomy-only", cell: ({ reason }) => reason },
        { title: "After", class: "wide roomy-only muted", cell: ({ after }) => after.join(", ") },
      ],
      steps,
    ),
    startButton(request),
  );
}

function startButton(request) {
  const drops = request.rebuild && !request.dryRun;
  const begin = async () => {
    // Until the plan has caught up with the form, this request is not the one that the user means.
    const isPlanCurrent = document.querySelector("main").ariaBusy !== "true";
    if (isPlanCurrent && (!drops || (await confirmRebuild(request.select)))) {
      go(runHref((await post(["runs"], request)).id));
    }
  };
  const text = drops ? "Rebuild…" : request.dryRun ? "Start the dry run" : "Start the load";
  return actionButton(text, begin, { symbol: "play", style: drops ? "danger" : "primary" });
}

function commandCard(request) {
  const command = curlCommand(request, user.name !== null);
  // Browsers offer the clipboard only over HTTPS and on localhost.
  const copy =
    navigator.clipboard && actionButton("Copy", () => navigator.clipboard.writeText(command), { symbol: "copy" });
  return card("The same with curl", h("pre", { class: "command" }, command), copy);
}
