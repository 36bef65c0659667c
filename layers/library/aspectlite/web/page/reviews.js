// All the reviews behind one figure of the report.

import { byId, element, number, plural } from "./dom.js";
import { follow } from "./report.js";
import { call, state } from "./server.js";
import { focusOn, forgetUndo, quote, save, verdictRow } from "./verdicts.js";

const list = byId("review-list");
let figure;
let visit = 0;
let isLoaded;
// A check holds for every review with the same words, so those share their verdicts.
let verdictsByKey;

function correctable(key, verdict) {
  async function put(label) {
    try {
      await call("correct", { key, aspect: verdict.aspect, label, was: verdict.checked });
    } catch (error) {
      if (error.code === "changed_elsewhere") enter(figure);
      throw error;
    }
    verdict.checked = label;
    for (const one of list.querySelectorAll(".choice")) one.show();
  }
  const row = verdictRow(verdict, (label) =>
    save(async () => {
      const earlier = verdict.checked;
      await put(label);
      return async () => {
        await put(earlier);
        focusOn(row);
      };
    }),
  );
  return row;
}

function reviewItem(review, aspect) {
  if (!verdictsByKey.has(review.key)) verdictsByKey.set(review.key, review.verdicts);
  const verdicts = verdictsByKey.get(review.key);
  const row = (verdict) => correctable(review.key, verdict);
  const own = verdicts.filter((verdict) => verdict.aspect === aspect);
  const others = verdicts.filter((verdict) => verdict.aspect !== aspect);
  const more = element("details", {}, element("summary", {}, aspect ? "Other aspects" : "Its aspects"));
  more.addEventListener("toggle", () => more.append(...others.map(row)), { once: true });
  const words = quote(review, own[0]?.said ?? "negative");
  return element("li", { className: "card" }, words, own.map(row), others.length > 0 && more);
}

async function showMore() {
  const [mine, start] = [visit, list.children.length];
  const { title, aspect, count, reviews } = await call("reviews", { figure, start });
  if (mine !== visit || start !== list.children.length) return;
  byId("figure-title").textContent = title;
  byId("figure-count").textContent = `${plural(count, "review")}, in random order. If a verdict is wrong, choose the right one.`;
  list.append(...reviews.map((review) => reviewItem(review, aspect)));
  const left = count - list.children.length;
  Object.assign(byId("more-reviews"), { hidden: left <= 0, textContent: `Show more (${number(left)} left)` });
  if (start) list.children[start]?.querySelector("[aria-pressed=true], summary")?.focus();
}

export function enter(id) {
  [figure, isLoaded, verdictsByKey] = [id, false, new Map()];
  visit += 1;
  list.replaceChildren();
  byId("figure-title").textContent = "Reviews";
  byId("figure-count").textContent = "";
  byId("more-reviews").hidden = true;
  forgetUndo();
  update();
}

export function update() {
  if (isLoaded) return;
  if (!state.report.drawn) {
    byId("figure-count").textContent = state.tasks.report?.error?.message ?? "Reading the results…";
    return follow();
  }
  isLoaded = true;
  showMore();
}

byId("more-reviews").onclick = showMore;
