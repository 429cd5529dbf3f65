// The run's contents, and the small parts that every section is built from.

const [run, givenNames] = JSON.parse(document.getElementById("data").textContent);
const neurons = run.classes.flatMap((owner) =>
  owner.neurons.map((neuron, place) => Object.assign(neuron, { owner, place })),
);
neurons.forEach((neuron, id) => (neuron.id = id));
const hasPictures = run.gallery.some((item) => item.picture);
const hasTexts = run.gallery.some((item) => "text" in item);

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const percent = (fraction, digits = 0) => `${(100 * fraction).toFixed(digits)}%`;
const whole = (count) => count.toLocaleString("en");
const counted = (count, one, many = `${one}s`) => `${whole(count)} ${count === 1 ? one : many}`;
const sizeOf = (owner) => (owner.items ??= sum(owner.neurons.map((neuron) => neuron.items)));

// Children that are strings become text nodes, so no label is ever parsed as markup.
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(2)) if (child || child === 0) element.append(child);
  return element;
}

const h = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const card = (...children) => h("div", { class: "card" }, ...children);
const note = (text) => h("p", { class: "note" }, text);
const grid = (cell, cards) => h("div", { class: "grid", style: `--cell: ${cell}px` }, cards);
/** A grid that shows only its first cards until it is asked for more. */
const folded = (cell, cards, shown) =>
  h(
    "div",
    {},
    grid(cell, cards.slice(0, shown)),
    cards.length > shown && h("details", {}, h("summary", {}, `${cards.length - shown} more`), grid(cell, cards.slice(shown))),
  );
/** One line, which shows in full when it is pointed at. */
function line(...children) {
  const element = h("div", { class: "line" }, ...children);
  element.title = element.textContent;
  return element;
}
const dot = (colour) => h("span", { class: "dot", style: `background: ${colour}` });

const PALETTE = ["#3f76d8", "#ee8a2d", "#2fa36b", "#d9505b", "#9266cc", "#22a7bd", "#c9a514", "#d667b0"];
const colourAt = (place) => PALETTE[place] ?? `hsl(${(place * 137.5) % 360} 55% 52%)`;

/** An item of the gallery: its picture, its text, or else its name. */
function thumbnail(place) {
  const item = run.gallery[place];
  const title = `${item.name}\nconfidence ${percent(item.confidence)}, ground ${percent(item.ground)}`;
  if (hasTexts) {
    const text = item.text || "(an empty text)";
    return h("div", { class: "text", dir: "auto", title: `${text}\n\nitem ${title}` }, text);
  }
  return item.picture
    ? h("img", { class: "item", src: item.picture, alt: item.name, title })
    : h("span", { class: "item", title }, item.name);
}
