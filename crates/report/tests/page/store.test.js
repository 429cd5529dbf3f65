import assert from "node:assert/strict";
import test from "node:test";

import { Store } from "#store";

import { located, run } from "./run.js";

/** A run's folder and a browser. */
class Desk {
  file = { names: [] };
  items = new Map();
  saves = 0;

  get length() {
    return this.items.size;
  }
  key = (at) => [...this.items.keys()][at];
  getItem = (key) => this.items.get(key) ?? null;
  setItem = (key, value) => this.items.set(key, value);

  open = (place = "here") => new Store(run, this.file, this, place);
  save = (store) => JSON.parse(store.save(`save ${this.saves++}`));
  apply({ revision, ...file }) {
    this.file = { ...file, history: [...(this.file.history ?? []), ...(revision ? [revision] : [])] };
  }
}

const rename = (store, number, name) => store.change((edits) => edits.rename(number, name));
const names = ({ edits }) => [...edits.subclasses.values()].sort((a, b) => a.number - b.number).map(({ name }) => name).join();

test("each edit counts once, and a discard can be undone", () => {
  const store = new Desk().open();
  rename(store, 3, "a");
  store.change((edits) => edits.split(0));
  store.change((edits) => edits.merge([1, 2]));
  store.change((edits) => edits.keep(located("x")));
  assert.equal(store.status().pending, 4);
  store.discard();
  assert.equal(store.status().pending, 0);
  store.undo();
  assert.equal(store.status().pending, 4);
});

test("what was done after the file that the run was given stays", () => {
  const desk = new Desk();
  const store = desk.open();
  rename(store, 0, "a");
  const first = desk.save(store);
  rename(store, 0, "");
  rename(store, 1, "b");
  desk.save(store);
  desk.apply(first);
  assert.deepEqual([names(desk.open()), desk.open().status().pending], [",b,,,", 2]);
});

test("a reset clears what the run had, even if the page never saw that", () => {
  const desk = new Desk();
  const store = desk.open();
  rename(store, 0, "a");
  desk.apply(desk.save(store));
  desk.apply({ names: [] });
  assert.deepEqual([names(desk.open()), desk.open().status().pending], [",,,,", 0]);
});

test("edits from elsewhere are joined with those that wait, in a stale tab too", () => {
  const desk = new Desk();
  const old = desk.open();
  rename(old, 0, "a");
  desk.apply({ names: [{ subclasses: [3, 4], name: "d" }] });
  const fresh = desk.open();
  rename(old, 1, "b");
  rename(fresh, 2, "c");
  assert.deepEqual([names(fresh), fresh.status().pending], ["a,b,c,d", 3]);
  assert.deepEqual([old.status().isStale, fresh.status().isStale], [true, false]);
});

for (const [what, action] of Object.entries({
  "another merge": (edits) => edits.merge([0, 1]),
  "a name for what the run has merged away": (edits) => edits.rename(2, "a"),
})) {
  test(`${what} is a clash, and stays`, () => {
    const desk = new Desk();
    const store = desk.open();
    store.change(action);
    desk.apply({ names: [{ subclasses: [1, 2] }] });
    const fresh = desk.open();
    assert.deepEqual([fresh.hasClash, fresh.edits], [true, store.edits]);
  });
}

test("another page's edits are only offered", () => {
  const desk = new Desk();
  rename(desk.open("there"), 0, "a");
  const [given, now] = [[], [{ subclasses: [1], name: "b" }]].map((own) => JSON.stringify({ version: 2, names: own }));
  desk.setItem("gsmax ours", JSON.stringify({ given, now }));
  const store = desk.open();
  assert.equal(names(store), ",,,,");
  store.offers().forEach(({ accept }) => accept());
  assert.deepEqual([names(store), store.offers()], ["a,b,,,", []]);
  desk.open("third").offers().forEach(({ decline }) => decline());
  assert.deepEqual(desk.open("third").offers(), []);
});

test("without storage the page still works, and knows it", () => {
  const store = new Store(run, { names: [] }, null, "here");
  rename(store, 0, "a");
  assert.deepEqual([names(store), store.isStored, store.undo(), store.offers()], ["a,,,,", false, true, []]);
});

test("an edit that fails halfway changes nothing", () => {
  const store = new Desk().open();
  assert.throws(() => store.change((edits) => [0, 9].forEach((number) => edits.rename(number, "a"))));
  assert.equal(names(store), ",,,,");
});
