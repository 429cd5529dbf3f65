// The user's edits, and the file that they are saved as. `names.rs` follows the same rules.

/** `owners` has each atom's sub-class, `names` and `former` are by sub-class, and `moves` by item. */
let edits;

function editsOf(file) {
  const insist = (holds, cause) => {
    if (!holds) throw new Error(cause);
  };
  insist(Array.isArray(file?.names), "it is not a file of names");
  insist([1, 2].includes(file.version ?? 1), `it has format version ${file.version}, but this page reads 2`);
  insist((file.model ?? run.model) === run.model, "it was saved from another run’s report");
  const [owners, names] = [Array(PARTS * neurons.length).fill(null), new Map()];
  for (const entry of file.names.filter(({ subclasses }) => subclasses.length)) {
    const members = entry.subclasses.map((member) => {
      const [, number, path] = /^(\d+)([ab]{0,2})$/.exec(member) ?? [];
      insist(neuronsByNumber.has(+number), `there is no sub-class ${member}`);
      return [neuronsByNumber.get(+number), path];
    });
    const number = entry.number ?? Math.min(...members.map(([neuron]) => neuron.number));
    insist(Number.isInteger(number) && number >= 0 && !names.has(number), `the number ${number} is not free`);
    names.set(number, String(entry.name ?? ""));
    for (const [neuron, path] of members) {
      insist(neuron.owner === members[0][0].owner, `sub-class ${number} has parts of two classes`);
      for (const part of range(PARTS).filter((it) => PATHS[it].startsWith(path))) {
        insist(owners[PARTS * neuron.id + part] === null, `sub-class ${neuron.number} is listed twice`);
        owners[PARTS * neuron.id + part] = number;
      }
    }
  }
  owners.forEach((owner, atom) => {
    insist(owner !== null || !names.has(neuronOfAtom(atom).number), `the number ${neuronOfAtom(atom).number} is not free`);
    owners[atom] ??= neuronOfAtom(atom).number;
  });
  const [numbers, moves] = [new Set(owners), new Map((file.moves ?? []).map(({ item, to, mark }) => [item, { to, mark }]))];
  for (const { to } of moves.values()) insist(numbers.has(to), `there is no sub-class ${to}`);
  const former = new Map(Object.entries(file.former ?? {}).map(([number, name]) => [+number, name]));
  return { owners, names, former, moves, kept: new Set(file.kept) };
}

const PATHS = ["aa", "ab", "ba", "bb"];

/** The fewest paths that cover these parts of a neuron. The empty one covers all. */
function pathsOf(parts, path = "") {
  const covered = range(PARTS).filter((part) => PATHS[part].startsWith(path));
  if (covered.every((part) => parts.includes(part))) return [path];
  return path.length < 2 ? [...pathsOf(parts, `${path}a`), ...pathsOf(parts, `${path}b`)] : [];
}

/** Each neuron that has some of these atoms, with their paths. */
const piecesOf = (atoms) =>
  [...Map.groupBy(atoms, neuronOfAtom)].map(([neuron, own]) => [neuron, pathsOf(own.map((atom) => atom % PARTS))]);

const atomsByNumber = () => Map.groupBy(range(edits.owners.length), (atom) => edits.owners[atom]);

/** The text of `names.json`. The same edits always give the same text. */
function fileText() {
  const entries = [...atomsByNumber()].map(([number, atoms]) => {
    const pieces = piecesOf(atoms);
    const subclasses = pieces.flatMap(([neuron, paths]) => paths.map((path) => (path ? neuron.number + path : neuron.number)));
    const isUsual = number === Math.min(...pieces.map(([neuron]) => neuron.number));
    return { subclasses, number: isUsual ? undefined : number, name: edits.names.get(number) ?? "" };
  });
  const isEdited = ({ subclasses, number, name }) => name || number !== undefined || subclasses.length > 1 || !Number.isInteger(subclasses[0]);
  const moves = [...edits.moves.keys()].sort().map((item) => ({ item, ...edits.moves.get(item) }));
  const list = (rows) => `[${rows.map((row) => `\n    ${JSON.stringify(row)}`)}\n  ]`;
  const fields = [
    `"version": 2`,
    `"model": ${JSON.stringify(run.model)}`,
    `"names": ${list(entries.filter(isEdited))}`,
    moves.length && `"moves": ${list(moves)}`,
    edits.kept.size && `"kept": ${list([...edits.kept].sort())}`,
    edits.former.size && `"former": ${JSON.stringify(Object.fromEntries(edits.former))}`,
  ];
  return `{\n  ${fields.filter(Boolean).join(",\n  ")}\n}\n`;
}

/** The sub-class that an item has been moved to, if any. */
function movedTo(place) {
  const { to, mark } = edits.moves.get(listed.ids[place]) ?? {};
  return (mark ?? listed.marks[place]) === listed.marks[place] ? to : undefined;
}

function move(place, to) {
  edits.kept.delete(listed.ids[place]);
  if (to === edits.owners[atomOf(place)]) edits.moves.delete(listed.ids[place]);
  else edits.moves.set(listed.ids[place], { to, mark: listed.marks[place] || undefined });
}

/** The result has the lower number, and the name of the one that is merged `into`. */
function merge(group, into) {
  const { owners, names, former, moves } = edits;
  const [kept, gone] = [Math.min(group.number, into.number), Math.max(group.number, into.number)];
  for (const { number } of [group, into]) if (!former.has(number)) former.set(number, names.get(number) ?? "");
  if (piecesOf([...group.atoms, ...into.atoms]).length === 1) [kept, gone].forEach((number) => former.delete(number));
  names.set(kept, names.get(into.number) || names.get(group.number) || "");
  names.delete(gone);
  owners.forEach((owner, atom) => owner === gone && (owners[atom] = kept));
  for (const own of moves.values()) if (own.to === gone) own.to = kept;
  return kept;
}

/** The sets of atoms that a split would give: what was merged, or else two halves. Empty if there is none. */
function cutsOf({ atoms }) {
  const by = (key) => [...Map.groupBy(atoms, key).values()];
  const isCut = (sets) => sets.length > 1 && sets.every((set) => set.some((atom) => atomSizes[atom] > 0));
  return by(neuronOfAtom).length > 1 ? by(neuronOfAtom) : ([by((atom) => atom & 2), by((atom) => atom & 1)].find(isCut) ?? []);
}

function split(group) {
  const { owners, names, former } = edits;
  const [cuts, wasMerged] = [cutsOf(group), piecesOf(group.atoms).length > 1];
  const stays = cuts.find((atoms) => neuronOfAtom(atoms[0]).number === group.number) ?? cuts[0];
  for (const atoms of cuts) {
    const own = neuronOfAtom(atoms[0]).number;
    const fresh = 1 + [...owners, ...neuronsByNumber.keys()].reduce((a, b) => Math.max(a, b));
    const number = atoms === stays ? group.number : owners.includes(own) ? fresh : own;
    atoms.forEach((atom) => (owners[atom] = number));
    if (wasMerged && former.has(number)) names.set(number, former.get(number));
    former.delete(number);
  }
}
