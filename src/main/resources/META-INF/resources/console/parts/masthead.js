import { token } from "../core/api.js";
import { h } from "../core/dom.js";
import { href } from "../core/route.js";
import { switchTheme } from "../core/theme.js";
import { hasRole, user } from "../core/user.js";
import { linkButton, tag } from "./blocks.js";
import { icon } from "./icons.js";

function signOut() {
  token.clear();
  location.reload();
}

export function masthead({ path: [section = "tables"] }) {
  const link = (text, target, current) => h("a", { href: target, "aria-current": current && "page" }, text);
  return [
    h(
      "a",
      { class: "brand", href: href([]) },
      h("img", { src: "/console/logo.svg", alt: "", width: 26, height: 26 }),
      "Smelter",
    ),
    h(
      "nav",
      { "aria-label": "Main" },
      link("Warehouse", href([]), section === "tables"),
      link("Runs", href(["runs"]), section === "runs"),
      link("API", "/q/swagger-ui/"),
    ),
    h(
      "div",
      { class: "actions" },
      h(
        "button",
        { class: "quiet", "aria-label": "Switch between light and dark", title: "Light or dark", onclick: switchTheme },
        icon("theme"),
      ),
      user?.name && [
        h("span", { class: "user roomy-only" }, user.name, tag(user.role)),
        h("button", { class: "quiet", onclick: signOut }, "Sign out"),
      ],
      hasRole("operator") && linkButton(href(["start"]), "Start a load", { symbol: "play", primary: true }),
    ),
  ];
}
