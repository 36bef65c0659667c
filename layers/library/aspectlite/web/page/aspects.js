import { byId, element, marked, redraw, spelt } from "./dom.js";
import { act, allowAgain, inTurn, isRunning, start, startFor, state } from "./server.js";
import { showTask } from "./tasks.js";

// By name. A row lasts while others come and go, since someone may be typing in it.
const rows = new Map();

function edit(row, input) {
  const value = input.value.replace(/\s+/g, " ").trim();
  return inTurn(async () => {
    const { name } = row.aspect;
    if (input.name === "name" && !rows.has(value)) row.renamedTo = value;
    try {
      await act("change_aspect", { name, changes: { [input.name]: value } });
    } catch (error) {
      input.value = row.aspect[input.name];
      throw error;
    } finally {
      row.renamedTo = null;
    }
  });
}

function drop(row) {
  return inTurn(async () => {
    const { name, description, other_names, literal } = row.aspect;
    await act("change_aspect", { name, changes: null });
    const restore = async () => {
      await act("add_aspects", { text: JSON.stringify([{ name, description, other_names, literal }]) });
      byId("dropped").replaceChildren();
      rows.get(name).querySelector("input").focus();
    };
    const undo = element("button", { onclick: restore }, "Undo");
    byId("dropped").replaceChildren(`Dropped “${name}”. `, undo);
    undo.focus({ preventScroll: true });
  });
}

function newRow() {
  const field = (tag, name, properties) =>
    element(tag, { name, autocomplete: "off", onchange: ({ target }) => edit(row, target), ...properties });
  const row = element(
    "li",
    { className: "card aspect" },
    element(
      "div",
      {},
      field("input", "name", { ariaLabel: "Name" }),
      field("textarea", "description", { rows: 2, ariaLabel: "Description", placeholder: "Describe it in a few words (optional)" }),
      element("small", {}),
    ),
    element("ul", { className: "examples" }),
    element("button", { onclick: () => drop(row) }, "Drop"),
  );
  return row;
}

function fill(row, aspect) {
  for (const input of row.querySelectorAll("input, textarea")) {
    if (row.aspect?.[input.name] !== aspect[input.name]) input.value = aspect[input.name];
  }
  row.aspect = aspect;
  row.querySelector("button").ariaLabel = `Drop ${aspect.name}`;
  row.querySelector("small").textContent = [
    aspect.other_names.length ? `Also: ${aspect.other_names.join(", ")}.` : "",
    aspect.isTaught ? "Taught. After a change here, press Teach again." : "",
  ].join(" ");
  const none = "No match in a sample of the reviews. A description may help.";
  const instead = aspect.examples ? none : isRunning("examples") && "Looking for matching reviews…";
  redraw(row.querySelector(".examples"), [aspect.examples, instead], () => {
    const examples = (aspect.examples ?? []).map(({ pieces, label }) =>
      element("li", { className: label, title: spelt(label), dir: "auto" }, marked(pieces, label)),
    );
    return examples.length ? examples : element("li", { className: "quiet" }, instead);
  });
}

function showRows() {
  const earlier = [...rows.values()];
  const rowFor = (name) => rows.get(name) ?? earlier.find((row) => row.renamedTo === name) ?? newRow();
  const listed = state.aspects.map(({ name }) => [name, rowFor(name)]);
  rows.clear();
  listed.forEach(([name, row]) => rows.set(name, row));
  for (const row of earlier) if (!listed.some(([, kept]) => kept === row)) row.remove();
  const list = byId("aspect-list");
  listed.forEach(([, row], place) => {
    fill(row, state.aspects[place]);
    if (list.children[place] !== row) list.insertBefore(row, list.children[place]);
  });
}

export function update() {
  const hasReviews = state.hasResults || state.waiting.length > 0;
  showRows();
  showTask(byId("suggest-task"), "suggest");
  byId("suggest").ariaDisabled = isRunning("suggest");
  byId("score").disabled = !state.aspects.length;
  byId("score").textContent = !hasReviews ? "Next: add an export" : state.needsScoring || !state.hasResults ? "Score the reviews" : "See the report";
  const lacking = state.aspects.filter((aspect) => !aspect.examples);
  if (hasReviews && lacking.length && !isRunning("score")) startFor("examples", JSON.stringify([lacking, state.waiting]));
}

export const enter = () => allowAgain("examples");

export function leave() {
  byId("dropped").replaceChildren();
  if (isRunning("examples")) act("cancel", { step: "examples" });
}

byId("suggest").onclick = () => start("suggest");
byId("add-aspects").onsubmit = async (event) => {
  event.preventDefault();
  await inTurn(() => act("add_aspects", { text: byId("typed").value }));
  byId("typed").value = "";
};
byId("score").onclick = () =>
  inTurn(async () => {
    if (state.needsScoring) await start("score");
    location.hash = state.hasResults || state.waiting.length ? "report" : "exports";
  });
