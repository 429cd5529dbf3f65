// How two sets of edits differ, and how the changes of two people or two tabs are joined.

import { Refusal } from "#edits";
import { fromFile } from "#reading";
import { toFile } from "#writing";

const keysOf = (...maps) => new Set(maps.flatMap((map) => [...map.keys()]));
const isAlike = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const isSameName = (a, b) => a?.name === b?.name && a?.isSuggested === b?.isSuggested;

/** How many edits lead from one set to the other. A merge or a split counts once, whatever names it brings. */
export function distance(from, to) {
  let [count, isReshaped, isRenumbered] = [0, false, false];
  for (const number of keysOf(from.subclasses, to.subclasses)) {
    const [a, b] = [from.subclasses.get(number), to.subclasses.get(number)];
    if (!a || !b) [count, isRenumbered] = [count + 1, true];
    else if (`${a.quarters}` !== `${b.quarters}`) isReshaped = true;
    else if (!isSameName(a, b)) count += 1;
  }
  for (const key of keysOf(from.moves, to.moves, from.kept, to.kept)) {
    if (from.moves.get(key)?.to !== to.moves.get(key)?.to || from.kept.has(key) !== to.kept.has(key)) count += 1;
  }
  return count + (isReshaped && !isRenumbered);
}

/** A class's merges and its sub-classes, without their present names. */
function shapeOf({ subclasses, merges }, owner) {
  const own = [...subclasses.values()].filter((subclass) => subclass.owner === owner).sort((a, b) => a.number - b.number);
  return { subclasses: own.map(({ number, quarters }) => ({ number, owner, quarters })), merges: merges.filter(([first]) => first.owner === owner) };
}

/**
 * `theirs`, with the changes that lead from the `ancestor` of both to `ours`. Where both have changed a name or
 * an item, ours counts. It is null if their merges or splits clash.
 */
export function joined(ancestor, ours, theirs) {
  const result = { run: ours.run, subclasses: new Map(), merges: [], moves: new Map(), kept: new Map() };
  const choose = (read, isSame = isAlike) => read(isSame(read(ancestor), read(ours)) ? theirs : ours);

  for (const owner of new Set(ours.run.neurons.map((neuron) => neuron.owner))) {
    const [old, our, their] = [ancestor, ours, theirs].map((edits) => shapeOf(edits, owner));
    if (!isAlike(old, our) && !isAlike(old, their) && !isAlike(our, their)) return null;
    const shape = isAlike(old, our) ? their : our;
    result.merges.push(...shape.merges);
    for (const subclass of shape.subclasses) {
      const named = choose((edits) => edits.subclasses.get(subclass.number), isSameName);
      if (named?.owner !== owner || result.subclasses.has(subclass.number)) return null;
      result.subclasses.set(subclass.number, { ...named, ...subclass });
    }
  }
  const isNameLost = ([number, own]) => !result.subclasses.has(number) && !isSameName(own, ancestor.subclasses.get(number));
  if ([...ours.subclasses].some(isNameLost)) return null;

  for (const key of keysOf(ours.moves, theirs.moves, ours.kept, theirs.kept)) {
    const [move, kept] = choose((edits) => [edits.moves.get(key), edits.kept.get(key)]);
    if (move) result.moves.set(key, move);
    if (kept) result.kept.set(key, kept);
  }
  try {
    return fromFile(toFile(result), ours.run);
  } catch (error) {
    if (error instanceof Refusal) return null;
    throw error;
  }
}
