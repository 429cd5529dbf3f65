// The run as it was found. A "place" is an item's index in the lists of `listed`. A "neuron" is a
// sub-class as it was found, and an "atom" is one of the four parts that it can be split into.

const PARTS = 4;
const [run, givenFile] = JSON.parse(byId("data").textContent);
const { listed } = run;
const neurons = run.classes.flatMap((owner) => owner.neurons.map((neuron, rank) => Object.assign(neuron, { owner, rank })));
const neuronsByNumber = new Map(neurons.map((neuron, id) => [neuron.number, Object.assign(neuron, { id })]));
run.classes.forEach((owner, id) => (owner.id = id));

const hasPictures = listed.pictures.length > 0;
const hasTexts = listed.texts.length > 0;
const neuronOfAtom = (atom) => neurons[Math.floor(atom / PARTS)];
const atomOf = (place) => PARTS * listed.neurons[place] + listed.parts[place];
const labelOf = (place) => neurons[listed.neurons[place]].owner;
const likeliestOf = (place) => neurons[listed.free[place]].owner;

/** For each atom, its items and misread items that the page has no room to list. */
const unlisted = neurons.flatMap(({ parts }) => range(PARTS).map((part) => [...(parts[part] ?? [0, 0])]));
const atomSizes = unlisted.map(([items]) => items);
listed.ids.forEach((_, place) => {
  unlisted[atomOf(place)][0] -= 1;
  unlisted[atomOf(place)][1] -= likeliestOf(place) !== labelOf(place);
});
