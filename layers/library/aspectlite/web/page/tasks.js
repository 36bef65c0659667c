import { element, notice, number, redraw } from "./dom.js";
import { act, state } from "./server.js";

const firstSeen = new WeakMap();

/** From the pace since this bar first moved. */
function timeLeft(bar, { done, total }) {
  if (!firstSeen.has(bar) || done < firstSeen.get(bar).done) firstSeen.set(bar, { done, time: performance.now() });
  const first = firstSeen.get(bar);
  const seconds = (performance.now() - first.time) / 1000;
  const minutes = Math.round((seconds * (total - done)) / (done - first.done) / 60);
  return seconds > 3 && minutes > 0 && minutes < Infinity ? `, about ${number(minutes)} min left` : "";
}

/** Shows a step's progress while it runs, and afterwards what it has to say. */
export function showTask(node, step, { canCancel = true, cancelled = "Cancelled." } = {}) {
  const task = state.tasks[step];
  redraw(node, { ...task, done: 0, total: 0 }, () => {
    if (!task) return [];
    if (task.isRunning) {
      const cancel = element("button", { onclick: () => act("cancel", { step }), disabled: task.isCancelled }, "Cancel");
      const stage = element("span", { role: "status" }, `${task.stage}…`);
      const bar = element("progress", { ariaLabel: task.stage });
      return element("div", { className: "task" }, stage, bar, element("small", {}), canCancel && cancel);
    }
    if (task.error) return Object.assign(notice("negative", task.error.message), { role: "alert" });
    const [first, ...others] = task.isCancelled ? [cancelled] : task.notes;
    if (!others.length) return first && element("p", { className: "quiet", role: "status" }, first);
    const lines = others.map((note) => element("p", {}, note));
    return element("details", { className: "quiet" }, element("summary", {}, first), lines);
  });
  const bar = node.querySelector("progress");
  if (!bar) return;
  if (task.total) bar.value = task.done / task.total;
  bar.nextSibling.textContent = task.total ? `${number(task.done)} of ${number(task.total)}${timeLeft(bar, task)}` : "";
}
