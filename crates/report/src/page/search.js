// The search box, which finds sub-classes and items.

let searchable = null;

/** The items whose id, file, text or shown columns have all of some words. One with that very id comes first. */
function itemsWith(words, query) {
  searchable ??= listed.ids.map((id, place) =>
    foldedText([id, fileOf(place), listed.texts[place], ...data.shown.map(([, cells]) => cells[place])].filter(Boolean).join("\n")),
  );
  const exact = placesById.get(query);
  const found = exact === undefined ? [] : [exact];
  searchable.forEach((text, place) => place !== exact && hasAll(text, words) && found.push(place));
  return found;
}

/** The sub-classes that have the query's words or number, or else those of the items that have them. */
function matchingGroups() {
  const { words, matching } = view;
  const fits = (group) => {
    const text = foldedText([group.owner.name, shortName(group), ...wordsOf(group)].join(" "));
    return words.every((word) => (/^\d+$/.test(word) ? +word === group.number || text.split(/\D+/).includes(word) : text.includes(word)));
  };
  const found = [...groups.values()].filter((group) => words.length === 0 || fits(group));
  return new Set(found.length > 0 ? found : matching.map((place) => groupOf[place]));
}

function search({ target }) {
  const [query, words] = [target.value.trim(), wordsIn(target.value)];
  Object.assign(view, { query, words, matching: query ? itemsWith(words, query) : [], only: null, rows: query ? FOUND_ROWS : ROWS });
  drawClasses();
  refreshTexts();
}
