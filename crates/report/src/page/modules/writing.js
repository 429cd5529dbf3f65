// From edits to the contents of `names.json`.

import { PIECES, piecesOf } from "#subclass";

export const VERSION = 3;

const compare = (a, b) => (a === b ? 0 : a < b ? -1 : 1);
const inOrder = (items) => [...items.values()].sort((a, b) => compare(a.item, b.item) || (a.mark ?? 0) - (b.mark ?? 0));

export function toFile({ run, subclasses, merges, moves, kept }) {
  const entryOf = (subclass) => {
    const pieces = piecesOf(subclass).map(([neuron, piece]) => [run.neurons[neuron].number, PIECES[piece][0]]);
    const isUsual = subclass.number === Math.min(...pieces.map(([number]) => number));
    return {
      subclasses: pieces.map(([number, letters]) => (letters ? number + letters : number)),
      ...(!isUsual && { number: subclass.number }),
      name: subclass.name,
      ...(subclass.isSuggested && { suggested: true }),
    };
  };
  const isEdited = (entry) => entry.name || "number" in entry || entry.subclasses.length > 1 || !Number.isInteger(entry.subclasses[0]);
  return {
    version: VERSION,
    model: run.model,
    names: [...subclasses.values()].sort((a, b) => a.number - b.number).map(entryOf).filter(isEdited),
    ...(merges.length > 0 && { merges: merges.map((parts) => parts.map(entryOf)) }),
    ...(moves.size > 0 && { moves: inOrder(moves) }),
    ...(kept.size > 0 && { kept: inOrder(kept) }),
  };
}

/** JSON for people to read, with a line for each member of a list. */
export function textOf(file) {
  const lines = (list) => `[${list.map((member) => `\n    ${JSON.stringify(member)}`)}\n  ]`;
  const field = ([key, value]) => `\n  "${key}": ${Array.isArray(value) ? lines(value) : JSON.stringify(value)}`;
  return `{${Object.entries(file).map(field)}\n}\n`;
}
