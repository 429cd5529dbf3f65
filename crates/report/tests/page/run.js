// The run that the shared cases are about.

import { readFileSync } from "node:fs";

export const shared = JSON.parse(readFileSync(new URL("../../../edits/tests/cases.json", import.meta.url)));
const owners = shared.classes.flatMap((size, owner) => Array(size).fill(owner));
export const run = { model: "ours", neurons: shared.neurons.map((neuron, number) => ({ ...neuron, number, owner: owners[number] })) };
export const located = (item) => ({ item, ...shared.items[item] });
