// Undo, and keeping the edits: in the browser until they are saved, and then in a file.

const STORE = `gsmax ${run.model}`;
/** A browser stores about five million characters for all such pages together. */
const STORED_CHARACTERS = 1e6;

edits = editsOf(givenFile ?? { names: [] });
const given = fileText();
/** Each state is the text of its file. */
let { past, now, future, saved } = recalled();
let [typing, isStored] = [null, true];
edits = editsOf(JSON.parse(now));

function recalled() {
  const fresh = { past: [], now: given, future: [], saved: given };
  try {
    const stored = JSON.parse(localStorage.getItem(STORE));
    editsOf(JSON.parse(stored.now));
    if ([stored.given, stored.saved].includes(given)) return stored;
    // The run has been given other edits since. They count, and an undo leads back.
    return { ...fresh, past: stored.now === given ? stored.past : [...stored.past, stored.now] };
  } catch {
    return fresh;
  }
}

function remember() {
  let room = STORED_CHARACTERS;
  const latest = (states) => states.slice(states.findLastIndex((state) => (room -= state.length) < 0) + 1);
  try {
    localStorage.setItem(STORE, JSON.stringify({ past: latest(past), now, future: latest(future), saved, given }));
    isStored = true;
  } catch {
    isStored = false;
  }
  drawToolbar();
}

function drawToolbar() {
  // A button that is disabled would drop the focus.
  byId("undo").ariaDisabled = past.length === 0;
  byId("redo").ariaDisabled = future.length === 0;
  byId("save").classList.toggle("due", now !== saved);
}

/** Makes the edits as they stand a step of their own, unless they go on with the same `field`. */
function record(field = null) {
  const text = fileText();
  if (text === now) return;
  if (field === null || field !== typing) past.push(now);
  [now, future, typing] = [text, [], field];
  remember();
}

/** Makes a change, which may give the id of the control that is to have the focus. */
function edit(message, change) {
  const focus = change();
  record();
  redraw(focus);
  announce(message);
}

function rename({ number }, name) {
  edits.names.set(number, name.trim());
  record(number);
  refreshTexts();
}

function step(from, to, message) {
  if (from.length === 0) return;
  to.push(now);
  [now, typing] = [from.pop(), null];
  edits = editsOf(JSON.parse(now));
  remember();
  redraw();
  announce(message);
}

const undo = () => step(past, future, "Undone.");
const redo = () => step(future, past, "Redone.");

function save() {
  h("a", { href: URL.createObjectURL(new Blob([now], { type: "application/json" })), download: "names.json" }).click();
  saved = now;
  remember();
  announce("Saved. To keep it in the run: gsmax report RUN --names names.json");
}

async function openFile({ target }) {
  const [file] = target.files;
  try {
    const opened = editsOf(JSON.parse(await file.text()));
    edit(`Opened ${file.name}.`, () => void (edits = opened));
  } catch (error) {
    announce(`${file.name} cannot be opened: ${error instanceof TypeError || error instanceof SyntaxError ? "it is not a file of names" : error.message}.`);
  }
  target.value = "";
}
