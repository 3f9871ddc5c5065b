import { show } from "./core/screen.js";
import { currentRoute } from "./core/route.js";
import { applyTheme } from "./core/theme.js";
import { home } from "./views/home/home.js";
import { notFound } from "./views/not-found.js";
import { run } from "./views/run/run.js";
import { runs } from "./views/runs.js";
import { start } from "./views/start/start.js";
import { table } from "./views/table/table.js";

function viewOf({ path: [section, name] }) {
  switch (section) {
    case undefined:
      return home;
    case "runs":
      return name ? run : runs;
    case "tables":
      return name ? table : home;
    case "start":
      return start;
    default:
      return notFound;
  }
}

function followUrl() {
  const route = currentRoute();
  show(viewOf(route), route);
}

addEventListener("hashchange", followUrl);
addEventListener("keydown", (event) => {
  const search = document.querySelector("input[type=search]");
  if (event.key === "/" && search && !event.target.matches("input, select")) {
    event.preventDefault();
    search.focus();
  }
});
applyTheme();
followUrl();
