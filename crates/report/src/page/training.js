// The scores, the curves and the first filters. A section that gives nothing is left out.

function countsTable(owner) {
  const labels = fineCounts(owner.neurons).map(([label]) => label);
  const unlisted = (parts) => sum(parts.map(({ items, fine }) => items - sum(fine.map(([, count]) => count))));
  const hasOthers = unlisted(owner.neurons) > 0;
  const row = (leader) => {
    const parts = partsOf(leader);
    const [counts, items] = [new Map(fineCounts(parts)), sum(parts.map((part) => part.items))];
    const cell = (count = 0) => h("td", { style: `background: rgb(63 118 216 / ${(0.6 * count) / (items || 1)})` }, count);
    return h("tr", {}, h("th", {}, shortName(leader)), labels.map((label) => cell(counts.get(label))), hasOthers && cell(unlisted(parts)));
  };
  const head = h("tr", {}, ["", ...labels, ...(hasOthers ? ["other or none"] : [])].map((label) => h("th", {}, label)));
  return labels.length > 0 && h("div", { class: "card scroll" }, h("h3", {}, owner.name), h("table", { class: "counts" }, head, leadersIn(owner).map(row)));
}

function scores() {
  if (!run.scores) return null;
  const heads = ["", "masked match", "masked vote", "free match", "free vote", "ARI", "NMI"];
  const row = (scores, at) => {
    const accuracies = [scores.masked_match, scores.masked_vote, scores.free_match, scores.free_vote];
    const cells = [...accuracies.map((it) => percent(it, 1)), scores.ari.toFixed(3), scores.nmi.toFixed(3)];
    const name = ["these sub-classes", "k-means", "chance"][at];
    return h("tr", { style: at ? "" : "font-weight: 700" }, [name, ...cells].map((cell) => h("td", {}, cell)));
  };
  return [
    h("div", { class: "card scroll" }, h("table", {}, h("tr", {}, heads.map((head) => h("th", {}, head))), run.scores.map(row))),
    h("details", run.classes.length > 6 ? {} : { open: "" }, h("summary", {}, "Each sub-class’s items by fine label"), grid(480, run.classes.map(countsTable))),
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
