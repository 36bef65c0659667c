import { byId, element, number, redraw } from "./dom.js";
import { act, call, chosenColumns, refresh, send, start, state } from "./server.js";

const ROLES = { "": "Not used", text: "Review", rating: "Rating", date: "Date" };
let previewed;

const size = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} KB` : `${number(Math.round(bytes / 1e6))} MB`);
const isWeekly = () => state.hasResults && state.aspects.length > 0;

async function upload(files) {
  if (!state.waiting.length) chosenColumns.set(null);
  try {
    for (const file of files) {
      if (file.size > state.maxUploadBytes) {
        const message = `${file.name} is over the limit of ${size(state.maxUploadBytes)}. Zip it, or split it.`;
        throw Object.assign(new Error(message), { code: "request_too_large" });
      }
      byId("uploading").textContent = `Copying ${file.name}…`;
      await send(`upload?${new URLSearchParams({ name: file.name })}`, { body: file });
    }
  } finally {
    byId("uploading").textContent = byId("files").value = "";
    refresh();
  }
}

function choose(changes) {
  chosenColumns.set({ ...chosenColumns.get(), ...changes });
  update();
}

function roleChooser({ name, role }, columns) {
  const options = Object.entries(ROLES).map(([value, word]) => new Option(word, value, false, value === role));
  const onchange = ({ target: { value } }) => {
    const texts = columns.filter((one) => (one.name === name ? value : one.role) === "text").map((one) => one.name);
    const isSingle = (use) => use === "rating" || use === "date";
    choose({ texts, ...(isSingle(role) && { [role]: "" }), ...(isSingle(value) && { [value]: name }) });
  };
  return element("select", { name, ariaLabel: `Use of the column ${name}`, onchange }, options);
}

async function preview(key) {
  const { columns, notes, fault } = await call("preview", { chosen: chosenColumns.get() ?? {} });
  if (key !== previewed) return;
  // While one is being changed, the columns keep their places.
  const places = [...byId("preview").querySelectorAll("select")].map((one) => one.name);
  if (columns.every((one) => places.includes(one.name))) columns.sort((a, b) => places.indexOf(a.name) - places.indexOf(b.name));
  const focused = byId("preview").contains(document.activeElement) && document.activeElement.name;
  const cell = (tag, column, ...content) => element(tag, { className: column.role || "unused" }, ...content);
  const heads = columns.map((one) => cell("th", one, roleChooser(one, columns), element("bdi", {}, one.name)));
  const rows = Array.from({ length: Math.max(0, ...columns.map((one) => one.cells.length)) }, (_, row) =>
    columns.map((one) => cell("td", one, element("span", { dir: "auto" }, one.cells[row]))),
  );
  byId("preview").replaceChildren(...[heads, ...rows].map((cells) => element("tr", {}, cells)));
  [...byId("preview").querySelectorAll("select")].find((one) => one.name === focused)?.focus();
  byId("preview-notes").textContent = notes.join(" ");
  byId("preview-fault").textContent = fault?.message ?? "";
  byId("reading").open ||= Boolean(fault) && !columns.length;
  byId("exports-next").disabled = Boolean(fault);
}

export function update() {
  byId("exports-lead").textContent = state.hasResults
    ? "Add the latest export. Only its new reviews are scored, and the report shows what has changed."
    : "Start with an export from an app store, a survey or a review site, just as it came.";
  byId("upload-limit").textContent = size(state.maxUploadBytes);
  byId("exports-next").textContent = isWeekly() ? "Score the new reviews" : "Next: choose aspects";
  byId("ahead").hidden = state.hasResults || state.waiting.length > 0;
  byId("waiting").hidden = !state.waiting.length;
  redraw(byId("waiting-files"), state.waiting, (files) =>
    files.map(({ name, bytes }) => {
      const remove = { ariaLabel: `Remove ${name}`, onclick: () => act("remove_export", { name }) };
      return element("li", {}, element("bdi", {}, name), element("small", {}, size(bytes)), element("button", remove, "×"));
    }),
  );
  const chosen = chosenColumns.get();
  byId("encoding").value = chosen?.encoding ?? "";
  byId("no-header").checked = Boolean(chosen?.no_header);
  const key = JSON.stringify([state.waiting, chosen]);
  if (key === previewed) return;
  previewed = key;
  if (state.waiting.length) preview(key);
}

byId("files").onchange = ({ target }) => upload([...target.files]);
byId("encoding").onchange = ({ target }) => choose({ encoding: target.value || null, texts: [] });
byId("no-header").onchange = ({ target }) => choose({ no_header: target.checked, texts: [] });
byId("exports-next").onclick = async () => {
  if (isWeekly()) await start("score");
  location.hash = isWeekly() ? "report" : "aspects";
};
// Anywhere on the page, since a near miss would make the browser leave it for the file.
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type !== "drop") return;
    location.hash = "exports";
    upload([...event.dataTransfer.files]);
  });
}
