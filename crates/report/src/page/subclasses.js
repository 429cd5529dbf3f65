// The top of the page: the summary, each class's sub-classes, and the likely label errors.

const STABLE = 0.8;
const ARBITRARY = 0.6;
const isDead = ({ items, owner }) => sizeOf(owner) > 0 && items < sizeOf(owner) / 100;

function listed(owners) {
  const shown = owners.slice(0, 6).map(({ name }) => name).join(", ");
  return owners.length > 6 ? `${shown} and ${owners.length - 6} more` : shown;
}

function warnings() {
  const dead = neurons.filter(isDead);
  const doubted = run.classes.filter((owner) => owner.doubt);
  const empty = run.classes.filter((owner) => sizeOf(owner) === 0);
  return [
    ...run.warnings,
    dead.length > 0 &&
      `${dead.length} of ${counted(neurons.length, "neuron")} ${dead.length === 1 ? "is" : "are"} dead, ` +
        `with under 1% of a class’s items: in ${listed([...new Set(dead.map(({ owner }) => owner))])}.`,
    doubted.length > 0 && `Not every sub-class can be trusted in ${listed(doubted)}.`,
    empty.length > 0 && `None of these items is of ${listed(empty)}.`,
  ].filter(Boolean);
}

function figures() {
  const stable = neurons.filter(({ stability }) => stability >= STABLE).length;
  return [
    neurons[0].stability === null
      ? [`${neurons.filter((neuron) => neuron.items && !isDead(neuron)).length} of ${neurons.length}`, "neurons are alive"]
      : [`${stable} of ${neurons.length}`, "are stable across seeds"],
    run.classes.length > 1 && [percent(run.coarse_accuracy, 1), "get their own class"],
    [whole(run.suspect_count), "look like another class, or none"],
    run.scores && [percent(run.scores[0].masked_match, 1), "match the fine labels"],
  ]
    .filter(Boolean)
    .map(([figure, meaning]) => card(h("b", {}, figure), note(meaning)));
}

function trust(parts) {
  if (parts.length > 1) return h("span", { class: "pill good" }, `merged: ${parts.map(({ id }) => id).join(", ")}`);
  const [{ stability, owner }] = parts;
  if (isDead(parts[0])) return h("span", { class: "pill poor" }, "dead");
  if (stability === null) return null;
  if (owner.neurons.length === 1) {
    const title = "How sure the search is that this class has no sub-classes, from 0 to 1";
    return h("span", { class: `pill ${stability >= ARBITRARY ? "good" : "fair"}`, title }, `whole ${stability.toFixed(2)}`);
  }
  const [grade, word] =
    stability >= STABLE ? ["good", "stable"] : stability >= ARBITRARY ? ["fair", "fairly stable"] : ["poor", "unstable"];
  const title = "How nearly other seeds, on other items, find the same sub-class, from 0 to 1";
  return h("span", { class: `pill ${grade}`, title }, `${word} ${stability.toFixed(2)}`);
}

/** The fine labels of some neurons with their counts, the commonest first. */
function fineCounts(parts) {
  const counts = new Map();
  for (const [label, count] of parts.flatMap(({ fine }) => fine)) counts.set(label, (counts.get(label) ?? 0) + count);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

function mergeMenu(leader, redraw) {
  const others = () => leadersIn(leader.owner).filter((other) => other !== leader);
  const options = () => [
    h("option", { value: "" }, "merge…"),
    ...others().map((other) => h("option", { value: other.id }, `with ${shortName(other)}`)),
    ...(partsOf(leader).length > 1 ? [h("option", { value: "split" }, "undo the merge")] : []),
  ];
  const onchange = ({ target: { value } }) => {
    if (value === "split") split(leader);
    else if (value) merge(leader, neurons[value]);
    redraw();
  };
  const onfocus = ({ target }) => target.replaceChildren(...options());
  return h("select", { "aria-label": `Merge sub-class ${leader.id}`, onchange, onfocus }, options());
}

function subclassRow(leader, redraw) {
  const parts = partsOf(leader);
  const items = sum(parts.map((part) => part.items));
  const [commonest] = fineCounts(parts);
  const strip = (key, most) => {
    const turns = Array.from({ length: most }, (_, turn) => parts.map((part) => part[key][turn]));
    const places = turns.flat().filter((place) => place !== undefined);
    return h("div", { class: `strip ${hasPictures ? key : hasTexts ? "texts" : "words"}` }, places.slice(0, most).map(thumbnail));
  };
  const input = h("input", {
    value: names[leader.id],
    placeholder: `sub-class ${leader.id}`,
    "aria-label": `Name of sub-class ${leader.id}`,
    oninput: ({ target }) => rename(leader, target.value),
    onchange: drawNamedSections,
  });
  const facts = [
    items ? `${counted(items, "item")} (${percent(items / sizeOf(leader.owner))})` : "no items",
    trust(parts),
    items > 0 && run.classes.length > 1 && `${percent(sum(parts.map(({ errors }) => errors)) / items)} taken for another class`,
    commonest && `${percent(commonest[1] / items)} ${commonest[0]}`,
  ];
  return h(
    "div",
    { class: "row" },
    h(
      "div",
      {},
      h("div", { class: "naming" }, dot(colourOf(leader)), input, leader.owner.neurons.length > 1 && mergeMenu(leader, redraw)),
      h("div", { class: "facts" }, facts.filter(Boolean).map((fact) => h("span", {}, fact))),
    ),
    strip("typical", hasTexts ? 5 : 8),
    strip("borderline", hasTexts ? 3 : 4),
  );
}

function classCard(owner) {
  const leaders = leadersIn(owner);
  const redraw = () => {
    element.replaceWith(classCard(owner));
    drawNamedSections();
  };
  const share = (leader) =>
    h("div", { style: `flex: ${sum(partsOf(leader).map(({ items }) => items))}; background: ${colourOf(leader)}` });
  const split = leaders.length > 1 ? counted(leaders.length, "sub-class", "sub-classes") : "not split";
  const element = h(
    "article",
    { class: "card class" },
    h("div", { class: "class-head" }, h("h3", {}, owner.name), note(`${counted(sizeOf(owner), "item")}, ${split}`)),
    owner.doubt && h("p", { class: "doubt" }, `Take care: ${owner.doubt}.`),
    owner.alternatives.length > 0 && note(`Other counts that fit this class: ${owner.alternatives.join(", ")}.`),
    h("div", { class: "shares" }, leaders.map(share)),
    h("div", { class: "row heads" }, ["", "most typical", "borderline"].map((head) => h("span", {}, head))),
    leaders.map((leader) => subclassRow(leader, redraw)),
  );
  return element;
}

function suspects() {
  if (run.suspects.length === 0) return [card("No item is claimed by another class or by the ground state.")];
  const tile = (place) => {
    const { neuron, predicted, ground, name } = run.gallery[place];
    const [own, other] = [neurons[neuron].owner, run.classes[predicted]];
    const lines = [
      line(h("b", {}, percent(ground)), ` not ${own.name}`),
      line(other === own ? "like no other class" : `like ${other.name}`),
      line(note(/^\d+$/.test(name) ? `item ${name}` : name)),
    ];
    return h("div", { class: "card tile suspect" }, hasPictures && thumbnail(place), h("div", {}, hasTexts && thumbnail(place), lines));
  };
  const rest = `These are the first ${run.suspects.length} of ${whole(run.suspect_count)}. For all, sort assignments.csv by its ground column.`;
  return [folded(260, run.suspects.map(tile), 16), run.suspect_count > run.suspects.length && note(rest)];
}
