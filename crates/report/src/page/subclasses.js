// The index of classes, and each class's sub-classes with the controls to edit them.

/** So many sub-classes are drawn at first, and at each request for more. */
const ROWS = 200;
/** A longer menu is filled only when it is used. */
const SHORT_MENU = 40;
const view = { query: "", only: null, rows: ROWS };

function trust(group) {
  const [stability, pill] = [stabilityOf(group), (grade, text) => h("span", { class: `pill ${grade}` }, text)];
  const merged = group.pieces.length > 1 && pill("plain", `merged: ${group.pieces.map(([{ number }]) => number).join(", ")}`);
  if (stability === null) return [merged, isSplit(group) ? pill("plain", "split by you") : isNearlyEmpty(group) && pill("poor", "nearly empty")];
  const isWhole = group.owner.neurons.length === 1;
  const [grade, word] = stability >= STABLE ? ["good", "stable"] : stability >= ARBITRARY ? ["fair", "fairly stable"] : ["poor", "unstable"];
  return [merged, pill(grade, `${isWhole ? (grade === "poor" ? "may have parts" : "whole") : word} ${stability.toFixed(2)}`)];
}

/** Choosing in the menu does nothing by itself, since the arrow keys choose too. */
function merger(group) {
  const { number, owner } = group;
  const option = (other) => live(h("option", { value: other.number }), () => shortName(other));
  const complete = () => menu.length === 1 && fill(menu, {}, owner.groups.filter((other) => other !== group).map(option));
  const menu = h("select", { id: `into-${number}`, "aria-label": `Merge sub-class ${number} into`, onfocus: complete }, h("option", { value: "" }, "merge into…"));
  if (owner.groups.length <= SHORT_MENU) complete();
  const onclick = () => {
    if (!menu.value) return menu.focus(), announce("Choose the sub-class to merge it into.");
    const into = groups.get(+menu.value);
    edit(`Merged ${shortName(group)} into ${shortName(into)}.`, () => `name-${merge(group, into)}`);
  };
  return [menu, button(`merge-${number}`, "Merge", onclick, { "aria-label": `Merge sub-class ${number}` })];
}

function splitter(group) {
  const [word, { number }] = [group.pieces.length > 1 ? "Unmerge" : "Split", group];
  const onclick = () => edit(`Split ${shortName(group)}.`, () => (split(group), `name-${number}`));
  return cutsOf(group).length > 0 && button(`split-${number}`, word, onclick, { "aria-label": `${word} sub-class ${number}` });
}

/** A group's items from the most typical down. Those of merged sub-classes take turns. */
function inOrder({ places, pieces }) {
  const lists = [...Map.groupBy(places, (place) => (movedTo(place) === undefined ? listed.neurons[place] : -1))];
  const [moved, own] = [true, false].map((isMoved) => lists.filter(([neuron]) => neuron < 0 === isMoved).map(([, list]) => list));
  const turns = pieces.length > 1 ? range(Math.max(0, ...own.map(({ length }) => length))).flatMap((turn) => own.flatMap((list) => list[turn] ?? [])) : own.flat();
  return [...turns, ...moved.flat()];
}

function subclassRow(group) {
  const { number, items, errors, owner, places } = group;
  const [commonest] = fineCounts(group);
  const judged = places.filter((place) => (run.failures?.guesses[place] ?? null) !== null);
  const facts = [
    items ? `${counted(items, "item")} (${percent(items / owner.items)})` : "no items",
    ...trust(group),
    items > 0 && run.classes.length > 1 && `${percent(errors / items)} look like another class`,
    judged.length > 0 && `your classifier fails on ${percent(judged.filter((place) => run.failures.guesses[place] !== owner.id).length / judged.length)}`,
    commonest && items > 0 && `${percent(commonest[1] / items)} ${commonest[0]}`,
  ];
  const open = (place) => {
    const current = () => groups.get(number) ?? { ...group, places: [] };
    browse(() => fullName(current()), () => inOrder(current()), place);
  };
  const input = h("input", {
    id: `name-${number}`,
    value: nameOf(group),
    placeholder: `sub-class ${number}`,
    autocomplete: "off",
    "aria-label": `Name of sub-class ${number}`,
    oninput: ({ target }) => rename(group, target.value),
    onblur: () => (typing = null),
  });
  const ordered = inOrder(group).filter((place) => !hasPictures || listed.pictures[place]);
  const typical = ordered.splice(0, hasTexts ? 5 : 8);
  const borderline = ordered.reverse().sort((a, b) => listed.confidences[a] - listed.confidences[b]).slice(0, hasTexts ? 3 : 4);
  return h(
    "div",
    { class: "row", "data-subclass": number },
    h(
      "div",
      {},
      h("div", { class: "naming" }, dot(group.colour), h("span", { class: "note" }, number), input),
      h("div", { class: "facts" }, facts.filter(Boolean).map((fact) => h("span", {}, fact))),
      description(wordsOf(group), places, owner),
      h(
        "div",
        { class: "tools" },
        button(`all-${number}`, "See all", () => open(null), { "aria-label": `See all items of sub-class ${number}` }),
        splitter(group),
        owner.groups.length > 1 && merger(group),
      ),
    ),
    strip(typical, open),
    strip(borderline, open, "borderline"),
  );
}

function classCard([owner, shown]) {
  const split = owner.groups.length > 1 ? counted(owner.groups.length, "sub-class", "sub-classes") : "not split";
  return h(
    "article",
    { class: "card class" },
    h("div", { class: "class-head" }, h("h3", {}, owner.name), note(`${counted(owner.items, "item")}, ${split}`)),
    owner.doubt && owner.items > 0 && h("p", { class: "doubt" }, `Take care: ${owner.doubt}.`),
    owner.alternatives.length > 0 && note(`Other counts that fit this class: ${owner.alternatives.join(", ")}.`),
    h("div", { class: "shares" }, owner.groups.map(({ items, colour }) => h("div", { style: `flex: ${items}; background: ${colour}` }))),
    h("div", { class: "row heads" }, ["", "most typical", "least clear"].map((head) => h("span", {}, head))),
    shown.map(subclassRow),
  );
}

function drawClasses() {
  const has = (text) => text.toLowerCase().includes(view.query);
  const fits = (group) => has(group.owner.name) || has(shortName(group)) || wordsOf(group).some(has);
  const matches = run.classes.map((owner) => [owner, view.query ? owner.groups.filter(fits) : owner.groups]).filter(([, own]) => own.length);
  const change = (changes) => {
    Object.assign(view, changes);
    keepingFocus(null, drawClasses);
  };
  const chip = ([owner]) =>
    button(`class-${owner.id}`, [owner.name, " ", h("span", { class: "note" }, owner.groups.length)], () => change({ only: view.only === owner ? null : owner }), { "aria-pressed": `${view.only === owner}` });
  const wanted = matches.filter(([owner]) => !view.only || owner === view.only);
  let rows = 0;
  const drawn = wanted.filter(([, own]) => (rows += own.length) - own.length < view.rows);
  const items = view.query ? range(listed.ids.length).filter((place) => has(captionOf(place)) || has(listed.texts[place] ?? "")) : [];
  refill(byId("index"), matches.map(chip));
  refill(byId("found"), view.query && button("matches", `${counted(items.length, "matching item")}`, () => browse(() => `“${view.query}”`, () => items)));
  refill(
    byId("classes"),
    drawn.map(classCard),
    wanted.length === 0 && card("No class or sub-class matches."),
    drawn.length < wanted.length && button("more-classes", `Show more of the other ${counted(wanted.length - drawn.length, "class", "classes")}`, () => change({ rows: view.rows + ROWS })),
  );
}

function search({ target }) {
  Object.assign(view, { query: target.value.trim().toLowerCase(), only: null, rows: ROWS });
  drawClasses();
}
