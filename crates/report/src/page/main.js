// Puts the sections in the page.

/** Replaces what stands below a section's heading and its line of advice. */
function draw(sections) {
  for (const [id, contents] of Object.entries(sections)) {
    const [section, drawn] = [byId(id), contents()];
    section.hidden = !drawn;
    refill(section, section.children[0], section.children[1], drawn);
  }
}

/** Draws, and gives the focus to the control of this id, or back to the one that had it. */
function keepingFocus(id, drawing) {
  const before = document.activeElement.id;
  drawing();
  byId(id ?? before)?.focus({ preventScroll: !id });
}

/** These take long to draw, so after an edit they wait until they are in view. */
const LATE = { slices, scores, saliency, components, hierarchy, map: topography };
const [outdated, inView] = [new Set(), new Set()];

function drawLate() {
  if (browsing) return;
  for (const id of inView) if (outdated.delete(id)) keepingFocus(null, () => draw({ [id]: LATE[id] }));
}

const watcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) inView[isIntersecting ? "add" : "delete"](target.id);
  drawLate();
});

function redraw(focus) {
  keepingFocus(focus, () => {
    regroup();
    drawHeader();
    drawClasses();
    drawSuspects();
    drawDialog();
    refreshNames();
  });
  Object.keys(LATE).forEach((id) => outdated.add(id));
  drawLate();
}

document.title = `${run.title} – gsmax report`;
refill(byId("lead"), `${run.title}: the kinds of item that hide inside each label, among ${counted(run.items, run.kind)}.`);
refill(byId("holds"), data.holdings.holds);
redraw();
draw({ ...LATE, training, filters, separability, generalisation });
outdated.clear();
Object.keys(LATE).forEach((id) => watcher.observe(byId(id)));
byId("failure").hidden = true;

for (const { id, dataset, firstElementChild } of document.querySelectorAll("section:not([hidden])")) {
  byId("links").append(link(id, dataset.link ?? firstElementChild.textContent));
}
for (const [id, onclick] of Object.entries({ undo, redo, discard, save, open: () => byId("file").click(), close: () => byId("dialog").close() })) {
  byId(id).onclick = onclick;
}
byId("file").onchange = openFile;
byId("search").oninput = search;
// The first search would otherwise wait for its index.
byId("search").onfocus = () => searchable ?? itemsWith([], "");
byId("dialog").onkeydown = onViewerKey;
byId("dialog").onclose = ({ target }) => {
  if (target.open) return;
  byId(browsing?.opener)?.focus({ preventScroll: true });
  browsing = null;
  drawLate();
};
document.onkeydown = (event) => {
  const isOurs = (event.ctrlKey || event.metaKey) && !event.target.matches("[type=search], [type=number]");
  const action = { z: event.shiftKey ? redo : undo, y: redo }[event.key.toLowerCase()];
  if (isOurs && action) event.preventDefault(), action();
};
// The first click of two has changed what is under the pointer.
document.addEventListener(
  "click",
  (event) => event.detail > 1 && event.target.closest("button:not([data-repeats], #undo, #redo)") && event.stopPropagation(),
  { capture: true },
);
// Another tab with the same page has made an edit.
window.onstorage = () => {
  store.sync();
  redraw();
};
window.onbeforeunload = (event) => {
  const { pending, isSaved } = store.status();
  if (!store.isStored && pending > 0 && !isSaved) event.preventDefault();
};
