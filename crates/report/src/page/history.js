// The toolbar: what is not yet in the run, undo, and the file that the edits are saved as.

import { Refusal } from "#edits";
import { fromFile } from "#reading";
import { Store } from "#store";

const editable = {
  model: run.model,
  neurons: neurons.map(({ number, owner, parts, names }) => ({ number, owner: owner.id, sizes: parts.map(([items]) => items), names })),
};
const store = new Store(editable, data.edits, browserStorage(), `${location.pathname} (run ${data.run_id})`);
let offers = store.offers();

/** A browser may be set to refuse it. */
function browserStorage() {
  try {
    return localStorage;
  } catch {
    return null;
  }
}

function offerNotice({ place, count, accept, decline }, at) {
  const answer = (action) => () => {
    action();
    offers = store.offers();
    redraw();
  };
  return [
    `This browser has ${counted(count, "edit")} of the same sub-classes from another page${place && `, ${place}`}. `,
    button(`accept-${at}`, "Add them here", answer(accept)),
    " ",
    button(`decline-${at}`, "Leave them", answer(decline)),
  ];
}

const keptNotices = keeper();

function drawToolbar() {
  const { pending, isSaved, isStale, canUndo, canRedo } = store.status();
  // A button that is disabled would drop the focus.
  for (const [id, isOn] of Object.entries({ undo: canUndo, redo: canRedo, discard: pending > 0 })) byId(id).ariaDisabled = !isOn;
  byId("save").classList.toggle("due", pending > 0 && !isSaved);
  byId("pending").textContent = `${counted(pending, "edit")} not yet in the run`;
  const notices = [
    isStale && "The run has been given other edits since this tab was opened. Reload it; what you have done here is kept.",
    store.hasClash && "The run has merges or splits that clash with the edits in this browser. The page shows the browser’s, and Discard shows the run’s.",
    !store.isStored && pending > 0 && !isSaved && "This browser cannot remember your edits, so save them before you leave.",
  ];
  const all = () => [...notices, ...offers.map(offerNotice)].filter(Boolean).map((notice) => h("p", { class: "doubt" }, notice));
  arrange(byId("notices"), keptNotices("all", `${notices} ${offers.length}`, all));
}

/** Makes a `change` to the edits, and then gives the focus to the control of this id. */
function edit(message, change, focus, field) {
  try {
    store.change(change, field);
  } catch (error) {
    // Another tab may have been quicker.
    if (!(error instanceof Refusal)) throw error;
    redraw();
    return announce(`That cannot be done: ${error.message}.`);
  }
  if (field !== undefined) return refreshNames();
  redraw(focus);
  announce(message);
}

const rename = (number, name) => edit("", (edits) => edits.rename(number, name), null, number);

function travel(hasMoved, message) {
  redraw();
  if (hasMoved) announce(message);
}

const undo = () => travel(store.undo(), "Undone.");
const redo = () => travel(store.redo(), "Redone.");

function discard() {
  const { pending } = store.status();
  if (pending > 0) store.discard();
  travel(pending > 0, `Discarded ${counted(pending, "edit")}. Undo brings them back.`);
}

function save() {
  const text = store.save(crypto.getRandomValues(new BigUint64Array(1))[0].toString(36));
  h("a", { href: URL.createObjectURL(new Blob([text], { type: "application/json" })), download: "names.json" }).click();
  drawToolbar();
  announce("Saved. To keep it in the run: gsmax report RUN --names names.json");
}

async function openFile({ target }) {
  const [file] = target.files;
  try {
    const opened = fromFile(JSON.parse(await file.text()), editable);
    edit(`Opened ${file.name}. Undo brings back what was here.`, () => opened);
  } catch (error) {
    announce(`${file.name} cannot be opened: ${error instanceof Refusal ? error.message : "it is not a file of names"}.`);
  }
  target.value = "";
}
