// Puts the sections in the page.

const byId = (id) => document.getElementById(id);

/** Replaces what stands below a section's heading and its line of advice. */
function draw(id, contents) {
  const section = byId(id);
  section.hidden = !contents;
  section.replaceChildren(section.children[0], section.children[1]);
  fill(section, {}, contents || []);
}

function drawNamedSections() {
  for (const [id, section] of Object.entries({ scores, saliency, components, hierarchy, map: topography })) {
    draw(id, section());
  }
}

const found = counted(neurons.filter(({ items }) => items).length, "sub-class", "sub-classes");
document.title = `${run.title} – gsmax report`;
byId("title").textContent = `${found} in ${counted(run.classes.length, "class", "classes")}`;
byId("lead").textContent = `${run.title}: the kinds of item that hide inside each label, among ${counted(run.items, run.kind)}.`;
fill(byId("figures"), {}, figures());
fill(byId("warnings"), {}, warnings().map((warning) => h("li", {}, warning)));

draw("subclasses", run.classes.map(classCard));
for (const [id, section] of Object.entries({ suspects, training, filters, separability, generalisation })) {
  draw(id, section());
}
drawNamedSections();

const LINKS = { suspects: "Label errors", training: "Training", filters: "Filters", separability: "Separability", components: "PCA", hierarchy: "Hierarchy", map: "Map" };
for (const { id, firstElementChild } of document.querySelectorAll("section:not([hidden])")) {
  byId("links").append(h("a", { href: `#${id}` }, LINKS[id] ?? firstElementChild.textContent));
}
byId("save").onclick = saveNames;
window.onbeforeunload = (event) => void (hasUnsavedNames && event.preventDefault());
