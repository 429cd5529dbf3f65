// An item's picture or text, and the dialog in which to go through many items and move them.

const PAGE_ITEMS = 60;
/** What the dialog shows, if it is open. */
let browsing = null;

const fileOf = (place) => listed.originals && (listed.originals.files[place] ?? listed.ids[place]);
const addressOf = (place) => `${listed.originals.folder}/${fileOf(place)}`.split("/").map(encodeURIComponent).join("/");
const captionOf = (place) => (/^\d+$/.test(listed.ids[place]) ? fileOf(place) || `item ${listed.ids[place]}` : listed.ids[place]);

/** An item's picture, its text, or else its id. Only the dialog reaches for a picture's own file. */
function thumbnail(place, mayLink = false) {
  const title = captionOf(place);
  if (place < listed.texts.length) {
    const text = listed.texts[place] || "(an empty text)";
    return h("div", { class: "text", dir: "auto", title: `${text}\n\n${title}` }, text);
  }
  const src = listed.pictures[place] || (mayLink && listed.originals && addressOf(place));
  const bare = () => h("span", { class: "item", title }, listed.ids[place]);
  return src ? h("img", { class: "item", src, alt: title, title, onerror: ({ target }) => target.replaceWith(bare()) }) : bare();
}

/** A few items in a row. `open` is called with one that is clicked. */
function strip(places, open, kind = "") {
  const shown = (place) => fill(thumbnail(place), { onclick: () => open(place) }, []);
  return h("div", { class: `strip ${hasPictures ? kind : hasTexts ? "texts" : "words"}` }, places.map(shown));
}

/** `title` and `places` are functions, since edits change what they give. */
function browse(title, places, shown = null) {
  const first = Math.max(0, places().indexOf(shown));
  browsing = { title, places, shown, page: Math.floor(first / PAGE_ITEMS), chosen: new Set(), target: "", opener: document.activeElement.id };
  announce("");
  drawDialog();
  byId("dialog").showModal();
}

function detail(place) {
  const { originals, columns, truth, confidences, grounds } = listed;
  const guess = run.classes[run.failures?.guesses[place]];
  const facts = [
    ["Sub-class", fullName(groupOf[place]) + (movedTo(place) === undefined ? "" : ", moved there by you")],
    ["Id", captionOf(place) !== listed.ids[place] && originals && listed.ids[place]],
    ["Sure of its sub-class", movedTo(place) === undefined && percent(confidences[place])],
    ["Looks most like", likeliestOf(place).name],
    ["Doubt about its label, from 0 to 1", grounds[place].toFixed(2)],
    ["Your classifier says", guess?.name],
    ["Fine label", truth?.values[truth.codes[place] - 1]],
    ...columns.map(({ name, values, codes }) => [name, values[codes[place] - 1]]),
  ];
  let large = thumbnail(place);
  if (originals) {
    const onerror = ({ target }) => target.replaceWith(thumbnail(place));
    large = h("img", { class: "item", src: addressOf(place), alt: captionOf(place), onerror });
  }
  return h(
    "figure",
    { id: "detail", tabindex: -1 },
    (hasPictures || hasTexts) && large,
    h(
      "figcaption",
      {},
      originals ? h("a", { href: addressOf(place), target: "_blank" }, captionOf(place)) : h("b", {}, captionOf(place)),
      h("dl", {}, facts.filter(([, value]) => value).map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)])),
    ),
  );
}

function mover() {
  const option = (group) => h("option", { value: group.number, selected: `${group.number}` === browsing.target }, fullName(group));
  const near = groupOf[browsing.places()[0]]?.owner;
  const classes = [...run.classes].sort((a, b) => (b === near) - (a === near));
  const onchange = ({ target }) => (browsing.target = target.value);
  const onclick = () => {
    const [{ chosen }, target] = [browsing, browsing.target && groups.get(+browsing.target)];
    if (!chosen.size || !target) return announce("Tick some items, and choose a sub-class for them.");
    edit(`Moved ${counted(chosen.size, "item")} to ${fullName(target)}.`, () => {
      chosen.forEach((place) => move(place, target.number));
      chosen.clear();
    });
  };
  return [
    h("select", { id: "target", "aria-label": "Move the ticked items to", onchange }, h("option", { value: "" }, "Move the ticked items to…"), classes.flatMap(({ groups }) => groups.map(option))),
    button("move", "Move", onclick),
    button("undo-here", "Undo", undo),
  ];
}

function drawDialog() {
  if (!browsing) return;
  const { chosen, shown } = browsing;
  const places = browsing.places();
  const pages = Math.max(1, Math.ceil(places.length / PAGE_ITEMS));
  const page = (browsing.page = Math.min(browsing.page, pages - 1));
  const change = (changes, focus) => {
    Object.assign(browsing, changes);
    keepingFocus(focus, drawDialog);
  };
  const tile = (place) => {
    const onchange = ({ target }) => (target.checked ? chosen.add(place) : chosen.delete(place));
    const guess = run.classes[run.failures?.guesses[place]];
    return h(
      "li",
      { style: `border-color: ${groupOf[place].colour}` },
      button(`item-${place}`, thumbnail(place, true), () => change({ shown: place }, "detail")),
      h("label", {}, h("input", { type: "checkbox", id: `tick-${place}`, checked: chosen.has(place), onchange }), line(captionOf(place))),
      guess && guess !== labelOf(place) && h("div", { class: "line wrong" }, `taken for ${guess.name}`),
    );
  };
  const turn = (to) => change({ page: Math.max(0, Math.min(pages - 1, Math.floor(to) || 0)) });
  const onkeydown = ({ key, target }) => key === "Enter" && turn(target.value - 1);
  byId("dialog-title").textContent = `${browsing.title()}: ${counted(places.length, "item")}`;
  refill(
    byId("dialog-body"),
    shown !== null && detail(shown),
    h("ul", { class: hasPictures ? "members" : "members lines" }, places.slice(page * PAGE_ITEMS, (page + 1) * PAGE_ITEMS).map(tile)),
  );
  refill(
    byId("dialog-tools"),
    pages > 1 && [
      button("previous", "Previous", () => turn(page - 1)),
      h("label", {}, "Page ", h("input", { id: "page", type: "number", min: 1, max: pages, value: page + 1, onkeydown }), ` of ${whole(pages)}`),
      button("next", "Next", () => turn(page + 1)),
    ],
    mover(),
  );
}
