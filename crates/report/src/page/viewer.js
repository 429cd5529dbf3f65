// The dialog in which to go through many items, move them, and decide on their labels.

const PAGE_ITEMS = 60;
/** What the dialog shows, if it is open. */
let browsing = null;

/** `title` and `places` are functions, since edits change what they give. A review is of likely label errors. */
function browse(title, places, shown = null, isReview = false) {
  const at = Math.max(0, places().indexOf(shown));
  browsing = { title, places, shown, at, isReview, page: Math.floor(at / PAGE_ITEMS), chosen: new Set(), opener: document.activeElement.id };
  announce("");
  drawViewerTools();
  drawDialog();
  byId("dialog").showModal();
  byId("dialog-body").scrollTop = 0;
  if (shown !== null) showItem(shown);
}

function showItem(place) {
  const at = browsing.places().indexOf(place);
  Object.assign(browsing, { shown: place, at, page: Math.floor(at / PAGE_ITEMS) });
  keepingFocus("detail", drawDialog);
  byId("dialog-detail").scrollTop = 0;
  byId(`item-${place}`).parentElement.scrollIntoView({ block: "nearest" });
}

function stepItem(by) {
  const place = browsing.places()[browsing.shown === null ? browsing.page * PAGE_ITEMS : browsing.at + by];
  if (place !== undefined) showItem(place);
}

function turnPage(to) {
  browsing.page = Math.max(0, Math.floor(to) || 0);
  keepingFocus(null, drawDialog);
  byId("dialog-body").scrollTop = 0;
}

/** Decides on the item that is shown, and goes on to the next. */
function decideShown(decision) {
  const { shown, places, at } = browsing;
  if (shown === null) return;
  if (decision === "relabel" && !canRelabel(shown)) return chooseTarget(shown);
  const next = places()[at + 1];
  decide([shown], decision, "detail");
  if (next !== undefined) showItem(next);
}

function chooseTarget(place) {
  browsing.chosen = new Set([place]);
  keepingFocus("target-search", drawDialog);
  announce("Choose the sub-class that it belongs in.");
}

function onViewerKey(event) {
  if (!browsing || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select, input:not([type=checkbox])")) return;
  const decisions = browsing.isReview && !event.repeat && { k: () => decideShown("keep"), r: () => decideShown("relabel") };
  const action = { arrowleft: () => stepItem(-1), arrowright: () => stepItem(1), ...decisions }[event.key.toLowerCase()];
  if (action) event.preventDefault(), action();
}

/** Lists the sub-classes that have the words which were typed, those of the items' own class first. */
function fillTargets() {
  const [menu, words] = [byId("target"), wordsIn(byId("target-search").value)];
  const near = groupOf[browsing.places()[0]]?.owner;
  const all = [...run.classes].sort((a, b) => (b === near) - (a === near)).flatMap((owner) => owner.groups);
  const fitting = all.filter((group) => hasAll(foldedText(`${fullName(group)} ${group.number}`), words));
  const prompt = (words.length === 0 || fitting.length === 0) && h("option", { value: "" }, fitting.length ? "Move the ticked items to…" : "No sub-class matches");
  refill(menu, prompt, fitting.map((group) => h("option", { value: group.number }, fullName(group))));
}

/** Hands the ticked items to an action, and unticks them. */
function withTicked(action) {
  const places = [...browsing.chosen];
  if (places.length === 0) return announce("Tick some items first.");
  browsing.chosen.clear();
  action(places);
}

function moveTicked() {
  const target = byId("target").value && groups.get(+byId("target").value);
  if (!target) return announce("Choose a sub-class for the ticked items.");
  const move = (places) => (edits) => places.forEach((place) => edits.move(located(place), target.number));
  withTicked((places) => edit(`Moved ${counted(places.length, "item")} to ${fullName(target)}.`, move(places)));
}

function tickAll({ target }) {
  browsing.chosen = new Set(target.checked ? browsing.places() : []);
  keepingFocus(null, drawDialog);
}

function drawViewerTools() {
  const onkeydown = ({ key }) => key === "Enter" && moveTicked();
  refill(
    byId("dialog-tools"),
    h("span", { id: "pager", class: "tools" }),
    h("label", {}, h("input", { type: "checkbox", id: "tick-all", onchange: tickAll }), " Tick all"),
    h("span", { id: "ticked", class: "note" }),
    h("input", { id: "target-search", type: "search", placeholder: "Find a sub-class", "aria-label": "Find a sub-class", oninput: fillTargets, onkeydown }),
    h("select", { id: "target", "aria-label": "Move the ticked items to" }),
    button("move", "Move", moveTicked),
    browsing.isReview && [
      button("keep-ticked", "Keep the ticked", () => withTicked((places) => decide(places, "keep"))),
      button("relabel-ticked", "Relabel the ticked", () => withTicked((places) => decide(places, "relabel"))),
      undecidedFilter("undecided-here"),
    ],
    button("undo-here", "Undo", undo, { "data-repeats": true }),
  );
  fillTargets();
}

function countTicked() {
  const { size } = browsing.chosen;
  byId("ticked").textContent = `${whole(size)} ticked`;
  byId("tick-all").checked = size > 0 && size === browsing.places().length;
}

function memberTile(place) {
  const onchange = ({ target }) => {
    browsing.chosen[target.checked ? "add" : "delete"](place);
    countTicked();
  };
  const guess = run.classes[run.failures?.guesses[place]];
  return h(
    "li",
    { style: `border-color: ${groupOf[place].colour}`, "aria-current": place === browsing.shown && "true" },
    button(`item-${place}`, thumbnail(place, true), () => showItem(place)),
    h("label", { title: captionOf(place) }, h("input", { type: "checkbox", id: `tick-${place}`, checked: browsing.chosen.has(place), onchange }), h("span", {}, captionOf(place))),
    unlabelled.has(place) && h("div", { class: "line note" }, "no label"),
    browsing.isReview && h("div", { class: "line note" }, verdictOn(place)),
    guess && guess !== labelOf(place) && h("div", { class: "line wrong" }, `taken for ${guess.name}`),
  );
}

function detailTools(place) {
  const more = { "data-repeats": true };
  const decider = (decision, text) => button(`${decision}-shown`, text, () => decideShown(decision), { "aria-pressed": `${decisionOn(place) === decision}` });
  return [
    h("div", { class: "tools" }, button("item-before", "← Item before", () => stepItem(-1), more), button("item-after", "Item after →", () => stepItem(1), more), note(`${whole(browsing.at + 1)} of ${whole(browsing.places().length)}`)),
    browsing.isReview && h("div", { class: "tools" }, decider("keep", "Keep (K)"), run.classes.length > 1 && decider("relabel", `${relabelText(place)} (R)`)),
  ];
}

const keptMembers = keeper();

function drawDialog() {
  if (!browsing) return;
  const places = browsing.places();
  // An item that an edit has taken out of the list leaves its place to the next.
  if (browsing.shown !== null) {
    const at = places.indexOf(browsing.shown);
    browsing.at = at >= 0 ? at : Math.min(browsing.at, places.length - 1);
    browsing.shown = places[browsing.at] ?? null;
  }
  const pages = Math.max(1, Math.ceil(places.length / PAGE_ITEMS));
  const page = (browsing.page = Math.min(browsing.page, pages - 1));
  const { shown, chosen, isReview } = browsing;
  const tile = (place) => {
    const version = `${groupOf[place].colour} ${place === shown} ${isReview && verdictOn(place)}`;
    const made = keptMembers(place, version, () => memberTile(place));
    made.querySelector("input").checked = chosen.has(place);
    return made;
  };
  const list = keptMembers("list", "", () => h("ul", { class: hasPictures ? "members" : "members lines" }));
  const onkeydown = ({ key, target }) => key === "Enter" && turnPage(target.value - 1);
  refill(byId("dialog-title"), `${browsing.title()}: ${counted(places.length, "item")}`);
  refill(byId("dialog-detail"), shown !== null && [detailTools(shown), detail(shown)]);
  arrange(byId("dialog-body"), arrange(list, places.slice(page * PAGE_ITEMS, (page + 1) * PAGE_ITEMS).map(tile)));
  refill(
    byId("pager"),
    pages > 1 && [
      button("previous", "Previous", () => turnPage(page - 1), { "data-repeats": true }),
      h("label", {}, "Page ", h("input", { id: "page", type: "number", min: 1, max: pages, value: page + 1, onkeydown }), ` of ${whole(pages)}`),
      button("next", "Next", () => turnPage(page + 1), { "data-repeats": true }),
    ],
  );
  countTicked();
}
