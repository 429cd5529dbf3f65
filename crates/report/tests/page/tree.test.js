import assert from "node:assert/strict";
import { test } from "node:test";

import { Edits } from "#edits";
import { unnamed } from "#subclass";
import { cut, finest } from "#tree";

const FORKS = [
  { neurons: [1, 3], name: "near" },
  { neurons: [4, 5], name: "of another class" },
  { neurons: [0, 2], name: "" },
  { neurons: [0, 1], name: "all" },
];

function found() {
  const neurons = [0, 0, 0, 0, 1, 1].map((owner, number) => ({ number, owner, sizes: [5, 5, 5, 5], names: [] }));
  const edits = new Edits({ model: "m", neurons });
  edits.put(...neurons.map(({ number, owner }) => unnamed(number, owner, [0, 1, 2, 3].map((it) => 4 * number + it))));
  return edits;
}

const owners = (edits) => [0, 1, 2, 3, 4, 5].map((neuron) => edits.owner(neuron, 0));

test("a class goes up its tree and down again", () => {
  const edits = found();
  cut(edits, FORKS, 0, 2);
  assert.deepEqual([owners(edits), edits.subclasses.get(1).name], [[0, 1, 0, 1, 4, 5], "near"]);
  assert.equal(finest(edits, 0), 4);
  cut(edits, FORKS, 0, 3);
  assert.deepEqual(owners(edits), [0, 1, 2, 1, 4, 5]);
  cut(edits, FORKS, 0, 4);
  assert.deepEqual(edits.subclasses, found().subclasses);
});

test("a name that the user gave stays, and halves are joined first", () => {
  const edits = found();
  edits.rename(3, "mine");
  edits.split(2);
  cut(edits, FORKS, 0, 3);
  assert.deepEqual([owners(edits), edits.owner(2, 3), edits.subclasses.get(1).name], [[0, 1, 2, 1, 4, 5], 2, "mine"]);
});
