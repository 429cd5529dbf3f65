import assert from "node:assert/strict";
import test from "node:test";

import { fromFile } from "#reading";
import { textOf, toFile } from "#writing";

import { located, run, shared } from "./run.js";

/** Every step goes through the file, which must lose nothing. */
function outcome({ file = { names: [] }, steps = [] }) {
  const edits = fromFile(file, run);
  for (const [name, first, second] of steps) {
    edits[name](typeof first === "string" ? located(first) : first, second);
    assert.deepEqual(fromFile(JSON.parse(textOf(toFile(edits))), run), edits);
  }
  return edits;
}

for (const own of shared.cases) {
  test(own.name, () => {
    if (own.error) return assert.throws(() => outcome(own), new RegExp(own.error));
    const edits = outcome(own);
    const names = Object.fromEntries([...edits.subclasses].map(([number, { name }]) => [number, name]));
    if (own.subclasses) assert.deepEqual(names, own.subclasses);
    for (const [item, number] of Object.entries(own.places ?? {})) assert.equal(edits.subclassOf(located(item)), number);
    if (own.saved) assert.deepEqual(toFile(edits), { version: 3, model: "ours", ...own.saved });
  });
}
