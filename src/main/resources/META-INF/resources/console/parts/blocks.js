// The pieces that every view is laid out with.

import { h } from "../core/dom.js";
import { fromNow, moment } from "../core/format.js";
import { icon } from "./icons.js";

export const pageHead = ({ trail, title, beside, about, actions }) =>
  h(
    "div",
    { class: "page-head" },
    h(
      "div",
      trail && h("a", { class: "trail", href: trail.href }, trail.text),
      h("div", { class: "title" }, h("h1", title), beside),
      about && h("p", { class: "muted" }, about),
    ),
    h("div", { class: "actions" }, actions),
  );

export const card = (title, body, aside) =>
  h("section", { class: "card" }, h("header", h("h2", title), aside && h("div", { class: "actions" }, aside)), body);

/** Terms and their values. A term with no value is left out. */
export const facts = (values, layout = "facts") =>
  h(
    "dl",
    { class: layout },
    Object.entries(values)
      .map(([term, value]) => (value || value === 0) && h("div", h("dt", term), h("dd", value)))
      .filter(Boolean),
  );

/** The tone is failed, warning or succeeded. */
export const notice = (tone, title, ...body) =>
  h("div", { class: `notice is-${tone}` }, icon(tone), h("div", h("strong", title), body));

export const tag = (text) => h("span", { class: "tag" }, text);

export const age = (instant) => instant && h("time", { datetime: instant, title: moment(instant) }, fromNow(instant));

export const linkButton = (href, text, { symbol, primary } = {}) =>
  h("a", { class: primary ? "button primary" : "button", href }, symbol && icon(symbol), text);

export const checkbox = (name, checked, label, help) =>
  h(
    "label",
    { class: "check" },
    h("input", { type: "checkbox", name, value: "true", checked }),
    h("span", label, help && h("small", help)),
  );

/** Links to the neighbouring pages of a list, where there are any. */
export const pager = (summary, links) =>
  h(
    "nav",
    { class: "pager", "aria-label": "Pages" },
    h("span", { class: "muted" }, summary),
    Object.entries(links).map(([text, href]) =>
      href ? linkButton(href, text) : h("button", { disabled: true }, text),
    ),
  );
