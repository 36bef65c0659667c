// The buttons that correct a verdict, their keys, and undo.

import { element, marked, spelt } from "./dom.js";
import { inTurn, state } from "./server.js";

const LABELS = ["negative", "mixed", "neutral", "positive", "not_mentioned"];
const undoable = [];

export const labelOf = (verdict) => verdict.checked ?? verdict.said;

export function quote(review, label) {
  return [
    element("p", { className: "quote", dir: "auto" }, marked(review.pieces, label)),
    element("small", {}, review.facts),
  ];
}

/** A row of buttons. `row.show()` brings it up to date with `verdict`. */
export function verdictRow(verdict, choose) {
  const buttons = LABELS.map((label, index) =>
    element("button", { className: label, title: `Key ${index + 1}`, onclick: () => choose(label) }, spelt(label)),
  );
  const title = state.aspects.find((aspect) => aspect.name === verdict.aspect)?.description ?? "";
  const hint = verdict.evidence.map((words) => `“${words}”`).join(", ");
  const name = element("span", {}, element("bdi", { title }, verdict.aspect), element("small", { title: hint }, hint));
  const row = element("div", { className: "choice", role: "group", ariaLabel: verdict.aspect }, name, element("span", {}, buttons));
  row.show = () => {
    row.classList.toggle("checked", Boolean(verdict.checked));
    buttons.forEach((button, index) => {
      const isChosen = LABELS[index] === labelOf(verdict);
      Object.assign(button, { ariaPressed: isChosen, tabIndex: isChosen ? 0 : -1 });
    });
  };
  row.show();
  return row;
}

export const focusOn = (row, options) => row?.querySelector("[aria-pressed=true]").focus(options);

function tell(words) {
  for (const status of document.querySelectorAll("[data-saved]")) status.textContent = words;
  for (const button of document.querySelectorAll("[data-undo]")) button.disabled = !undoable.length;
}

/** `change` saves something, and gives a function that takes it back. */
export function save(change) {
  return inTurn(async () => {
    tell("Saving…");
    try {
      undoable.push(await change());
      tell("Saved");
    } catch (error) {
      tell("Not saved");
      throw error;
    }
  });
}

/** For a change that is saved only later, with others. */
export function canUndo(takeBack) {
  undoable.push(takeBack);
  tell("");
}

export function forgetUndo() {
  undoable.length = 0;
  tell("");
}

function undo() {
  return inTurn(async () => {
    if (!undoable.length) return;
    await undoable.at(-1)();
    undoable.pop();
    tell("Undone");
  });
}

for (const button of document.querySelectorAll("[data-undo]")) button.onclick = undo;

addEventListener("keydown", (event) => {
  const screen = document.querySelector("#reviews:not([hidden]), #check:not([hidden])");
  const isModified = event.ctrlKey || event.metaKey;
  if (!screen || event.altKey) return;
  if (event.key.toLowerCase() === (isModified ? "z" : "u")) return void undo();
  if (isModified) return;
  const rows = [...screen.querySelectorAll(".choice")].filter((row) => row.checkVisibility());
  const row = event.target.closest(".choice");
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const sideways = { ArrowRight: "nextSibling", ArrowLeft: "previousSibling" }[event.key];
  const button = /^[1-5]$/.test(event.key) && row?.querySelectorAll("button")[event.key - 1];
  if (step) {
    const next = rows[row ? rows.indexOf(row) + step : 0];
    focusOn(next, { preventScroll: true });
    next?.scrollIntoView({ block: "center" });
  } else if (row && sideways) {
    event.target[sideways]?.focus();
  } else if (button) {
    button.focus();
    if (!event.repeat) button.click();
  } else {
    return;
  }
  event.preventDefault();
});
