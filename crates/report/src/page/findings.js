// The top of the page: what was found in plain words, and where the user's classifier fails.

const link = (id, text) => h("a", { href: `#${id}` }, text);
const inUse = () => [...groups.values()].filter(({ items }) => items > 0);

function warnings() {
  const small = run.kind !== "item" ? [...groups.values()].filter(isNearlyEmpty) : [];
  const those = (test) => someOf(run.classes.filter(test).map(({ name }) => name));
  const [doubted, empty] = [those((owner) => owner.doubt && owner.items), those((owner) => owner.items === 0)];
  return [
    ...run.warnings,
    ...data.holdings.lacks,
    small.length > 0 &&
      `${small.length} of ${groups.size} sub-classes ${small.length === 1 ? "is" : "are"} nearly empty, with under 1% of a class’s items: ` +
        `in ${those((owner) => owner.groups.some(isNearlyEmpty))}.`,
    doubted && `Not every sub-class can be trusted in ${doubted}.`,
    empty && `None of these items is of ${empty}.`,
  ].filter(Boolean);
}

const takenFor = ({ taken_for }) => someOf(taken_for.map(([name, count]) => `${name} (${whole(count)})`), 3);

/** A class that fails as a whole comes first, then the worst slice, and then the whole. */
function failureFindings({ items, errors, mislabelled, classes, slices }) {
  const worst = slices.find(({ significant }) => significant);
  const [failing, ...others] = classes.filter((own) => own.fails_as_a_whole);
  return [
    failing && [
      "Your classifier ",
      link("slices", `fails on ${percent(failing.errors / failing.items)} of the class ${failing.label}`),
      `, against ${percent((errors - failing.errors) / (items - failing.items))} of the other items.`,
      others.length > 0 && ` It fails in all of ${someOf(others.map(({ label }) => label))} too.`,
    ],
    worst && [
      "Your classifier ",
      link("slices", `fails on ${percent(worst.errors / worst.items)} of a group of ${whole(worst.items)} ${worst.label} items`),
      `, against ${percent(worst.usual_rate)} in that class as a whole. It most often takes them for ${worst.taken_for[0][0]}.`,
    ],
    [
      `Your classifier is wrong on ${percent(errors / (items || 1), 1)} of the items.`,
      mislabelled > 0 && ` That leaves out ${whole(mislabelled)} that lie among the class that it takes them for, and are listed as likely label errors.`,
      !worst && !failing && " In no class do its errors gather more than chance explains.",
    ],
  ];
}

function accuracyFinding() {
  const sizes = run.classes.map((owner) => sum(owner.neurons.flatMap(({ parts }) => parts.map(([items]) => items))));
  const guess = sizes.reduce((a, b) => Math.max(a, b)) / sum(sizes);
  const [share, isTrained] = [percent(run.coarse_accuracy), run.kind !== "item" || run.epochs.length > 0];
  const claim = isTrained ? `The network tells the class of ${share} of the items that it has not seen` : `The items most like an item tell its class ${share} of the time`;
  return `${claim}. Always naming the largest class would give ${percent(guess)}.`;
}

function findings() {
  const all = inUse();
  const [stable, open] = [all.filter((group) => stabilityOf(group) >= STABLE).length, undecided().length];
  return [
    ...(run.failures ? failureFindings(run.failures) : []),
    ...run.changes,
    neurons.some(({ stability }) => stability !== null) && [link("subclasses", `${stable} of ${counted(all.length, "sub-class", "sub-classes")}`), ` ${stable === 1 ? "is" : "are"} stable: other attempts at grouping the items find the same again.`],
    run.suspect_count > 0 && [
      link("suspects", `${counted(run.suspect_count, "label")} may be wrong`),
      ", since the item looks like another class or like none.",
      open < run.suspects.length && ` You have decided on ${whole(run.suspects.length - open)}.`,
    ],
    run.classes.length > 1 && run.coarse_accuracy !== null && accuracyFinding(),
    run.scores && ["As they were found, the sub-classes ", link("scores", `agree with the known sub-classes for ${percent(run.scores[0].masked_match, 1)}`), " of the items."],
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
  const [[main, members]] = [...Map.groupBy(places, (place) => groupOf[place])].sort((a, b) => b[1].length - a[1].length);
  const open = (place) => browse(() => `Slice ${at} in ${label}`, () => places, place);
  return h(
    "article",
    { class: "card slice" },
    h(
      "div",
      {},
      h("h3", {}, `Slice ${at}: ${label}`),
      !slice.significant && h("p", { class: "doubt" }, "Not significant: chance could have gathered these errors."),
      bars([["this slice", errors / items, `${percent(errors / items)} wrong`], ["whole class", usual_rate, `${percent(usual_rate)} wrong`]]),
      note(`${whole(errors)} of ${counted(items, "item")} are wrong. The true rate is very likely between ${percent(low)} and ${percent(high)}.`),
      note(`Taken for ${takenFor(slice)}.`),
      note(`${percent(members.length / places.length)} of it is in `, liveName(main), "."),
      description(run.failures.words[at] ?? [], data.traits.slices[at]),
      h("div", { class: "tools" }, button(`slice-${at}`, `See all ${whole(places.length)}`, () => open(null), { "aria-label": `See all ${whole(places.length)} items of slice ${at}` })),
    ),
    strip(places.slice(0, hasTexts ? 10 : 16), open),
  );
}

function slices() {
  if (!run.failures) return null;
  const cards = run.failures.slices.map(sliceCard);
  const rate = ({ label, items, errors }) => [label, errors / items, `${percent(errors / items)} of ${whole(items)}`];
  const rates = run.failures.classes.map(rate);
  return [
    !run.failures.slices[0]?.significant && card("Inside the classes, no group of similar items fails more often than chance explains."),
    cards.length > 0 && folded(1200, cards, 3),
    rates.length > 1 &&
      h("div", { id: "rates", class: "card" }, h("h3", {}, "Its errors in each class"), bars(rates.slice(0, 12)), rates.length > 12 && h("details", {}, h("summary", {}, `${rates.length - 12} more`), bars(rates.slice(12)))),
  ];
}
