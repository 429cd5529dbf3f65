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

function redraw(focus) {
  keepingFocus(focus, () => {
    regroup();
    drawHeader();
    drawClasses();
    draw({ slices, suspects, scores, saliency, components, hierarchy, map: topography });
    drawDialog();
  });
}

document.title = `${run.title} – gsmax report`;
byId("lead").textContent = `${run.title}: the kinds of item that hide inside each label, among ${counted(run.items, run.kind)}.`;
redraw();
draw({ training, filters, separability, generalisation });
drawToolbar();

for (const { id, dataset, firstElementChild } of document.querySelectorAll("section:not([hidden])")) {
  byId("links").append(link(id, dataset.link ?? firstElementChild.textContent));
}
for (const [id, onclick] of Object.entries({ undo, redo, save, open: () => byId("file").click(), close: () => byId("dialog").close() })) {
  byId(id).onclick = onclick;
}
byId("file").onchange = openFile;
byId("search").oninput = search;
byId("dialog").onclose = ({ target }) => {
  if (target.open) return;
  byId(browsing?.opener)?.focus({ preventScroll: true });
  browsing = null;
};
document.onkeydown = (event) => {
  const isOurs = (event.ctrlKey || event.metaKey) && !event.target.matches("input:not([type=checkbox])");
  const action = { z: event.shiftKey ? redo : undo, y: redo }[event.key.toLowerCase()];
  if (isOurs && action) event.preventDefault(), action();
};
// Another tab with the same page has made an edit.
window.onstorage = ({ key }) => {
  if (key !== STORE) return;
  ({ past, now, future, saved } = recalled());
  edits = editsOf(JSON.parse(now));
  drawToolbar();
  redraw();
};
window.onbeforeunload = (event) => void (!isStored && now !== saved && event.preventDefault());
