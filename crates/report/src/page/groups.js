// The sub-classes as edited, which every view reads. A "group" is one of them.

const STABLE = 0.8;
const ARBITRARY = 0.6;
/** By number; and for each place, its group. */
let groups, groupOf;

function regroup() {
  const group = ([number, atoms]) => {
    const [items, errors] = [0, 1].map((at) => sum(atoms.map((atom) => Math.max(0, unlisted[atom][at]))));
    return [number, { number, atoms, pieces: piecesOf(atoms), owner: neuronOfAtom(atoms[0]).owner, places: [], items, errors }];
  };
  groups = new Map([...atomsByNumber()].sort((a, b) => a[0] - b[0]).map(group));
  groupOf = listed.ids.map((_, place) => {
    const own = groups.get(movedTo(place) ?? edits.owners[atomOf(place)]);
    own.places.push(place);
    own.items += 1;
    own.errors += likeliestOf(place) !== own.owner;
    return own;
  });
  for (const owner of run.classes) Object.assign(owner, { groups: [], items: 0, tallies: null });
  for (const own of groups.values()) {
    const { owner } = own;
    const added = owner.groups.filter(({ number }) => !neuronsByNumber.has(number)).length;
    own.colour = colourAt(neuronsByNumber.get(own.number)?.rank ?? owner.neurons.length + added);
    owner.groups.push(own);
    owner.items += own.items;
  }
}

const nameOf = ({ number }) => edits.names.get(number) ?? "";
const shortName = (group) => nameOf(group) || `sub-class ${group.number}`;
const fullName = (group) => `${group.owner.name} › ${nameOf(group) || group.number}`;
const liveName = (group, tag = "span") => live(h(tag, {}), () => fullName(group));
/** The group that an item would be in if it had not been moved. */
const homeOf = (place) => groups.get(edits.owners[atomOf(place)]);
const isSplit = ({ pieces }) => pieces.some(([, paths]) => paths[0] !== "");
const isNearlyEmpty = ({ items, owner }) => owner.items > 0 && items < owner.items / 100;

/** A merged sub-class is no more stable than its least stable part. A split one was never measured. */
function stabilityOf(group) {
  const known = group.pieces.map(([neuron]) => neuron.stability);
  return isSplit(group) || known.includes(null) ? null : Math.min(...known);
}

function wordsOf({ pieces }) {
  const lists = pieces.flatMap(([{ words }, paths]) => paths.map((path) => words[["", "a", "b", ...PATHS].indexOf(path)] ?? []));
  return [...new Set(range(6).flatMap((turn) => lists.flatMap((words) => words[turn] ?? [])))].slice(0, 6);
}

/** How many of some items have each value of a column, after those that have none. */
function tally({ values, codes }, places, counts = Array(values.length + 1).fill(0)) {
  for (const place of places) counts[codes[place]] += 1;
  return counts;
}

/** A group's fine labels with their counts, the commonest first. */
function fineCounts({ places, atoms }) {
  const counts = new Map();
  const add = (label, count) => count && counts.set(label, (counts.get(label) ?? 0) + count);
  for (const atom of atoms.filter((it) => it % PARTS === 0)) for (const [label, count] of neuronOfAtom(atom).fine) add(label, count);
  if (listed.truth) for (const place of places) add(listed.truth.values[listed.truth.codes[place] - 1], +(listed.truth.codes[place] > 0));
  return [...counts].sort((a, b) => b[1] - a[1]);
}

/** The user's columns in which some items of a class differ most from the rest of it, in words. */
function traitsOf(places, owner) {
  owner.tallies ??= listed.columns.map((column) => owner.groups.reduce((counts, group) => tally(column, group.places, counts), undefined));
  const best = listed.columns.map((column, at) => {
    const [own, all] = [tally(column, places), owner.tallies[at]];
    const [inside, outside] = [places.length, sum(all) - places.length];
    const trait = (value, code) => {
      const [share, rest, usual] = [own[code + 1] / inside, (all[code + 1] - own[code + 1]) / outside, all[code + 1] / sum(all)];
      const deviation = Math.sqrt(usual * (1 - usual) * (1 / inside + 1 / outside));
      // Many values are compared, so a gap must be far beyond chance.
      const gap = share - rest > Math.max(0.2, 4 * deviation) ? share - rest : 0;
      return { gap, text: gap && `${column.name} ${value}: ${percent(share)}, against ${percent(rest)}` };
    };
    return column.values.map(trait).reduce((a, b) => (b.gap > a.gap ? b : a));
  });
  return best.filter(({ gap }) => gap).sort((a, b) => b.gap - a.gap).slice(0, 3).map(({ text }) => text);
}

/** What marks some items of a class: their words, and the user's columns. */
function description(words, places, owner) {
  const traits = traitsOf(places, owner);
  return [
    words.length > 0 && note(run.feature_names ? "Set apart by: " : "Words: ", h("b", { dir: "auto" }, words.join(", "))),
    traits.map((trait) => h("p", { class: "note trait", title: "Its share here, against its share in the rest of the class" }, trait)),
  ];
}
