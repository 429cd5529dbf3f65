// A sub-class as edited is `{ number, owner, name, isSuggested, quarters }`, and is never changed in place.
// Its `owner` is its class. Each neuron has four quarters, which are numbered through.

export const QUARTERS = 4;
/** The pieces of a neuron that have a name, with their quarters. */
export const PIECES = [
  ["", [0, 1, 2, 3]],
  ["a", [0, 1]],
  ["b", [2, 3]],
  ["aa", [0]],
  ["ab", [1]],
  ["ba", [2]],
  ["bb", [3]],
];

export const neuronOf = (quarter) => Math.floor(quarter / QUARTERS);
export const unnamed = (number, owner, quarters) => ({ number, owner, name: "", isSuggested: false, quarters });
export const hasGivenName = ({ name, isSuggested }) => name !== "" && !isSuggested;
export const quartersOf = (parts) => parts.flatMap(({ quarters }) => quarters).sort((a, b) => a - b);

/** Its quarters in a list for each neuron. */
export function byNeuron({ quarters }) {
  const lists = [];
  for (const quarter of quarters) {
    if (neuronOf(lists.at(-1)?.[0]) !== neuronOf(quarter)) lists.push([]);
    lists.at(-1).push(quarter);
  }
  return lists;
}

/** The fewest pieces that make it up, each as a neuron and a place among the `PIECES`. */
export function piecesOf(subclass) {
  return byNeuron(subclass).flatMap((own) => {
    const left = new Set(own.map((quarter) => quarter % QUARTERS));
    return PIECES.flatMap(([, quarters], piece) => {
      if (!quarters.every((quarter) => left.has(quarter))) return [];
      quarters.forEach((quarter) => left.delete(quarter));
      return [[neuronOf(own[0]), piece]];
    });
  });
}
