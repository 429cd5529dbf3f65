// The top of the page: what was found in plain words, and where the user's classifier fails.

const link = (id, text) => h("a", { href: `#${id}` }, text);
const inUse = () => [...groups.values()].filter(({ items }) => items > 0);

function warnings() {
  const small = neurons[0].stability === null ? [...groups.values()].filter(isNearlyEmpty) : [];
  const those = (test) => someOf(run.classes.filter(test).map(({ name }) => name));
  const [doubted, empty] = [those((owner) => owner.doubt && owner.items), those((owner) => owner.items === 0)];
  return [
    ...run.warnings,
    listed.ids.length < run.items && `This page lists ${whole(listed.ids.length)} of the items and counts all. The rest are in assignments.csv.`,
    small.length > 0 &&
      `${small.length} of ${groups.size} sub-classes ${small.length === 1 ? "is" : "are"} nearly empty, with under 1% of a class’s items: ` +
        `in ${those((owner) => owner.groups.some(isNearlyEmpty))}.`,
    doubted && `Not every sub-class can be trusted in ${doubted}.`,
    empty && `None of these items is of ${empty}.`,
  ].filter(Boolean);
}

const takenFor = ({ taken_for }) => someOf(taken_for.map(([name, count]) => `${name} (${whole(count)})`), 3);

function failureFinding({ items, errors, slices: [worst] }) {
  if (!worst) return `Your classifier is wrong on ${percent(errors / items, 1)} of the items. In no class do its errors gather more than chance explains.`;
  return [
    "Your classifier ",
    link("slices", `fails on ${percent(worst.errors / worst.items)} of a group of ${whole(worst.items)} ${worst.label} items`),
    `, against ${percent(worst.usual_rate)} in that class as a whole. It most often takes them for ${worst.taken_for[0][0]}.`,
  ];
}

function findings() {
  const all = inUse();
  const [stable, open] = [all.filter((group) => stabilityOf(group) >= STABLE).length, run.suspects.filter((place) => !decisionOn(place)).length];
  return [
    run.failures && failureFinding(run.failures),
    ...run.changes,
    neurons[0].stability !== null && [link("subclasses", `${stable} of ${counted(all.length, "sub-class", "sub-classes")}`), ` ${stable === 1 ? "is" : "are"} stable: a repeat of the search on other items finds the same again.`],
    run.suspect_count > 0 && [
      link("suspects", `${counted(run.suspect_count, "label")} may be wrong`),
      ", since the item looks like another class or like none.",
      open < run.suspects.length && ` You have decided on ${whole(run.suspects.length - open)}.`,
    ],
    run.classes.length > 1 && `${percent(run.coarse_accuracy, 1)} of the items look most like the class that they were given.`,
    run.scores && ["As they were found, the sub-classes ", link("scores", `agree with the fine labels for ${percent(run.scores[0].masked_match, 1)}`), " of the items."],
  ].filter(Boolean);
}

function drawHeader() {
  byId("title").textContent = `${counted(inUse().length, "sub-class", "sub-classes")} in ${counted(run.classes.length, "class", "classes")}`;
  refill(byId("findings"), findings().map((finding) => h("li", {}, finding)));
  refill(byId("warnings"), warnings().map((warning) => h("li", {}, warning)));
}

function sliceCard(slice, at) {
  const { label, items, errors, low, high, usual_rate } = slice;
  const places = run.failures.members[at];
  const owner = labelOf(places[0]);
  const inside = places.filter((place) => groupOf[place].owner === owner);
  const [[main, members]] = [...Map.groupBy(places, (place) => groupOf[place])].sort((a, b) => b[1].length - a[1].length);
  const open = (place) => browse(() => `Slice ${at} in ${label}`, () => places, place);
  return h(
    "article",
    { class: "card slice" },
    h(
      "div",
      {},
      h("h3", {}, `Slice ${at}: ${label}`),
      bars([["this slice", errors / items, `${percent(errors / items)} wrong`], ["whole class", usual_rate, `${percent(usual_rate)} wrong`]]),
      note(`${whole(errors)} of ${counted(items, "item")} are wrong. The true rate is very likely between ${percent(low)} and ${percent(high)}.`),
      note(`Taken for ${takenFor(slice)}.`),
      note(`${percent(members.length / places.length)} of it is in `, liveName(main), "."),
      description(run.failures.words[at] ?? [], inside, owner),
      h("div", { class: "tools" }, button(`slice-${at}`, `See all ${whole(places.length)}`, () => open(null), { "aria-label": `See all ${whole(places.length)} items of slice ${at}` })),
    ),
    strip(places.slice(0, hasTexts ? 10 : 16), open),
  );
}

function slices() {
  if (!run.failures) return null;
  const cards = run.failures.slices.map(sliceCard);
  return [cards.length ? folded(1200, cards, 3) : card("No group of similar items fails more often than chance explains.")];
}
