import { token } from "../core/api.js";
import { h } from "../core/dom.js";
import { reload } from "../core/screen.js";
import { notice } from "../parts/blocks.js";

function signIn(event) {
  event.preventDefault();
  token.set(event.target.elements.token.value.trim());
  reload();
}

/** Stands in for any view while the service wants a token, so the URL is kept. */
export const signInForm = () =>
  h(
    "form",
    { id: "sign-in", class: "card", onsubmit: signIn },
    h("img", { src: "/console/logo.svg", alt: "", width: 44, height: 44 }),
    h("h1", "Sign in to Smelter"),
    h(
      "label",
      { class: "field" },
      "Token",
      // A header can carry nothing but ASCII.
      h("input", {
        name: "token",
        type: "password",
        required: true,
        "data-takes-focus": true,
        autocomplete: "current-password",
        pattern: "[ -~]+",
      }),
      h("small", "The secret from one entry of SMELTER_TOKENS. It is kept until you close this tab."),
    ),
    h("div", { role: "alert" }, token.get() !== null && notice("failed", "That token was not accepted")),
    h("button", { class: "primary" }, "Sign in"),
  );
