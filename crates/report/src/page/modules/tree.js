// Merges a class's sub-classes along its tree, or takes such merges back.

import { hasGivenName } from "#subclass";

/** The quarters of a neuron that are joined, in turn, to make it whole. */
const HALVES = [[0, 1], [2, 3], [0, 2]];

const countOf = (edits, owner) => [...edits.subclasses.values()].filter((subclass) => subclass.owner === owner).length;

/** The merges that could be taken back in a class, the latest last. */
const mergesOf = (edits, owner) => edits.merges.filter(([first]) => first.owner === owner);

/** The most sub-classes that a class can have without a new split. */
export function finest(edits, owner) {
  return mergesOf(edits, owner).reduce((count, parts) => count + parts.length - 1, countOf(edits, owner));
}

/**
 * Gives a class `count` sub-classes, or as nearly as it can. The user's own merges, splits and names stay as far
 * as they fit. `forks` are those of the run's tree, as `{ neurons, name }`.
 */
export function cut(edits, forks, owner, count) {
  while (countOf(edits, owner) < count && mergesOf(edits, owner).length > 0) {
    edits.split(edits.current(mergesOf(edits, owner).at(-1)[0].number));
  }
  const own = forks.filter(({ neurons }) => edits.run.neurons[neurons[0]].owner === owner);
  // The halves of a split sub-class are nearer to each other than to any other.
  const halves = edits.run.neurons.flatMap((neuron, id) => (neuron.owner === owner ? HALVES.map((pair) => pair.map((quarter) => [id, quarter])) : []));
  const steps = [...halves.map((sides) => ({ sides })), ...own.map(({ neurons, name }) => ({ sides: neurons.map((id) => [id, 0]), name }))];
  for (const { sides, name } of steps) {
    const numbers = sides.map(([neuron, quarter]) => edits.owner(neuron, quarter));
    if (countOf(edits, owner) <= count || numbers[0] === numbers[1]) continue;
    edits.merge(numbers);
    const merged = edits.subclasses.get(Math.min(...numbers));
    if (name && !hasGivenName(merged)) edits.put({ ...merged, name, isSuggested: true });
  }
}
