// The rules of edits. The crate `gsmax-edits` has the same, and its `tests/cases.json` runs against both.

import { QUARTERS, hasGivenName, neuronOf, piecesOf, quartersOf, unnamed } from "#subclass";

/** An edit or a file that cannot be used. Its message is for the user. */
export class Refusal extends Error {}

export function insist(holds, cause) {
  if (!holds) throw new Refusal(cause);
}

/** An item is `{ item, mark }`: its id, and any checksum. A located one has its `neuron` and `quarter` too. */
export const keyOf = ({ item, mark }) => `${mark || ""}:${item}`;
/** A file that was typed has no checksums. */
const formsOf = ({ item, mark }) => [keyOf({ item, mark }), keyOf({ item })];
export const bare = ({ item, mark }) => (mark ? { item, mark } : { item });

export class Edits {
  /** By number. */
  subclasses = new Map();
  /** For each merge in turn, its sub-classes as they were. The result has the number of the first. */
  merges = [];
  /** By key. An item stays with the number that it was moved `to`, so that it goes back there after a merge. */
  moves = new Map();
  kept = new Map();
  #owners = [];
  #current = new Map();

  /** `run` has the id of its `model`, and its `neurons` as `{ number, owner, sizes, names }`. */
  constructor(run) {
    this.run = run;
  }

  /** Adds or replaces sub-classes, and follows any change to the merges. */
  put(...subclasses) {
    for (const subclass of subclasses) this.subclasses.set(subclass.number, subclass);
    for (const { number, quarters } of this.subclasses.values()) {
      for (const quarter of quarters) this.#owners[quarter] = number;
    }
    const all = [...this.subclasses.values(), ...this.merges.flat()];
    this.#current = new Map(all.map(({ number, quarters }) => [number, this.#owners[quarters[0]]]));
  }

  #subclass(number) {
    insist(this.subclasses.has(number), `there is no sub-class ${number}`);
    return this.subclasses.get(number);
  }

  /** The sub-class that a number is a part of now, if it is in use. */
  current(number) {
    return this.#current.get(number);
  }

  owner(neuron, quarter) {
    return this.#owners[neuron * QUARTERS + quarter];
  }

  nextNumber() {
    const numbers = [...this.#current.keys(), ...this.run.neurons.map(({ number }) => number)];
    return 1 + numbers.reduce((a, b) => Math.max(a, b));
  }

  subclassOf(located) {
    const [exact, byId] = formsOf(located).map((key) => this.moves.get(key));
    return this.current((exact ?? byId)?.to) ?? this.owner(located.neuron, located.quarter);
  }

  rename(number, name) {
    this.subclasses.set(number, { ...this.#subclass(number), name: name.trim(), isSuggested: false });
  }

  /** The result has the lowest of their numbers, and the first name that the user gave to any. */
  merge(numbers) {
    const parts = numbers.map((number) => this.#subclass(number));
    parts.forEach(({ number, owner }, at) => {
      insist(owner === parts[0].owner, `sub-classes ${parts[0].number} and ${number} are in different classes`);
      insist(numbers.indexOf(number) === at, `sub-class ${number} is listed twice`);
    });
    insist(parts.length > 1, "a merge takes two sub-classes or more");
    const bestNamed = parts.find(hasGivenName) ?? parts.find(({ isSuggested }) => isSuggested) ?? parts[0];
    parts.sort((a, b) => a.number - b.number);
    for (const number of numbers) this.subclasses.delete(number);
    this.merges.push(parts);
    this.put({ ...bestNamed, number: parts[0].number, quarters: quartersOf(parts) });
  }

  /** The parts of the last merge that made a sub-class, if any did. */
  mergeOf(number) {
    return this.merges.findLast(([first]) => first.number === number);
  }

  /** The quarters of its halves: cut between those of its neuron, or else inside them, so that both have items. */
  cutOf(number) {
    const { quarters } = this.#subclass(number);
    const { sizes } = this.run.neurons[neuronOf(quarters[0])];
    const hasItems = (side) => side.some((quarter) => sizes[quarter % QUARTERS] > 0);
    const cut = (bit) => [0, bit].map((side) => quarters.filter((quarter) => (quarter & bit) === side));
    return [2, 1].map(cut).find((sides) => sides.every(hasItems));
  }

  /** Takes back the last merge that made a sub-class, or else cuts it in two. */
  split(number) {
    const [whole, parts] = [this.#subclass(number), this.mergeOf(number)];
    if (parts) return this.#unmerge(whole, parts);
    const cut = this.cutOf(number);
    insist(cut, `sub-class ${number} cannot be split any further`);
    const halves = [{ ...whole, quarters: cut[0] }, unnamed(this.nextNumber(), whole.owner, cut[1])];
    this.put(...halves.map((half) => (hasGivenName(half) ? half : this.#suggested(half))));
  }

  #suggested(half) {
    const [[neuron, piece], ...others] = piecesOf(half);
    const name = (others.length === 0 && this.run.neurons[neuron].names[piece]) || "";
    return { ...half, name, isSuggested: name !== "" };
  }

  /** A name that was typed since the merge stays with its number, unless that had one of its own. */
  #unmerge(merged, parts) {
    const [first, ...others] = parts;
    const isNew = hasGivenName(merged) && parts.every(({ name }) => name !== merged.name);
    this.merges = this.merges.filter((other) => other !== parts);
    this.put(isNew && !hasGivenName(first) ? { ...merged, quarters: first.quarters } : first, ...others);
  }

  move(located, to) {
    this.#subclass(to);
    this.#forget(located);
    if (to !== this.owner(located.neuron, located.quarter)) this.moves.set(keyOf(located), { ...bare(located), to });
  }

  /** Says that an item's label is right. */
  keep(located) {
    this.undecide(located);
    this.kept.set(keyOf(located), bare(located));
  }

  /** Takes back a decision about an item's label. A move inside its class stays. */
  undecide(located) {
    const { owner } = this.subclasses.get(this.subclassOf(located));
    if (owner !== this.run.neurons[located.neuron].owner) this.#forget(located);
    for (const key of formsOf(located)) this.kept.delete(key);
  }

  #forget(item) {
    for (const key of formsOf(item)) {
      this.moves.delete(key);
      this.kept.delete(key);
    }
  }
}
