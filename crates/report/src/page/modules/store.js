// The edits of one page, with their undo. The browser keeps them for all of that page's tabs.

import { distance, joined } from "#changes";
import { fromFile } from "#reading";
import { textOf, toFile } from "#writing";

/** A browser stores about five million characters for all such pages together. */
const UNDO_CHARACTERS = 3e5;
const SAVED_CHARACTERS = 1e6;
const UNDO_STEPS = 500;

const compact = (edits) => JSON.stringify(toFile(edits));

/** The last members of a list that fit in some room. */
function latest(list, room) {
  let left = room;
  return list.slice(list.findLastIndex((member) => (left -= `${member}`.length) < 0) + 1);
}

export class Store {
  /** The edits as they stand. Change them through `change` alone. */
  edits;
  /** Whether the run had edits that could not be joined with those in the browser. */
  hasClash = false;
  isStored = true;
  /**
   * `base` is what the run has and `now` what the page shows, each as the text of a file. `history` is the
   * run's list of revisions. `saves` has the revision and the text of each file that is not yet in that list.
   */
  #state;
  #stored = null;
  #base;
  #drawnFrom;
  #field = null;
  #storage;
  #key;
  #run;

  /** `file` has the run's own edits. `place` tells this page from any other with the same model. */
  constructor(run, file, storage, place) {
    [this.#run, this.#storage, this.#key] = [run, storage, `gsmax ${run.model} ${place}`];
    const [given, history] = [compact(fromFile(file, run)), file.history ?? []];
    this.#drawnFrom = given;
    this.#set({ base: given, history, now: given, past: [], future: [], saves: [], declined: [] });
    if (this.sync()) this.#rebase(given, history);
    this.#write();
  }

  #parse(text) {
    return fromFile(JSON.parse(text), this.#run);
  }

  #set(state) {
    const [base, edits] = [state.base === this.#state?.base ? this.#base : this.#parse(state.base), this.#parse(state.now)];
    [this.#state, this.#base, this.edits, this.#field] = [state, base, edits, null];
  }

  /** The page that has just been opened is the run's newest. What was done since its edits left here stays. */
  #rebase(given, history) {
    const { base, now, past, saves } = this.#state;
    const texts = new Map(saves);
    const applied = history.slice(this.#state.history.length).findLast((revision) => texts.has(revision));
    const ancestor = texts.get(applied) ?? base;
    const state = { ...this.#state, base: given, history, saves: saves.filter(([revision]) => !history.includes(revision)) };
    if (ancestor !== given && now !== given) {
      const both = joined(this.#parse(ancestor), this.edits, this.#parse(given));
      this.hasClash = both === null;
      if (both) Object.assign(state, { now: compact(both), past: [...past, now], future: [] });
    }
    this.#set(state);
  }

  /** Takes up what another tab has stored, and says whether there was any. */
  sync() {
    try {
      const stored = this.#storage.getItem(this.#key);
      if (stored === null || stored === this.#stored) return false;
      this.#set(JSON.parse(stored));
      this.#stored = stored;
      return true;
    } catch {
      return false;
    }
  }

  #write() {
    const { past, future, saves } = this.#state;
    const fitting = { past: latest(past, UNDO_CHARACTERS), future: latest(future, UNDO_CHARACTERS), saves: latest(saves, SAVED_CHARACTERS) };
    const stored = JSON.stringify({ ...this.#state, ...fitting });
    try {
      this.#storage.setItem(this.#key, stored);
      [this.#stored, this.isStored] = [stored, true];
    } catch {
      this.isStored = false;
    }
  }

  /**
   * Lets `action` change the edits, or give others in their place. That is a step for undo, unless it goes on
   * with the same `field` of text.
   */
  change(action, field = null) {
    this.sync();
    const state = this.#state;
    try {
      this.edits = action(this.edits) ?? this.edits;
    } catch (error) {
      this.#set(state);
      throw error;
    }
    const now = compact(this.edits);
    if (now === state.now) return;
    const past = field !== null && field === this.#field ? state.past : [...state.past, state.now].slice(-UNDO_STEPS);
    [this.#state, this.#field] = [{ ...state, now, past, future: [] }, field];
    this.#write();
  }

  /** What is typed next is a step of its own. */
  leaveField() {
    this.#field = null;
  }

  #step(from, to) {
    this.sync();
    const state = this.#state;
    if (state[from].length === 0) return false;
    this.#set({ ...state, now: state[from].at(-1), [from]: state[from].slice(0, -1), [to]: [...state[to], state.now] });
    this.#write();
    return true;
  }

  undo() {
    return this.#step("past", "future");
  }

  redo() {
    return this.#step("future", "past");
  }

  /** Goes back to the run's own edits. It can be undone. */
  discard() {
    this.hasClash = false;
    this.change(() => this.#parse(this.#state.base));
  }

  /** The text of a file with all the edits. `revision` must be new. */
  save(revision) {
    this.sync();
    this.#state = { ...this.#state, saves: [...this.#state.saves, [revision, this.#state.now]] };
    this.#write();
    return textOf({ ...toFile(this.edits), revision });
  }

  /** `pending` counts the edits that are not in the run. A page is stale once a newer one has been opened. */
  status() {
    const { base, now, past, future, saves } = this.#state;
    return {
      pending: now === base ? 0 : distance(this.#base, this.edits),
      isSaved: saves.at(-1)?.[1] === now,
      isStale: base !== this.#drawnFrom,
      canUndo: past.length > 0,
      canRedo: future.length > 0,
    };
  }

  /**
   * Edits to the same model that wait in another page, such as this one before its folder was moved. Each offer
   * has that page's `place`, the `count` that it would add here, and ways to `accept` and `decline` it.
   */
  offers() {
    const prefix = `gsmax ${this.#run.model}`;
    const keys = Array.from({ length: this.#storage?.length ?? 0 }, (_, at) => this.#storage.key(at));
    const others = keys.filter((key) => key.startsWith(prefix) && key !== this.#key && !this.#state.declined.includes(key));
    return others.flatMap((key) => {
      try {
        // The second release kept one set for each model, with the run's own as `given`.
        const { given, base = given, now } = JSON.parse(this.#storage.getItem(key));
        const [ancestor, other] = [base, now].map((text) => this.#parse(text));
        const withOther = (edits) => joined(ancestor, other, edits) ?? other;
        const count = distance(ancestor, other) && distance(this.edits, withOther(this.edits));
        const decline = () => {
          this.sync();
          this.#state = { ...this.#state, declined: [...this.#state.declined, key] };
          this.#write();
        };
        return count ? [{ place: key.slice(prefix.length + 1), count, accept: () => this.change(withOther), decline }] : [];
      } catch {
        return [];
      }
    });
  }
}
