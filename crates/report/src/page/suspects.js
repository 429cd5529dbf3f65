// The suspected label errors, and what the user decides about each.

const FIRST_SUSPECTS = 24;
const MORE_SUSPECTS = 1000;
let suspectsShown = FIRST_SUSPECTS;

function decisionOn(place) {
  if (groupOf[place].owner !== labelOf(place)) return "relabel";
  return edits.kept.has(listed.ids[place]) ? "keep" : "";
}

function suspectTile(place) {
  const [own, other, decision] = [labelOf(place), likeliestOf(place), decisionOn(place)];
  const [name, open] = [captionOf(place), () => browse(() => "Likely label errors", () => run.suspects, place)];
  const reset = () => {
    if (decision === "relabel") move(place, homeOf(place).number);
    edits.kept.delete(listed.ids[place]);
  };
  const keep = () =>
    edit(decision === "keep" ? `${name} is undecided.` : `Kept the label of ${name}.`, () => {
      reset();
      if (decision !== "keep") edits.kept.add(listed.ids[place]);
    });
  const relabel = () => {
    if (decision === "relabel") return edit(`${name} is undecided.`, reset);
    if (other !== own) return edit(`Relabelled ${name} as ${other.name}.`, () => move(place, edits.owners[PARTS * listed.free[place]]));
    open();
    byId(`tick-${place}`).click();
    byId("target").focus();
  };
  const target = decision === "relabel" ? groupOf[place].owner : other;
  return h(
    "div",
    { class: "card tile suspect", "data-item": listed.ids[place] },
    hasPictures && fill(thumbnail(place), { onclick: open }, []),
    h(
      "div",
      {},
      hasTexts && fill(thumbnail(place), { onclick: open }, []),
      h("div", {}, "Labelled ", h("b", {}, own.name), other === own ? ", but unlike the rest" : [", but like ", h("b", {}, other.name)]),
      line(note(`doubt ${listed.grounds[place].toFixed(2)} · ${name}`)),
      h(
        "div",
        { class: "tools", role: "group", "aria-label": name },
        button(`keep-${place}`, "Keep", keep, { "aria-pressed": `${decision === "keep"}` }),
        run.classes.length > 1 && button(`relabel-${place}`, target === own ? "Relabel…" : `Relabel as ${target.name}`, relabel, { "aria-pressed": `${decision === "relabel"}` }),
      ),
    ),
  );
}

function suspects() {
  const [all, left] = [run.suspects, run.suspects.length - suspectsShown];
  if (all.length === 0) return [card("No item looks like another class, or unlike its own.")];
  const more = () => {
    const next = all[suspectsShown];
    suspectsShown += MORE_SUSPECTS;
    redraw(`keep-${next}`);
  };
  return [
    grid(280, all.slice(0, suspectsShown).map(suspectTile)),
    h(
      "div",
      { class: "tools" },
      left > 0 && button("more-suspects", left > MORE_SUSPECTS ? `Show ${whole(MORE_SUSPECTS)} more of ${whole(left)}` : `Show all ${whole(all.length)}`, more),
      button("browse-suspects", "Go through them closely", () => browse(() => "Likely label errors", () => all)),
    ),
    all.length < run.suspect_count && note(`These are the likeliest ${whole(all.length)} of ${whole(run.suspect_count)}.`),
  ];
}
