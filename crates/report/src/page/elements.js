// The small parts that every section is built from.

import { folded as foldedText, hasAll, isolated, wordsIn } from "#text";

const byId = (id) => document.getElementById(id);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const range = (length) => Array.from({ length }, (_, at) => at);
const percent = (fraction, digits = 0) => `${(100 * fraction).toFixed(digits)}%`;
const formatter = new Intl.NumberFormat("en");
const whole = (count) => formatter.format(count);
const counted = (count, one, many = `${one}s`) => `${whole(count)} ${count === 1 ? one : many}`;
const someOf = (names, most = 6) => names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");

// Children that are strings become text nodes, so no label is ever parsed as markup.
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  const fenced = (child) => (typeof child === "string" && !attributes.dir ? isolated(child) : child);
  for (const child of children.flat(3)) if (child || child === 0) element.append(fenced(child));
  return element;
}

function refill(element, ...children) {
  element.replaceChildren();
  return fill(element, {}, children);
}

/** As `refill`, but an element that is there already stays in its place, with its layout and its focus. */
function arrange(parent, ...children) {
  const wanted = new Set(children.flat(3).filter(Boolean));
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of wanted) {
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  }
  return parent;
}

/** A function that gives what `make` made for an id before, for as long as its `version` is the same. */
function keeper() {
  const kept = new Map();
  return (id, version, make) => {
    if (kept.get(id)?.version !== version) kept.set(id, { version, made: make() });
    return kept.get(id).made;
  };
}

const h = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const card = (...children) => h("div", { class: "card" }, ...children);
const note = (...text) => h("p", { class: "note" }, ...text);
const button = (id, text, onclick, more = {}) => h("button", { type: "button", id, onclick, ...more }, text);
const grid = (cell, cards) => h("div", { class: "grid", style: `--cell: ${cell}px` }, cards);
/** A card that may be wider than the page. The keyboard can scroll it. */
const wide = (label, ...children) => h("div", { class: "card scroll", tabindex: 0, role: "group", "aria-label": label }, ...children);
/** A grid that shows only its first cards until it is asked for more. */
const folded = (cell, cards, shown) =>
  h(
    "div",
    {},
    grid(cell, cards.slice(0, shown)),
    cards.length > shown && h("details", {}, h("summary", {}, `${cards.length - shown} more`), grid(cell, cards.slice(shown))),
  );
const line = (...children) => h("div", { class: "line" }, ...children);
const dot = (colour) => h("span", { class: "dot", style: `background: ${colour}` });

/**
 * Has an element follow the edits: `show` is called with what `read` gives, whenever that changes. Nothing is
 * drawn anew for that, since a click is lost if its button is replaced on the way.
 */
function follow(element, read, show) {
  let shown;
  element.classList.add("live");
  element.refresh = () => {
    const value = read();
    if (value !== shown) show((shown = value), element);
  };
  element.refresh();
  return element;
}

const live = (element, text) => follow(element, text, (value) => (element.textContent = isolated(value)));

const refreshTexts = () => document.querySelectorAll(".live").forEach((element) => element.refresh());

/** Tells the user, and their screen reader, what has happened. */
const announce = (text) => document.querySelectorAll("[role=status]").forEach((element) => (element.textContent = isolated(text)));

const PALETTE = ["#3f76d8", "#ee8a2d", "#2fa36b", "#d9505b", "#9266cc", "#22a7bd", "#c9a514", "#d667b0"];
const colourAt = (place) => PALETTE[place] ?? `hsl(${(place * 137.5) % 360} 55% 52%)`;
