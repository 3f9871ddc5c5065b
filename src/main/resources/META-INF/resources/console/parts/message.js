import { h, markUp } from "../core/dom.js";
import { tableHref } from "../core/route.js";

// A definition's path, as in gold/sales.sqlserver.sql:12. Its first folder and its name make the table's name.
const PLACE =
  /(?<![^\s(])(?!routines\/)([\p{L}\w-]+)\/(?:[^\s/]+\/)*([\p{L}\w-]+)(?:\.(?:duckdb|sqlserver))?\.(?:sql|ya?ml)\b(?::(\d+))?/giu;

/** Shows a warning, with each place in the project as a link to that line. */
export const message = (text) => h("p", { class: "message" }, markUp(text, PLACE, placeLink));

/** Shows the error of a step, a run or a table in the same way, and its code beside it. */
export const errorMessage = ({ error, errorCode }) =>
  h("p", { class: "message" }, markUp(error, PLACE, placeLink), codeTag(errorCode));

export const codeTag = (code) => code && h("code", { class: "tag", title: "Error code" }, code);

const placeLink = ([place, layer, name, line]) =>
  h("a", { href: tableHref(`${layer}.${name}`.toLowerCase(), "definition", { line }) }, place);

/** The line of this file that a message names, if it does. */
export function lineIn(text, file) {
  const place = [...text.matchAll(PLACE)].find(([found]) => found.startsWith(`${file}:`));
  return place && Number(place[3]);
}
