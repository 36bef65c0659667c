// What a user typed or brought reaches the page only as text nodes and attribute values, never as markup.

export const byId = (id) => document.getElementById(id);

/** `properties` are the element's own, such as `className` or `onclick`. Children that are false are left out. */
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

export const number = (value) => value.toLocaleString("en");
export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const spelt = (label) => label[0].toUpperCase() + label.slice(1).replace("_", " ");
export const notice = (tone, text) => element("p", { className: `${tone} notice` }, text);

/** A review's words, with the evidence in the colour of `label`. */
export function marked(pieces, label) {
  const tags = { evidence: ["mark", label], mention: ["b", ""], heading: ["i", "quiet"] };
  return pieces.map(([text, mark]) => (mark ? element(tags[mark][0], { className: tags[mark][1] }, text) : text));
}

const drawnFrom = new WeakMap();

/** Fills `node` anew only when `data` has changed, so that focus and selections last. */
export function redraw(node, data, draw) {
  const key = JSON.stringify(data);
  if (drawnFrom.get(node) === key) return;
  drawnFrom.set(node, key);
  node.replaceChildren(...[draw(data)].flat(2).filter(Boolean));
}

/** A value that outlasts a reload of this tab. */
export function remembered(name) {
  return {
    get: () => JSON.parse(sessionStorage.getItem(name)),
    set(value) {
      try {
        sessionStorage.setItem(name, JSON.stringify(value));
      } catch {
        sessionStorage.removeItem(name); // too long to keep
      }
    },
  };
}
