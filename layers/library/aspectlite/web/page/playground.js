// What the user typed reaches the page only as text nodes and attribute values, never as markup.

const form = document.querySelector("form");
const byId = (id) => document.getElementById(id);
let latestCall = 0;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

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
    if (verdicts.some((verdict) => verdict.mentions.some(covers))) node = element("b", "", node);
    const backed = verdicts.filter((verdict) => verdict.evidence.some(covers));
    if (backed.length) {
      const agree = backed.every(({ label }) => label === backed[0].label);
      node = element("mark", agree ? backed[0].label : "mixed", node);
      const ending = backed.filter((verdict) => verdict.evidence.some((span) => span.end === end));
      if (ending.length) node.dataset.aspects = ending.map(({ aspect }) => aspect).join(", ");
    }
    nodes.append(node);
  });
  return nodes;
}

function verdictButton(verdict) {
  const label = verdict.label[0].toUpperCase() + verdict.label.slice(1).replace("_", " ");
  const button = element(
    "button",
    "",
    element("strong", "", verdict.aspect),
    element("span", `verdict ${verdict.label}`, label),
    element("small", "", verdict.evidence.map((span) => `“${span.text}”`).join(", ")),
    element("small", "", `${Math.floor(100 * verdict.confidence)}% confident`),
  );
  button.setAttribute("aria-pressed", false);
  return button;
}

function showResult(text, { aspects: verdicts, warnings = [] }) {
  const buttons = verdicts.map(verdictButton);
  buttons.forEach((button, index) => {
    button.addEventListener("click", () => {
      const alone = button.getAttribute("aria-pressed") === "false";
      for (const other of buttons) other.setAttribute("aria-pressed", alone && other === button);
      byId("review").replaceChildren(marked(text, alone ? [verdicts[index]] : verdicts));
    });
  });
  byId("review").replaceChildren(marked(text, verdicts));
  byId("verdicts").replaceChildren(...buttons.map((button) => element("li", "", button)));
  if (!verdicts.length) byId("verdicts").append(element("li", "", "No aspect was found. Name some to ask."));
  byId("warnings").replaceChildren(...warnings.map(({ message }) => element("p", "mixed notice", message)));
}

function showCall(request, answer) {
  const quoted = `'${request.replaceAll("'", "'\\''")}'`;
  const url = new URL("score", location.href);
  byId("curl").textContent = `curl ${url} -H 'Content-Type: application/json' -d ${quoted}`;
  byId("json").textContent = JSON.stringify(answer, null, 2);
}

async function post(body) {
  try {
    const response = await fetch("score", { method: "POST", headers: { "Content-Type": "application/json" }, body });
    return await response.json();
  } catch {
    return { error: { message: "The server does not answer. Is aspectlite serve still running?" } };
  }
}

async function score() {
  const text = byId("text").value;
  const aspects = byId("aspects").value.split(",").map((name) => name.trim()).filter(Boolean);
  const request = JSON.stringify({ text, aspects });
  const call = ++latestCall;
  const started = performance.now();
  byId("status").textContent = "Scoring…";
  const answer = await post(request);
  if (call !== latestCall) return;

  const error = answer.error ?? answer.results[0].error;
  const milliseconds = Math.round(performance.now() - started);
  byId("status").textContent = error ? "" : `Scored by ${answer.model.name} in ${milliseconds} ms`;
  byId("error").textContent = error?.message ?? "";
  byId("result").hidden = Boolean(error);
  if (error) return;
  showResult(text, answer.results[0]);
  showCall(request, answer);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  score();
});
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    form.requestSubmit();
  }
});
score();
