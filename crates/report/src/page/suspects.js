// The suspected label errors, and what the user decides about each.

const FIRST_SUSPECTS = 24;
const MORE_SUSPECTS = 1000;
const review = { shown: FIRST_SUSPECTS, hidesDecided: false };

function decisionOn(place) {
  if (groupOf[place].owner !== labelOf(place)) return "relabel";
  return kept.has(place) ? "keep" : "";
}

const undecided = () => run.suspects.filter((place) => !decisionOn(place));
const reviewed = () => (review.hidesDecided ? undecided() : run.suspects);
const canRelabel = (place) => likeliestOf(place) !== labelOf(place);
const openReview = (place) => browse(() => "Likely label errors", reviewed, place, true);

function relabelText(place) {
  const target = decisionOn(place) === "relabel" ? groupOf[place].owner : likeliestOf(place);
  return target === labelOf(place) ? "Relabel…" : `Relabel as ${target.name}`;
}

function verdictOn(place) {
  const [own, other] = [labelOf(place).name, likeliestOf(place).name];
  const open = canRelabel(place) ? `${own}, but like ${other}` : `${own}, but unlike the rest`;
  return { keep: `kept as ${own}`, relabel: `relabelled as ${groupOf[place].owner.name}` }[decisionOn(place)] ?? open;
}

/** A blank decision takes one back. To relabel an item is to move it to the sub-class that it is most like. */
function decide(all, decision, focus) {
  const places = decision === "relabel" ? all.filter(canRelabel) : all;
  const subject = places.length === 1 ? captionOf(places[0]) : counted(places.length, "item");
  const [message, action] = {
    keep: [`Kept the label of ${subject}.`, (edits, place) => edits.keep(located(place))],
    relabel: [`Relabelled ${subject}.`, (edits, place) => decisionOn(place) === "relabel" || edits.move(located(place), edits.owner(listed.free[place], 0))],
    "": [`${subject} is undecided.`, (edits, place) => edits.undecide(located(place))],
  }[decision];
  const left = all.length > places.length ? ` ${whole(all.length - places.length)} look like no other class; move those by hand.` : "";
  edit(message + left, (edits) => places.forEach((place) => action(edits, place)), focus);
}

function undecidedFilter(id) {
  const onchange = ({ target }) => {
    review.hidesDecided = target.checked;
    redraw();
  };
  const box = follow(h("input", { type: "checkbox", id, onchange }), () => review.hidesDecided, (isOn, own) => (own.checked = isOn));
  return h("label", {}, box, " Only the undecided");
}

function suspectTile(place) {
  const [own, other, name, decision] = [labelOf(place), likeliestOf(place), captionOf(place), decisionOn(place)];
  const open = () => openReview(place);
  const decider = (wanted, text) => {
    const onclick = () => {
      if (decision === wanted) return decide([place], "");
      if (wanted === "relabel" && !canRelabel(place)) return open(), chooseTarget(place);
      const next = review.hidesDecided ? reviewed()[reviewed().indexOf(place) + 1] : undefined;
      decide([place], wanted, next === undefined ? undefined : `keep-${next}`);
    };
    return button(`${wanted}-${place}`, text, onclick, { "aria-pressed": `${decision === wanted}` });
  };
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
      h("div", { class: "tools", role: "group", "aria-label": name }, decider("keep", "Keep"), run.classes.length > 1 && decider("relabel", relabelText(place))),
    ),
  );
}

/** A browser lays a grid out whole, so a long list is many grids. The number fills rows of up to four. */
const GRID_TILES = 120;
const keptSuspects = keeper();

function drawSuspects() {
  const [section, all] = [byId("suspects"), reviewed()];
  const once = (id, make) => keptSuspects(id, "", make);
  const head = [...section.children].slice(0, 2);
  if (run.suspects.length === 0) return arrange(section, head, once("none", () => card("No item looks like another class, or unlike its own.")));

  const tile = (place) => keptSuspects(place, `${decisionOn(place)} ${groupOf[place].owner.id}`, () => suspectTile(place));
  const shown = new Set(all.slice(0, review.shown));
  const grids = range(Math.ceil(run.suspects.length / GRID_TILES)).map((at) => {
    const own = run.suspects.slice(at * GRID_TILES, (at + 1) * GRID_TILES).filter((place) => shown.has(place));
    return own.length > 0 && arrange(once(`grid ${at}`, () => grid(280, [])), own.map(tile));
  });
  const left = all.length - shown.size;
  const more = () => {
    const next = reviewed()[review.shown];
    review.shown += MORE_SUSPECTS;
    redraw(`keep-${next}`);
  };
  const tools = () => h("div", { class: "tools" }, button("browse-suspects", "Go through them closely", () => openReview(undecided()[0] ?? null)), undecidedFilter("undecided"), h("span", { id: "left", class: "note" }));
  const moreText = left > MORE_SUSPECTS ? `Show ${whole(MORE_SUSPECTS)} more of ${whole(left)}` : `Show all ${whole(all.length)}`;
  arrange(
    section,
    head,
    once("tools", tools),
    grids,
    left > 0 && keptSuspects("more", moreText, () => h("div", { class: "tools" }, button("more-suspects", moreText, more))),
    run.suspects.length < run.suspect_count && once("cut", () => note(`These are the likeliest ${whole(run.suspects.length)} of ${whole(run.suspect_count)}.`)),
  );
  byId("left").textContent = `${whole(undecided().length)} of ${whole(run.suspects.length)} left to decide`;
}
