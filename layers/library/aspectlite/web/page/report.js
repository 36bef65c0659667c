import { byId, redraw } from "./dom.js";
import { act, allowAgain, isRunning, start, startFor, state } from "./server.js";
import { showTask } from "./tasks.js";

const form = byId("view");
const frame = document.querySelector("iframe");
let shown;
let view;

/** Has the server work the report out again, if the files have changed. */
export function follow() {
  const { wanted, drawn } = state.report;
  if (state.hasResults && wanted !== drawn && !isRunning("score") && !isRunning("teach")) startFor("report", wanted);
}

function showView() {
  redraw(form.by, state.columns, (names) => [new Option("Nothing", ""), names.map((name) => new Option(name, name))]);
  if (view !== JSON.stringify(state.view)) {
    view = JSON.stringify(state.view);
    for (const [name, value] of Object.entries(state.view)) form[name].value = value ?? "";
  }
  byId("date-order").hidden = !state.view.date_order && state.tasks.report?.error?.code !== "ambiguous_dates";
}

export const enter = () => allowAgain("report");

export function update() {
  const { drawn } = state.report;
  const isScoring = isRunning("score") || isRunning("teach");
  showTask(byId("score-task"), isRunning("teach") ? "teach" : "score", {
    cancelled: "Cancelled. What was scored is kept, and scoring goes on from there.",
  });
  showTask(byId("report-task"), "report", { canCancel: false });
  byId("no-report").hidden = state.hasResults || state.needsScoring || isScoring;
  byId("behind").hidden = !state.needsScoring || isScoring;
  form.hidden = !state.hasResults;
  frame.hidden = byId("downloads").hidden = !drawn;
  showView();
  if (drawn && drawn !== shown) {
    // A reload keeps the aspect and the place that were being read.
    if (shown) frame.contentWindow.location.reload();
    else frame.src = "app/report";
    shown = drawn;
  }
  follow();
}

byId("catch-up").onclick = () => start("score");
form.onsubmit = (event) => event.preventDefault();
form.onchange = () => {
  const fields = [...new FormData(form)].map(([name, value]) => [name, value.trim() || null]);
  act("set_view", { view: Object.fromEntries(fields) });
};
