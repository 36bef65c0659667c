// Shows the screen that the address names. Each screen may have `enter(argument)`, `update()` and `leave()`.

import * as aspects from "./aspects.js";
import * as check from "./check.js";
import { byId, element, notice, redraw } from "./dom.js";
import * as exports from "./exports.js";
import * as report from "./report.js";
import * as reviews from "./reviews.js";
import { onState, refresh, state } from "./server.js";
import * as trial from "./try.js";

const SCREENS = { exports, aspects, report, reviews, check, try: trial };
let current;
let failure;

function showFaults() {
  const dismiss = element("button", { onclick: () => fail(null) }, "Dismiss");
  redraw(byId("faults"), [state?.faults, failure?.message], () => [
    (state?.faults ?? []).map((message) => notice("mixed", message)),
    failure && notice("negative", [failure.message, " ", dismiss]),
  ]);
}

function fail(error) {
  failure = error;
  showFaults();
}

function navigate() {
  const [name, argument] = location.hash.slice(1).split("/");
  if (!Object.hasOwn(SCREENS, name)) {
    return location.replace(state.hasResults && !state.waiting.length ? "#report" : "#exports");
  }
  SCREENS[current]?.leave?.();
  current = name;
  for (const one in SCREENS) byId(one).hidden = one !== name;
  for (const link of document.querySelectorAll("header a")) {
    link.ariaCurrent = link.hash === `#${name === "reviews" ? "report" : name}` ? "page" : null;
  }
  fail(null);
  scrollTo(0, 0);
  byId(name).querySelector("h1").focus({ preventScroll: true });
  SCREENS[name].enter?.(argument);
  SCREENS[name].update?.();
}

onState(() => {
  byId("folder").textContent = state.folder;
  if (failure?.code === "no_server") failure = null;
  showFaults();
  if (current) SCREENS[current].update?.();
  else navigate();
});
addEventListener("hashchange", () => state && navigate());
// Every refusal from the server ends up here, unless a screen has a better place for it.
addEventListener("unhandledrejection", (event) => {
  if (typeof event.reason?.code !== "string") return;
  event.preventDefault();
  fail(event.reason);
});
refresh();
