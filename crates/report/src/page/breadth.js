// The control that makes a class's sub-classes broader or finer.

/** Each change is one edit, however many merges it makes or takes back. */
function breadth(owner) {
  const [{ length }, most, id] = [owner.groups, finest(store.edits, owner.id), `breadth-${owner.id}`];
  if (most < 2 || run.tree.forks.length === 0) return null;
  const onchange = ({ target }) =>
    edit(`${owner.name} now has ${counted(+target.value, "sub-class", "sub-classes")}.`, (edits) => cut(edits, run.tree.forks, owner.id, +target.value), id);
  const slider = h("input", { id, type: "range", min: 1, max: most, value: length, onchange, "aria-label": `The number of sub-classes in ${owner.name}` });
  return h("span", { class: "breadth note" }, "broader", slider, "finer");
}
