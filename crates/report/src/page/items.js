// An item's picture, text or id, and all that is known of it.

/** Outside the viewer, a text is cut to so many characters. */
const GLANCE = 300;

const fileOf = (place) => listed.originals && (listed.originals.files[place] ?? listed.ids[place]);
const addressOf = (place) => `${listed.originals.folder}/${fileOf(place)}`.split("/").map(encodeURIComponent).join("/");
const captionOf = (place) => (/^\d+$/.test(listed.ids[place]) ? fileOf(place) || `item ${listed.ids[place]}` : listed.ids[place]);

/** An item's picture, its text, or else its id. Only the dialog reaches for a picture's own file. */
function thumbnail(place, mayLink = false) {
  const title = captionOf(place);
  if (place < listed.texts.length) {
    const all = listed.texts[place] || "(an empty text)";
    const text = all.length > GLANCE + 1 ? `${[...all.slice(0, 2 * GLANCE)].slice(0, GLANCE).join("")}…` : all;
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

function detail(place) {
  const { originals, truth, confidences, grounds } = listed;
  const guess = run.classes[run.failures?.guesses[place]];
  const facts = [
    ["Sub-class", fullName(groupOf[place]) + (moved.has(place) ? ", moved there by you" : "")],
    ["Label", unlabelled.has(place) ? "none" : labelOf(place).name],
    ["Id", captionOf(place) !== listed.ids[place] && originals && listed.ids[place]],
    ["Sure of its sub-class", !moved.has(place) && percent(confidences[place])],
    ["Looks most like", likeliestOf(place).name],
    ["Doubt about its label, from 0 to 1", grounds[place].toFixed(2)],
    ["Your classifier says", guess?.name],
    ["Known sub-class", truth?.values[truth.codes[place] - 1]],
    ...data.shown.map(([name, cells]) => [name, cells[place]]),
  ];
  let large = listed.texts[place] ? h("div", { class: "text", dir: "auto" }, listed.texts[place]) : thumbnail(place);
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
