// The queue of verdicts to check, and teaching.

import { byId, element, plural, redraw } from "./dom.js";
import { follow } from "./report.js";
import { call, isRunning, start, state } from "./server.js";
import { showTask } from "./tasks.js";
import { canUndo, focusOn, forgetUndo, labelOf, quote, save, verdictRow } from "./verdicts.js";

const card = byId("question");
let queue;
let part;
let isLoaded;
let isAnswering;

async function load(action = "queue", wanted) {
  isLoaded = true;
  queue = await call(action);
  forgetUndo();
  show(wanted ?? (queue.sample.length ? "sample" : "leastSure"));
}

async function send(action, fields) {
  try {
    Object.assign(queue, await call(action, fields));
  } catch (error) {
    if (error.code === "changed_elsewhere") load("queue", part);
    throw error;
  }
}

/** Saves the review on show, and goes on to the next. `label` is for a single verdict. */
async function answer(label) {
  const [from, review] = [part, queue[part][0]];
  if (!review || isAnswering) return;
  const { key, verdicts } = review;
  const [{ aspect }] = verdicts;
  const given = label ?? labelOf(verdicts[0]);
  const whole = (labelFor) => ({ key, labels: Object.fromEntries(verdicts.map((one) => [one.aspect, labelFor(one)])) });
  const [action, there, back] =
    from === "sample"
      ? ["answer", whole(labelOf), whole(() => null)]
      : ["correct", { key, aspect, label: given, was: null }, { key, aspect, label: null, was: given }];
  isAnswering = true;
  await save(async () => {
    await send(action, there).finally(() => (isAnswering = false));
    queue[from].shift();
    show(from);
    return async () => {
      await send(action, back);
      queue[from].unshift(review);
      show(from);
    };
  });
}

function sampleQuestion(review) {
  const rows = review.verdicts.map((verdict) => {
    const row = verdictRow(verdict, (label) => {
      const earlier = verdict.checked;
      canUndo(() => {
        verdict.checked = earlier;
        show("sample");
      });
      verdict.checked = label;
      row.show();
    });
    return row;
  });
  const hint = element("p", { className: "quiet" }, "Correct what is wrong, and look for aspects that the model missed.");
  return [element("div", { className: "asked" }, quote(review)), hint, rows];
}

function singleQuestion(review) {
  const [verdict] = review.verdicts;
  return [element("div", { className: "asked" }, quote(review, verdict.said)), verdictRow(verdict, answer)];
}

function ending() {
  const button = (words, onclick, className = "") => element("button", { onclick, className }, words);
  const [words, ...buttons] =
    part === "sample"
      ? [
          "The sample is checked, and the report now says how far to trust each aspect.",
          button("Go on to the least sure", () => load("queue", "leastSure"), "primary"),
          button(`Draw ${queue.round} more`, () => load("draw_more", "sample")),
        ]
      : ["That round is done. Press Teach, or do another.", button("Another round", () => load("queue", "leastSure"))];
  return [element("p", {}, words), element("p", { className: "actions" }, buttons)];
}

function show(wanted) {
  part = wanted;
  const [review] = queue[part];
  byId("checking").hidden = false;
  for (const one of ["sample", "leastSure"]) byId(`part-${one}`).ariaPressed = one === part;
  byId("measured").textContent = `${queue.measured} checked, ${queue.sample.length} to go`;
  byId("corrected").textContent = `${queue.corrected} checked, ${queue.leastSure.length} to go`;
  byId("confirm").hidden = !review;
  byId("skip").hidden = !review || part === "sample";
  card.replaceChildren(...(!review ? ending() : part === "sample" ? sampleQuestion(review) : singleQuestion(review)).flat());
  if (review) focusOn(card.querySelector(".choice"), { preventScroll: true });
  else card.querySelector("button").focus({ preventScroll: true });
  if (card.getBoundingClientRect().top < 0) card.scrollIntoView();
}

function teachingTable({ aspects, overall }) {
  const percent = (value) => (value === undefined ? "–" : `${Math.round(100 * value)}%`);
  function change({ before, after }, measure) {
    const [from, to] = [percent(before[measure]), percent(after[measure])];
    return element("td", {}, from === to ? from : [`${from} → `, element("b", {}, to)]);
  }
  const row = (name, one) =>
    element("tr", {}, element("th", { scope: "row" }, name), change(one, "mentioned_f1"), change(one, "sentiment_accuracy"));
  const taught = aspects.filter((one) => one.outcome === "taught");
  const heads = element("tr", {}, ["Before → after", "Finding it", "Its tone"].map((word) => element("th", {}, word)));
  const left = Map.groupBy(aspects.filter((one) => !taught.includes(one)), (one) => one.meaning);
  return [
    element("p", { role: "status" }, element("b", {}, taught.length ? `Taught ${plural(taught.length, "aspect")}.` : "No lesson helped yet.")),
    taught.length > 0 && [
      element("table", { className: "figures" }, heads, taught.map((one) => row(one.name, one)), row("All aspects", overall)),
      element("p", { className: "quiet" }, "“Finding it” is the F1 of telling whether a review mentions the aspect; “its tone” is the share of right sentiments."),
    ],
    [...left].map(([meaning, some]) =>
      element("p", { className: "quiet" }, element("b", {}, some.map((one) => one.name).join(", ")), ": ", meaning),
    ),
    element("p", {}, element("a", { href: "#report" }, "See the report")),
  ];
}

export function enter() {
  isLoaded = false;
  byId("checking").hidden = true;
}

export function update() {
  const { hasRead } = state.report;
  byId("no-check").hidden = state.hasResults;
  byId("check-task").hidden = hasRead || isLoaded;
  showTask(byId("check-task"), "report", { canCancel: false });
  showTask(byId("teach-task"), "teach");
  byId("teach").ariaDisabled = isRunning("teach");
  redraw(byId("teaching"), state.teaching, (teaching) => teaching && teachingTable(teaching));
  if (!hasRead) follow();
  else if (!isLoaded) load();
}

for (const one of ["sample", "leastSure"]) byId(`part-${one}`).onclick = () => load("queue", one);
byId("confirm").onclick = () => answer();
byId("skip").onclick = () => {
  queue[part].shift();
  show(part);
};
byId("teach").onclick = () => start("teach");
card.onkeydown = (event) => {
  if (event.key !== "Enter" || !event.target.closest(".choice")) return;
  event.preventDefault();
  if (event.repeat) return;
  // Enter also takes a button that the arrows have moved to.
  if (event.target.ariaPressed === "false" || part !== "sample") event.target.click();
  else answer();
};
