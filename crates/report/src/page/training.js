// The scores, the curves and the first filters. A section that gives nothing is left out.

function countsTable(owner) {
  const counts = owner.groups.map((group) => new Map(fineCounts(group)));
  const total = (label) => sum(counts.map((own) => own.get(label) ?? 0));
  const labels = [...new Set(counts.flatMap((own) => [...own.keys()]))].map((label) => [label, total(label)]).sort((a, b) => b[1] - a[1]).slice(0, 24).map(([label]) => label);
  const hasOthers = sum(labels.map(total)) < owner.items;
  const row = (group, at) => {
    const cells = labels.map((label) => counts[at].get(label) ?? 0);
    const cell = (count) => h("td", { style: `background: rgb(63 118 216 / ${(0.5 * count) / (group.items || 1)})` }, count);
    return h("tr", {}, live(h("th", {}), () => shortName(group)), cells.map(cell), hasOthers && cell(Math.max(0, group.items - sum(cells))));
  };
  const head = h("tr", {}, h("td", {}), [...labels, ...(hasOthers ? ["other or none"] : [])].map((label) => h("th", {}, label)));
  return labels.length > 0 && wide(owner.name, h("h3", {}, owner.name), h("table", { class: "counts" }, head, owner.groups.map(row)));
}

let showsCounts = run.classes.length <= 6;

function scores() {
  if (!run.scores) return null;
  const row = (scores, at) =>
    h("tr", { style: at ? false : "font-weight: 700" }, h("th", {}, ["these sub-classes", "k-means, a plain method", "chance"][at]), [scores.masked_match, scores.free_match].map((it) => h("td", {}, percent(it, 1))));
  const head = h("tr", {}, h("td", {}), ["given the item’s class", "with its class predicted too"].map((it) => h("th", {}, it)));
  const tables = h("div", {}, showsCounts && grid(480, run.classes.map(countsTable)));
  const ontoggle = ({ target }) => target.open !== showsCounts && refill(tables, (showsCounts = target.open) && grid(480, run.classes.map(countsTable)));
  return [
    wide("Scores", h("table", {}, head, run.scores.map(row))),
    h("details", { open: showsCounts, ontoggle }, h("summary", {}, "Each sub-class’s items by their known sub-class"), tables),
  ];
}

function training() {
  const chart = ([title, column]) => run.epochs.every((it) => column in it) && card(h("h3", {}, title), curve(run.epochs.map((it) => it[column])));
  return run.epochs.length > 0 && [grid(420, [["Loss", 0], [`Accuracy on ${run.split} items`, 2], ["Learning rate", 1]].map(chart))];
}

function filters() {
  if (!run.filters) return null;
  const { activation, angle, shuffled, p_value, coherence, groups } = run.filters;
  const degrees = (value) => `${value.toFixed(0)}°`;
  const group = ([value, pictures]) => h("div", {}, pictures.map((src) => h("img", { src, alt: "" })), h("br", {}), degrees(value));
  const summary =
    `Within a group they lie ${degrees(angle)} apart, against ${degrees(shuffled)} for random groups ` +
    `(p = ${p_value.toPrecision(2)}). Their coherence is ${coherence.toFixed(2)}, from 0 for no orientation to 1 for stripes.`;
  const caveat = activation === "ReLU" && note("This layer has a ReLU and no groups, so neighbours stand in for them, and should be no further apart than chance.");
  return [card(summary, caveat, h("div", { class: "filters" }, groups.map(group)))];
}
