// The sub-classes as edited, which every view reads. A "group" is one of them.

const STABLE = 0.8;
const ARBITRARY = 0.6;
/** By number, with a new half beside its parent; and for each place, its group. */
let groups;
const groupOf = Array(listed.ids.length);
/** The places of the items that were moved, and of those whose labels were kept. */
let moved, kept;

function regroup() {
  const { edits } = store;
  const group = (subclass) => {
    const { number, quarters } = subclass;
    const [items, errors] = [0, 1].map((at) => sum(quarters.map((quarter) => Math.max(0, unlisted[quarter][at]))));
    const pieces = piecesOf(subclass).map(([neuron, piece]) => [neurons[neuron], piece]);
    return [number, { number, quarters, pieces, owner: run.classes[subclass.owner], places: [], checksum: 0, items, errors }];
  };
  groups = new Map([...edits.subclasses.values()].sort((a, b) => a.quarters[0] - b.quarters[0]).map(group));
  [moved, kept] = [edits.moves, edits.kept].map((items) => new Set([...items.values()].map(placeOf)));

  const homes = unlisted.map((_, quarter) => groups.get(edits.owner(neuronOf(quarter), quarter % QUARTERS)));
  for (let place = 0; place < groupOf.length; place += 1) groupOf[place] = homes[quarterOf(place)];
  // A move with a checksum counts before one without, so it comes last.
  for (const { item, mark, to } of [...edits.moves.values()].sort((a, b) => !b.mark - !a.mark)) {
    const place = placeOf({ item, mark });
    if (place !== undefined) groupOf[place] = groups.get(edits.current(to));
  }
  groupOf.forEach((own, place) => {
    own.places.push(place);
    own.checksum = (Math.imul(own.checksum, 31) + place + 1) | 0;
    own.items += 1;
    if (likeliestOf(place) !== own.owner) own.errors += 1;
  });

  for (const owner of run.classes) Object.assign(owner, { groups: [], items: 0 });
  const added = [...groups.keys()].filter((number) => !neuronsByNumber.has(number)).sort((a, b) => a - b);
  for (const own of groups.values()) {
    const { owner, number } = own;
    own.colour = colourAt(neuronsByNumber.get(number)?.rank ?? owner.neurons.length + added.indexOf(number));
    owner.groups.push(own);
    owner.items += own.items;
  }
}

const subclassOf = ({ number }) => store.edits.subclasses.get(number);
const nameOf = (group) => subclassOf(group)?.name ?? "";
const isNamed = (group) => subclassOf(group) !== undefined && hasGivenName(subclassOf(group));
const shortName = (group) => nameOf(group) || `sub-class ${group.number}`;
const fullName = (group) => `${group.owner.name} › ${nameOf(group) || group.number}`;
const liveName = (group, tag = "span") => live(h(tag, {}), () => fullName(group));
/** The group that an item would be in if it had not been moved. */
const homeOf = (place) => groups.get(store.edits.owner(listed.neurons[place], listed.parts[place]));
const isSplit = ({ pieces }) => pieces.some(([, piece]) => piece !== 0);
const isTiny = ({ parts }) => sum(parts.map(([items]) => items)) < data.fewest_judged;
const isNearlyEmpty = ({ items, owner }) => owner.items > 0 && items < owner.items / 100;

/** A merged sub-class is no more stable than its least stable part. A split one was never measured. */
function stabilityOf(group) {
  const known = group.pieces.map(([neuron]) => neuron.stability);
  return isSplit(group) || known.includes(null) ? null : Math.min(...known);
}

function wordsOf({ pieces }) {
  const lists = pieces.map(([{ words }, piece]) => words[piece] ?? []);
  return [...new Set(range(6).flatMap((turn) => lists.flatMap((words) => words[turn] ?? [])))].slice(0, 6);
}

/** A group's fine labels with their counts, the commonest first. */
function fineCounts({ places, quarters }) {
  const counts = new Map();
  const add = (label, count) => count && counts.set(label, (counts.get(label) ?? 0) + count);
  for (const first of quarters.filter((it) => it % QUARTERS === 0)) for (const [label, count] of neurons[neuronOf(first)].fine) add(label, count);
  if (listed.truth) for (const place of places) add(listed.truth.values[listed.truth.codes[place] - 1], +(listed.truth.codes[place] > 0));
  return [...counts].sort((a, b) => b[1] - a[1]);
}

/** The user's columns in which each of its pieces, as it was found, differs most from the rest of its class. */
const traitsOf = ({ pieces }) =>
  pieces.flatMap(([{ number, traits }, piece]) => traits[piece].map((trait) => (pieces.length > 1 ? `In its part ${number}, ${trait}` : trait))).slice(0, 6);

/** What marks some items of a class: their words, and the user's columns. */
function description(words, traits) {
  return [
    words.length > 0 && note(run.feature_names ? "Set apart by: " : "Words: ", h("b", {}, words.join(", "))),
    traits.map((trait) => h("p", { class: "note trait", title: "Its share here, against its share in the rest of the class" }, trait)),
  ];
}
