// Buttons that send a request, and the dialogs around them.

import { h } from "../core/dom.js";
import { download } from "../core/api.js";
import { reload } from "../core/screen.js";
import { icon } from "./icons.js";
import { errorNotice } from "./states.js";

// Requests are tracked by name and not by element, since a refresh redraws the button while its request is under way.
const underWay = new Set();

/** Runs the work once, however often it is asked for meanwhile, and says why if it is refused. */
export async function perform(name, work) {
  if (underWay.has(name)) {
    return;
  }
  underWay.add(name);
  document.body.classList.add("working");
  try {
    await work();
  } catch (error) {
    if (error.status === 401) {
      reload();
    } else {
      ask(name, errorNotice(error, error.status === 0 ? "No answer came" : "Smelter refused this"), "Close");
    }
  } finally {
    underWay.delete(name);
    document.body.classList.toggle("working", underWay.size > 0);
  }
}

export const actionButton = (text, work, { symbol, style } = {}) =>
  h("button", { type: "button", class: style, onclick: () => perform(text, work) }, symbol && icon(symbol), text);

export const downloadButton = (text, path, query) =>
  actionButton(text, () => download(path, query), { symbol: "download" });

/** A modal question, which is true if the user agrees. The focus starts on the harmless answer. */
export function ask(title, body, decline, agree) {
  const dialog = h(
    "dialog",
    { "aria-labelledby": "dialog-title" },
    h("h2", { id: "dialog-title" }, title),
    body,
    h(
      "div",
      { class: "actions" },
      h("button", { autofocus: true, onclick: () => dialog.close() }, decline),
      agree && h("button", { class: "danger", onclick: () => dialog.close("agreed") }, agree),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "agreed");
    }),
  );
}
