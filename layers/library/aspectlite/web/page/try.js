import { byId, element, notice, remembered, spelt } from "./dom.js";
import { call } from "./server.js";

const form = byId("trial");
const typed = remembered("trial");
let running;

/** The review as nodes. Offsets count code points, where a JavaScript string counts UTF-16 units. */
function marked(text, verdicts) {
  const characters = Array.from(text);
  const spans = verdicts.flatMap((verdict) => [...verdict.mentions, ...verdict.evidence]);
  const edges = new Set([0, characters.length, ...spans.flatMap(({ start, end }) => [start, end])]);
  const cuts = [...edges].sort((a, b) => a - b);
  const nodes = document.createDocumentFragment();
  cuts.slice(1).forEach((end, index) => {
    const start = cuts[index];
    const covers = (span) => span.start <= start && end <= span.end;
    let node = characters.slice(start, end).join("");
    if (verdicts.some((verdict) => verdict.mentions.some(covers))) node = element("b", {}, node);
    const backed = verdicts.filter((verdict) => verdict.evidence.some(covers));
    // Words that back different verdicts take no side. The tags after them tell whose they are.
    const agree = backed.every(({ label }) => label === backed[0].label);
    nodes.append(backed.length ? element("mark", { className: agree ? backed[0].label : "shared" }, node) : node);
    for (const { aspect, label } of backed.filter((verdict) => verdict.evidence.some((span) => span.end === end))) {
      nodes.appendChild(element("span", { className: `tag ${label}` })).dataset.aspect = aspect;
    }
  });
  return nodes;
}

function showVerdicts(text, verdicts) {
  const buttons = verdicts.map((verdict) => {
    function onclick({ currentTarget: button }) {
      const alone = button.ariaPressed === "false";
      for (const other of buttons) other.ariaPressed = alone && other === button;
      byId("review").replaceChildren(marked(text, alone ? [verdict] : verdicts));
    }
    return element(
      "button",
      { ariaPressed: false, onclick },
      element("strong", {}, verdict.aspect),
      element("span", { className: `verdict ${verdict.label}` }, spelt(verdict.label)),
      element("small", {}, verdict.evidence.map((span) => `“${span.text}”`).join(", ")),
      element("small", {}, `${Math.floor(100 * verdict.confidence)}% confident`),
    );
  });
  byId("review").replaceChildren(marked(text, verdicts));
  byId("verdicts").replaceChildren(...buttons.map((button) => element("li", {}, button)));
  if (!verdicts.length) byId("verdicts").append(element("li", {}, "No aspect was found. Name some to ask."));
}

function showCall(request, response) {
  const quoted = `'${JSON.stringify(request).replaceAll("'", "'\\''")}'`;
  byId("curl").textContent = `curl ${new URL("score", location.href)} -H 'Content-Type: application/json' -d ${quoted}`;
  byId("json").textContent = JSON.stringify(response, null, 2);
}

/** No answer stays beside a text that it is not about, and the server stops working on it. */
function clear(status = "") {
  running?.abort();
  byId("result").hidden = true;
  byId("error").textContent = "";
  byId("status").textContent = status;
}

async function score() {
  clear("Scoring…");
  running = new AbortController();
  const [text, started] = [byId("text").value, performance.now()];
  try {
    const { request, response, warnings } = await call("try", { text, aspects: byId("asked").value }, running.signal);
    showVerdicts(text, response.results[0].aspects);
    showCall(request, response);
    byId("warnings").replaceChildren(...warnings.map((message) => notice("mixed", message)));
    byId("status").textContent = `Scored by ${response.model.name} in ${Math.round(performance.now() - started)} ms`;
    byId("result").hidden = false;
  } catch (error) {
    if (error.name === "AbortError") return;
    clear();
    byId("error").textContent = error.message;
  }
}

export function enter() {
  if (typed.get()) [byId("text").value, byId("asked").value] = typed.get();
  byId("text").focus();
  score();
}

export const leave = () => clear();

form.oninput = () => {
  typed.set([byId("text").value, byId("asked").value]);
  clear("Press Score to see them.");
};
form.onsubmit = (event) => {
  event.preventDefault();
  score();
};
form.onkeydown = (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  form.requestSubmit();
};
