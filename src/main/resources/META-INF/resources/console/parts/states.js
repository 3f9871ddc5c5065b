// What a view shows when it has nothing else to show.

import { h } from "../core/dom.js";
import { moment, plural } from "../core/format.js";
import { href } from "../core/route.js";
import { linkButton, notice } from "./blocks.js";
import { icon } from "./icons.js";
import { codeTag } from "./message.js";

export const loadingState = () => h("div", { class: "state loading", role: "status" }, icon("running"), "Loading…");

export const emptyState = (title, text, action) =>
  h("div", { class: "state" }, h("strong", title), text && h("p", text), action);

const outageTitle = (error) => (error.status === 503 ? "The warehouse is out of reach" : "The service is down");

export const outageBanner = (error, loadedAt) =>
  h(
    "p",
    icon("warning"),
    h("span", h("strong", `${outageTitle(error)}. `), `This is the page as of ${moment(loadedAt)}. Trying again…`),
  );

/** Shows an error in place of a whole view. */
export function errorState(error) {
  if (error.status === 422) {
    return [
      h("h1", "The project needs a fix"),
      errorNotice(error),
      h("p", linkButton(href(["runs"]), "See past runs")),
    ];
  }
  const title = error.isOutage
    ? outageTitle(error)
    : ({ 403: "Not allowed", 404: "Not found" }[error.status] ?? "This page did not load");
  return h(
    "div",
    { class: "state whole", role: "alert" },
    icon("warning"),
    h("h1", title),
    h("p", error.message, codeTag(error.body?.code)),
    error.isOutage ? h("p", "This page comes back by itself.") : linkButton(href([]), "Back to the warehouse"),
  );
}

/** Shows an error in place of a part of a view. */
export function errorNotice(error, title = "This did not load") {
  const problems = error.body?.problems;
  if (!problems?.length) {
    return notice("failed", title, h("p", error.message, codeTag(error.body?.code)));
  }
  return notice(
    "failed",
    `The project has ${plural(problems.length, "problem")}`,
    h("p", "No load can start until the files are fixed. Save them, and this page follows."),
    h(
      "ul",
      { class: "problems" },
      problems.map(({ file, line, message }) =>
        h("li", h("code", line ? `${file}:${line}` : file), h("span", message)),
      ),
    ),
  );
}
