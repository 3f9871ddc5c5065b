import { h, markUp } from "../../core/dom.js";
import { card } from "../../parts/blocks.js";
import { lineIn } from "../../parts/message.js";

const SQL_WORDS =
  "select|from|where|join|left|right|inner|outer|full|cross|on|and|or|not|null|is|in|as|case|when|then|else|end|group|order|by|having|with|union|all|distinct|over|partition|between|like|exists|exec|insert|into|update|set|delete|asc|desc";
const YAML = /(?<comment>(?<!\S)#.*)|(?<string>"[^"]*"|(?<!\w)'[^']*')|(?<keyword>[\w-]+(?=:(?:\s|$)))/g;
const SQL = new RegExp(`(?<comment>--.*)|(?<string>'[^']*')|(?<keyword>\\b(?:${SQL_WORDS})\\b)`, "gi");

export const definition = {
  title: "Definition",
  render({ file, definition: text, status, error }, _, { query }) {
    const blamed = status === "failed" ? lineIn(error, file) : undefined;
    const marked = Number(query.line ?? blamed);
    const lines = coloured(text.trimEnd().split(/\r?\n/), /\.sql$/i.test(file));
    return card(
      h("code", file),
      h(
        "ol",
        { class: "source", tabindex: 0, "aria-label": file },
        lines.map((line, index) =>
          h(
            "li",
            {
              class: index + 1 === blamed && "blamed",
              "aria-current": index + 1 === marked && "true",
              "data-reveal": index + 1 === marked,
            },
            h("code", line),
          ),
        ),
      ),
    );
  },
};

/** A model is SQL, with YAML in its leading comment. */
function coloured(lines, isModel) {
  let inHeader = false;
  return lines.map((line) => {
    if (isModel && /^\s*(\/\*-{3,}|-{3,}\*\/)\s*$/.test(line)) {
      inHeader = line.includes("/*");
      return h("span", { class: "comment" }, line);
    }
    return markUp(line, isModel && !inHeader ? SQL : YAML, (match) =>
      h("span", { class: Object.keys(match.groups).find((kind) => match.groups[kind]) }, match[0]),
    );
  });
}
