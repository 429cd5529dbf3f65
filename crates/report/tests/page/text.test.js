import assert from "node:assert/strict";
import test from "node:test";

import { folded, hasAll, isolated, wordsIn } from "#text";
import { ticks } from "#ticks";

test("words match in any order and case", () => {
  assert.ok(hasAll(folded("My Lost Card"), wordsIn(" card  LOST ")));
  assert.ok(!hasAll(folded("My Card"), wordsIn("card lost")));
});

test("only words that run from right to left are fenced off", () => {
  assert.equal(isolated("سمك نهري (12), fish (3)"), "\u2068سمك نهري\u2069 (12), fish (3)");
});

test("ticks are round, and reach the highest value", () => {
  assert.deepEqual(ticks(0.37), [0, 0.1, 0.2, 0.3, 0.4]);
  assert.deepEqual(ticks(0.3), [0, 0.1, 0.2, 0.3]);
  assert.deepEqual(ticks(1), [0, 0.2, 0.4, 0.6, 0.8, 1]);
  assert.deepEqual(ticks(1234), [0, 500, 1000, 1500]);
  assert.deepEqual(ticks(0), ticks(1));
});
