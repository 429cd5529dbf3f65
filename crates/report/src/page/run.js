// The run as it was found. A "place" is an item's index in the lists of `listed`. A "neuron" is a
// sub-class as it was found, and it can be split into four quarters.

import { QUARTERS, hasGivenName, neuronOf, piecesOf } from "#subclass";
import { cut, finest } from "#tree";

const data = JSON.parse(byId("data").textContent);
const { run } = data;
const { listed } = run;
run.classes.forEach((owner, id) => (owner.id = id));
const neurons = run.classes.flatMap((owner) => owner.neurons.map((neuron, rank) => Object.assign(neuron, { owner, rank })));
neurons.forEach((neuron, id) => Object.assign(neuron, { id, stability: data.stability[id], traits: data.traits.neurons[id] }));
const neuronsByNumber = new Map(neurons.map((neuron) => [neuron.number, neuron]));

const hasPictures = listed.pictures.length > 0;
const hasTexts = listed.texts.length > 0;
const unlabelled = new Set(listed.unlabelled);
const placesById = new Map(listed.ids.map((id, place) => [id, place]));
const quarterOf = (place) => QUARTERS * listed.neurons[place] + listed.parts[place];
const labelOf = (place) => neurons[listed.neurons[place]].owner;
const likeliestOf = (place) => neurons[listed.free[place]].owner;

/** An item as an edit names it, and the reverse. */
const located = (place) => ({ item: listed.ids[place], mark: listed.marks[place], neuron: listed.neurons[place], quarter: listed.parts[place] });
function placeOf({ item, mark }) {
  const place = placesById.get(item);
  return !mark || mark === listed.marks[place] ? place : undefined;
}

/** For each quarter, its items and misread items that the page has no room to list. */
const unlisted = neurons.flatMap(({ parts }) => range(QUARTERS).map((part) => [...(parts[part] ?? [0, 0])]));
listed.ids.forEach((_, place) => {
  unlisted[quarterOf(place)][0] -= 1;
  unlisted[quarterOf(place)][1] -= likeliestOf(place) !== labelOf(place);
});
