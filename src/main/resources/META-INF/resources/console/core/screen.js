// Keeps one view on the screen and up to date. A view has:
//   title(route)         the page's name
//   load(route)          a promise of its data
//   render(data, route)  its elements
//   dataKey(route)       optional: the part of the URL that its data depends on; by default all of it
//   refreshMs(data)      optional: how soon to load again; by default never

import { masthead } from "../parts/masthead.js";
import { errorState, loadingState, outageBanner } from "../parts/states.js";
import { signInForm } from "../views/sign-in.js";
import { patch } from "./dom.js";
import { currentRoute, href } from "./route.js";
import { forgetUser, identify } from "./user.js";

const RETRY_MS = 3000;
const TYPING_PAUSE_MS = 200;
const main = document.querySelector("main");

let view;
let route;
let shown = null;
let error = null;
let timer;
let latestLoad = 0;

const dataKey = () => view.dataKey?.(route) ?? href(route.path, route.query);

export async function show(nextView, nextRoute) {
  const isNewPage = nextView !== view || nextRoute.path[1] !== route.path[1];
  [view, route] = [nextView, nextRoute];
  document.title = `${view.title(route)} · Smelter`;
  if (isNewPage) {
    [shown, error] = [null, null];
    main.replaceChildren();
    main.focus({ preventScroll: true });
    scrollTo(0, 0);
    draw();
  }
  if (shown?.key === dataKey()) {
    // Discards a pending load, whose URL the user has left.
    loadAfter(view.refreshMs?.(shown.data));
    draw();
  } else {
    await reload();
  }
  // Fields that were typed in take the new URL's values.
  main.querySelectorAll("form[data-follows-url]").forEach((form) => form.reset());
  main.querySelector("[data-reveal]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  main.querySelector("[data-takes-focus]")?.focus();
}

/** For a form whose fields are the view's query: changes the URL without a step in the browser's history. */
export function replaceQuery(query) {
  history.replaceState(null, "", href(route.path, query));
  route = currentRoute();
  if (shown?.key === dataKey()) {
    loadAfter(view.refreshMs?.(shown.data));
    draw();
  } else {
    main.ariaBusy = "true";
    loadAfter(TYPING_PAUSE_MS);
  }
}

export async function reload() {
  loadAfter(undefined);
  const [thisLoad, key] = [latestLoad, dataKey()];
  main.ariaBusy = String(shown?.key !== key);
  const outcome = await identify()
    .then(() => view.load(route))
    .then(
      (data) => ({ data }),
      (failure) => ({ failure }),
    );
  if (thisLoad !== latestLoad) {
    return;
  }
  error = outcome.failure ?? null;
  if (!error) {
    shown = { key, data: outcome.data, loadedAt: new Date() };
  } else if (!error.isOutage || shown?.key !== key) {
    shown = null;
  }
  if (error?.status === 401) {
    forgetUser();
  } else {
    loadAfter(error ? RETRY_MS : view.refreshMs?.(shown.data));
  }
  draw();
}

/** Also discards any load that is under way. A hidden tab gets no animation frames, and so does not poll. */
function loadAfter(delayMs) {
  const thisLoad = ++latestLoad;
  clearTimeout(timer);
  if (delayMs !== undefined) {
    timer = setTimeout(() => requestAnimationFrame(() => thisLoad === latestLoad && reload()), delayMs);
  }
}

function draw() {
  main.ariaBusy = String(!shown && !error);
  patch(document.querySelector("#masthead"), masthead(route));
  patch(document.querySelector("#outage"), shown && error && outageBanner(error, shown.loadedAt));
  patch(main, content());
}

function content() {
  if (shown) {
    try {
      return view.render(shown.data, route);
    } catch (fault) {
      reportError(fault);
      return errorState(fault);
    }
  }
  if (error) {
    return error.status === 401 ? signInForm() : errorState(error);
  }
  return loadingState();
}
