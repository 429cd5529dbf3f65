// From the contents of `names.json` to edits that fit together.

import { Edits, bare, insist, keyOf } from "#edits";
import { PIECES, QUARTERS, byNeuron, neuronOf, quartersOf, unnamed } from "#subclass";
import { VERSION } from "#writing";

const MAX_NUMBER = 1 << 22;

const isText = (value) => typeof value === "string";
const isCount = (value) => Number.isInteger(value) && value >= 0;
const isAny = () => true;
const optional = (test) => (value) => value === undefined || value === null || test(value);
const listOf = (test) => (value) => Array.isArray(value) && value.every(test);
const objectOf = (tests) => (value) =>
  Object(value) === value &&
  Object.keys(value).every((key) => Object.hasOwn(tests, key)) &&
  Object.entries(tests).every(([key, test]) => test(value[key]));

const ITEM = { item: isText, mark: optional(isCount) };
const isEntry = objectOf({
  subclasses: listOf((member) => isText(member) || isCount(member)),
  number: optional(isCount),
  name: optional(isText),
  suggested: isAny,
});
const isFile = objectOf({
  version: isAny,
  model: optional(isText),
  names: listOf(isEntry),
  merges: optional(listOf(listOf(isEntry))),
  moves: optional(listOf(objectOf({ ...ITEM, to: isCount }))),
  kept: optional(listOf((kept) => isText(kept) || objectOf(ITEM)(kept))),
  former: optional((names) => Object.values(names).every(isText)),
  revision: isAny,
  history: isAny,
});

export function fromFile(file, run) {
  const version = file?.version ?? VERSION;
  insist(version >= 1 && version <= VERSION, `it has format version ${version}, but this page reads ${VERSION}`);
  insist(isFile(file), "it is not a file of names");
  insist((file.model ?? run.model) === run.model, "it was saved from another run’s report");

  const [edits, read] = [new Edits(run), readerOf(run)];
  edits.subclasses = completed(read(file.names), run);
  edits.merges = (file.merges ?? []).map(read);
  const unmerged = [...before(edits.merges, edits.subclasses).values()].sort((a, b) => a.number - b.number);
  edits.put();
  for (const joined of unmerged) if (byNeuron(joined).length > 1) recallMerge(edits, joined, file.former ?? {});

  for (const move of file.moves ?? []) {
    insist(edits.current(move.to) !== undefined, `there is no sub-class ${move.to}`);
    insist(!edits.moves.has(keyOf(move)), `item “${move.item}” is moved twice`);
    edits.moves.set(keyOf(move), { ...bare(move), to: move.to });
  }
  for (const kept of file.kept ?? []) {
    const item = isText(kept) ? { item: kept } : bare(kept);
    edits.kept.set(keyOf(item), item);
  }
  return edits;
}

/** A function from a list of entries to their sub-classes. */
function readerOf({ neurons }) {
  const places = new Map(neurons.map(({ number }, place) => [number, place]));
  const memberOf = (text) => {
    const [, digits, letters] = /^(\d+)([ab]{0,2})$/.exec(text) ?? [];
    insist(places.has(+digits), `there is no sub-class ${text}`);
    const [place, [, quarters]] = [places.get(+digits), PIECES.find(([own]) => own === letters)];
    return { ...neurons[place], quarters: quarters.map((quarter) => place * QUARTERS + quarter) };
  };
  return (entries) => {
    const listed = new Set();
    const subclassOf = ({ subclasses, number, name, suggested }) => {
      const members = subclasses.map(memberOf);
      const lowest = members.reduce((a, b) => (b.number < a.number ? b : a));
      for (const member of members) {
        insist(member.owner === lowest.owner, `sub-classes ${lowest.number} and ${member.number} are in different classes`);
        insist(!member.quarters.some((quarter) => listed.has(quarter)), `sub-class ${member.number} is listed twice`);
        member.quarters.forEach((quarter) => listed.add(quarter));
      }
      return { ...unnamed(number ?? lowest.number, lowest.owner, quartersOf(members)), name: name ?? "", isSuggested: !!suggested };
    };
    return entries.filter(({ subclasses }) => subclasses.length > 0).map(subclassOf);
  };
}

function add(subclasses, subclass) {
  const { number } = subclass;
  insist(number <= MAX_NUMBER && !subclasses.has(number), `the number ${number} is not free for a sub-class`);
  subclasses.set(number, subclass);
}

/** What is not listed of each neuron keeps its number. */
function completed(listed, { neurons }) {
  const [taken, all] = [new Set(quartersOf(listed)), new Map()];
  const rest = neurons.map(({ number, owner }, neuron) => {
    const quarters = PIECES[0][1].map((quarter) => neuron * QUARTERS + quarter);
    return unnamed(number, owner, quarters.filter((quarter) => !taken.has(quarter)));
  });
  for (const subclass of [...listed, ...rest]) if (subclass.quarters.length > 0) add(all, subclass);
  return all;
}

/** The sub-classes as they were before some merges. */
function before(merges, merged) {
  const subclasses = new Map(merged);
  for (const parts of merges.toReversed()) {
    const addsUp = parts.length > 1 && `${subclasses.get(parts[0].number)?.quarters}` === `${quartersOf(parts)}`;
    insist(addsUp, "its merges do not add up to its sub-classes; remove the key “merges”");
    subclasses.delete(parts[0].number);
    for (const part of parts) add(subclasses, part);
  }
  return subclasses;
}

/**
 * A file that was typed, or is older, joins neurons without a record of the merge. Each neuron then counts
 * as one of its parts.
 */
function recallMerge(edits, joined, former) {
  const ownNumber = (quarters) => edits.run.neurons[neuronOf(quarters[0])].number;
  const sets = byNeuron(joined).sort((a, b) => (ownNumber(a) !== joined.number) - (ownNumber(b) !== joined.number));
  let fresh = edits.nextNumber();
  const partOf = (quarters, at) => {
    if (at === 0) return { ...joined, quarters };
    return unnamed(edits.current(ownNumber(quarters)) === undefined ? ownNumber(quarters) : fresh++, joined.owner, quarters);
  };
  const named = (part) => (part.number in former ? { ...part, name: former[part.number], isSuggested: false } : part);
  edits.merges.unshift(sets.map(partOf).map(named));
  edits.put();
}
