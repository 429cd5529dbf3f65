// The index of classes, and each class's sub-classes with the controls to edit them.

/** So many sub-classes are drawn at first, and at each request for more. A search draws fewer, to keep up. */
const ROWS = 200;
const FOUND_ROWS = 20;
/** A longer menu is filled only when it is used. */
const SHORT_MENU = 40;
/** `matching` has the items that the query finds. */
const view = { query: "", words: [], matching: [], only: null, rows: ROWS };

function trust(group) {
  const [stability, pill] = [stabilityOf(group), (grade, text) => h("span", { class: `pill ${grade}` }, text)];
  const numbers = new Set(group.pieces.map(([{ number }]) => number));
  const merged = numbers.size > 1 && pill("plain", `merged: ${[...numbers].join(", ")}`);
  if (isSplit(group)) return [merged, pill("plain", "split by you")];
  if (stability === null) return [merged, pill("plain", group.pieces.some(([neuron]) => isTiny(neuron)) ? "too small to judge" : "not judged")];
  const [grade, word] = stability >= STABLE ? ["good", "stable"] : stability >= ARBITRARY ? ["fair", "fairly stable"] : ["poor", "unstable"];
  const undivided = { good: "no parts found", fair: "likely has no parts", poor: "may have parts" }[grade];
  return [merged, pill(grade, group.owner.neurons.length === 1 ? undivided : `${word} ${stability.toFixed(2)}`)];
}

function mergeInto(group, into) {
  const focus = `name-${Math.min(group.number, into.number)}`;
  edit(`Merged ${shortName(group)} into ${shortName(into)}.`, (edits) => edits.merge([into.number, group.number]), focus);
}

/** Choosing in the menu does nothing by itself, since the arrow keys choose too. */
function merger(group) {
  const { number, owner } = group;
  const option = (other) => live(h("option", { value: other.number }), () => shortName(other));
  const complete = () => {
    const { value } = menu;
    refill(menu, menu.firstChild, owner.groups.filter((other) => other.number !== number).map(option)).value = groups.has(+value) ? value : "";
  };
  const menu = h("select", { id: `into-${number}`, "aria-label": `Merge sub-class ${number} into` }, h("option", { value: "" }, "merge into…"));
  if (owner.groups.length <= SHORT_MENU) follow(menu, () => owner.siblings, complete);
  else menu.onfocus = complete;
  const onclick = () => {
    const into = menu.value && groups.get(+menu.value);
    if (!into) return menu.focus(), announce("Choose the sub-class to merge it into.");
    mergeInto(group, into);
  };
  return [menu, button(`merge-${number}`, "Merge", onclick, { "aria-label": `Merge sub-class ${number}` })];
}

function splitter(group) {
  const [{ number }, { edits }] = [group, store];
  const word = edits.mergeOf(number) ? "Unmerge" : edits.cutOf(number) && "Split";
  const onclick = () => edit(`Split ${shortName(group)}.`, (own) => own.split(number), `name-${number}`);
  return word && button(`split-${number}`, word, onclick, { "aria-label": `${word} sub-class ${number}` });
}

/** A group's items from the most typical down. Those of merged sub-classes take turns. */
function inOrder({ places, pieces }) {
  const [own, last] = [[], []];
  for (const place of places) (moved.has(place) || unlabelled.has(place) ? last : own).push(place);
  if (pieces.length === 1) return own.concat(last);
  const lists = [...Map.groupBy(own, (place) => listed.neurons[place]).values()];
  const turns = range(Math.max(0, ...lists.map(({ length }) => length))).flatMap((turn) => lists.flatMap((list) => list[turn] ?? []));
  return turns.concat(last);
}

/** The few that the model is least sure of, and of equals the last. */
function leastClear(places, count) {
  const few = [];
  for (const place of places.toReversed()) {
    const at = few.findLastIndex((other) => listed.confidences[other] <= listed.confidences[place]) + 1;
    if (at < count) few.splice(at, 0, place), (few.length = Math.min(few.length, count));
  }
  return few;
}

function subclassRow(group) {
  const { number, items, errors, owner, places } = group;
  const [commonest] = fineCounts(group);
  const judged = places.filter((place) => (run.failures?.guesses[place] ?? null) !== null);
  const blanks = places.filter((place) => unlabelled.has(place)).length;
  const facts = [
    items ? live(h("span", {}), () => `${counted(items, "item")} (${percent(items / (owner.items || 1))})`) : "no items",
    ...trust(group),
    blanks > 0 && `${whole(blanks)} without a label`,
    items > 0 && run.classes.length > 1 && `${percent(errors / items)} look like another class`,
    judged.length > 0 && `your classifier differs from the label on ${percent(judged.filter((place) => run.failures.guesses[place] !== owner.id).length / judged.length)}`,
    commonest && items > 0 && `${percent(commonest[1] / items)} are known to be ${commonest[0]}`,
  ];
  const open = (place) => {
    const [current, ordered] = [() => groups.get(number) ?? { ...group, places: [] }, keeper()];
    browse(() => fullName(group), () => ordered("all", groups, () => inOrder(current())), place);
  };
  const ordered = inOrder(group).filter((place) => !hasPictures || listed.pictures[place]);
  const typical = ordered.splice(0, hasTexts ? 5 : 8);
  return h(
    "div",
    { class: "row", "data-subclass": number },
    h(
      "div",
      {},
      h("div", { class: "naming" }, dot(group.colour), h("span", { class: "note" }, number), nameField(group)),
      h("div", { class: "facts" }, facts.filter(Boolean).map((fact) => h("span", {}, fact))),
      description(wordsOf(group), traitsOf(group)),
      h(
        "div",
        { class: "tools" },
        button(`all-${number}`, "See all", () => open(null), { "aria-label": `See all items of sub-class ${number}` }),
        splitter(group),
        owner.groups.length > 1 && [merger(group), twinOffer(group)],
      ),
    ),
    strip(typical, open),
    strip(leastClear(ordered, hasTexts ? 3 : 4), open, "borderline"),
  );
}

function classHead(owner) {
  const split = owner.groups.length > 1 ? counted(owner.groups.length, "sub-class", "sub-classes") : "not split";
  return [
    h("div", { class: "class-head" }, h("h3", {}, owner.name), note(`${counted(owner.items, "item")}, ${split}`), breadth(owner)),
    owner.doubt && owner.items > 0 && h("p", { class: "doubt" }, `Take care: ${owner.doubt}.`),
    owner.alternatives.length > 0 && note(`The search could also have found ${owner.alternatives.join(" or ")} sub-classes here. To see that, run it again with --subclasses.`),
    h("div", { class: "shares" }, owner.groups.map(({ items, colour }) => h("div", { style: `flex: ${items}; background: ${colour}` }))),
    h("div", { class: "row heads" }, ["", "most typical", "least clear"].map((head) => h("span", {}, head))),
  ];
}

const keptClasses = keeper();

/** Only the rows that an edit has changed are made anew. */
function classCard([owner, shown]) {
  const { length } = owner.groups;
  owner.siblings = owner.groups.map(({ number }) => number).join();
  const row = (group) => {
    const version = [group.quarters, group.checksum, group.colour, length > 1, length > SHORT_MENU, !store.edits.mergeOf(group.number)].join(" ");
    return keptClasses(`row ${group.number}`, version, () => subclassRow(group));
  };
  const head = keptClasses(`head ${owner.id}`, owner.groups.map(({ items, colour }) => items + colour).join() + finest(store.edits, owner.id), () => classHead(owner));
  return arrange(keptClasses(`card ${owner.id}`, "", () => h("article", { class: "card class" })), head, shown.map(row));
}

function drawClasses() {
  const found = matchingGroups();
  const matches = run.classes.map((owner) => [owner, owner.groups.filter((group) => found.has(group))]).filter(([, own]) => own.length);
  const change = (changes) => {
    Object.assign(view, changes);
    keepingFocus(null, drawClasses);
    refreshTexts();
  };
  const chip = ([owner]) =>
    button(`class-${owner.id}`, [owner.name, " ", h("span", { class: "note" }, owner.groups.length)], () => change({ only: view.only === owner ? null : owner }), { "aria-pressed": `${view.only === owner}` });
  const wanted = matches.filter(([owner]) => !view.only || owner === view.only);
  let left = view.rows;
  const drawn = wanted.map(([owner, own]) => [owner, own.slice(0, Math.max(0, (left -= own.length) + own.length))]).filter(([, own]) => own.length);
  const { query, matching } = view;
  arrange(byId("index"), matches.map((match) => keptClasses(`chip ${match[0].id}`, `${match[0].groups.length} ${view.only === match[0]}`, () => chip(match))));
  refill(byId("found"), query && button("matches", counted(matching.length, "matching item"), () => browse(() => `“${query}”`, () => matching)));
  arrange(
    byId("classes"),
    drawn.map(classCard),
    wanted.length === 0 && card("No class or sub-class matches."),
    left < 0 && button("more-classes", `Show more of the other ${counted(-left, "sub-class", "sub-classes")}`, () => change({ rows: view.rows + ROWS })),
  );
}
