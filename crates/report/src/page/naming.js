// The user's names and merges, and the file that they are saved as.

const names = neurons.map(({ id }) => givenNames.names[id] ?? "");
/** For each neuron, the lowest of those that it is merged with. */
const merged = neurons.map(({ id }) => givenNames.merged[id] ?? id);
let hasUnsavedNames = false;

const leaderOf = (neuron) => neurons[merged[neuron.id]];
const leadersIn = (owner) => owner.neurons.filter((neuron) => leaderOf(neuron) === neuron);
const partsOf = (leader) => leader.owner.neurons.filter((neuron) => leaderOf(neuron) === leader);
const colourOf = (neuron) => colourAt(leaderOf(neuron).place);
const shortName = (neuron) => names[merged[neuron.id]] || `sub-class ${merged[neuron.id]}`;
const fullName = (neuron) => `${neuron.owner.name} › ${names[merged[neuron.id]] || merged[neuron.id]}`;

function rename(leader, name) {
  names[leader.id] = name.trim();
  hasUnsavedNames = true;
}

function merge(one, other) {
  const [kept, gone] = one.id < other.id ? [one, other] : [other, one];
  rename(kept, names[other.id] || names[one.id]);
  for (const part of partsOf(gone)) merged[part.id] = kept.id;
}

function split(leader) {
  for (const part of partsOf(leader)) merged[part.id] = part.id;
  hasUnsavedNames = true;
}

function saveNames() {
  const entries = run.classes
    .flatMap(leadersIn)
    .map((leader) => ({ subclasses: partsOf(leader).map(({ id }) => id), name: names[leader.id] }))
    .filter(({ subclasses, name }) => name || subclasses.length > 1)
    .map((entry) => `\n    ${JSON.stringify(entry)}`);
  const text = `{\n  "version": 1,\n  "model": ${JSON.stringify(run.model)},\n  "names": [${entries}\n  ]\n}\n`;
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  h("a", { href, download: "names.json" }).click();
  hasUnsavedNames = false;
}
