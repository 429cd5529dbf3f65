// The six analyses.

const { sample, layers, subclass_correlation, plane, leaves, merges, map } = run.analyses;
const among = (count) => (count < neurons.filter(({ parts }) => parts.some(([items]) => items)).length ? `the ${count} largest sub-classes` : "the sub-classes");
const sampled = (count = sample) =>
  count < run.items ? `From a sample of ${whole(count)} items, drawn evenly from ${among(leaves.length)}.` : "From all the items.";

function separability() {
  const panel = (title, key) => {
    const rows = layers.filter((layer) => layer[key] !== null).map((layer) => [layer.name, layer[key], percent(layer[key])]);
    return card(h("h3", {}, title), rows.length ? bars(rows) : note("There are too few of them, or too few items, to tell apart."));
  };
  const pooled = hasPictures ? " Each layer is reduced to one row for each image, and the input is shrunk to 8×8 pixels." : "";
  // Any cut through noise is easy to find again, so that figure means something only for stable sub-classes.
  const judged = neurons.filter(({ owner, stability }) => owner.neurons.length > 1 && stability !== null);
  const areStable = 2 * judged.filter(({ stability }) => stability >= ARBITRARY).length > judged.length;
  return [grid(420, [panel("Classes", "classes"), areStable && panel("Sub-classes, as found", "subclasses")]), note(sampled() + pooled)];
}

function saliency() {
  const picture = (src, alt) => h("img", { class: "item", src, alt, title: alt });
  const tile = ({ item, map, exciting, features }) => {
    const lit = map && h("div", { class: "lit" }, thumbnail(item), h("div", { style: `mask-image: url(${map})` }));
    const slopes = features.map(([feature, slope]) => [run.feature_names?.[feature] ?? `feature ${feature}`, slope, slope > 0 ? "+" : "−"]);
    const body = map
      ? h("div", { class: "trio" }, thumbnail(item), lit, exciting && picture(exciting, "an image made to look like it"))
      : [hasPictures || hasTexts ? thumbnail(item) : note(`most typical: ${captionOf(item)}`), bars(slopes)];
    return h("div", { class: "card tile" }, line(dot(homeOf(item).colour), " ", liveName(homeOf(item))), body);
  };
  const hasMaps = run.saliency.some(({ map }) => map);
  const hasExciting = run.saliency.some(({ exciting }) => exciting);
  document.querySelector("#saliency .how").textContent = hasMaps
    ? `For each sub-class, its most typical item, then the same with the pixels that matter most aglow${hasExciting ? ", and an image that was made to look as much like it as can be" : ""}.`
    : "For each sub-class, its most typical item, and the features that would make that more (+) or less (−) typical the fastest.";
  const [tiles, cell] = [run.saliency.map(tile), hasMaps && !hasExciting ? 180 : 220];
  return [folded(cell, tiles, 20), tiles.length < neurons.length && note(`These are ${among(tiles.length)}.`)];
}

function scatter(owner) {
  const [width, height, margin] = [900, 520, 14];
  const scale = (axis, extent) => {
    const scores = plane.points.map((point) => point[axis]);
    const [low, span] = [Math.min(...scores), Math.max(...scores) - Math.min(...scores)];
    return (score) => margin + (extent - 2 * margin) * (span ? (score - low) / span : 0.5);
  };
  const [x, y] = [scale(0, width), scale(1, height)];
  const groupAt = (at) => groupOf[plane.items[at]] ?? groups.get(store.edits.owner(plane.points[at][2], 0));
  const isChosen = (at) => !owner || groupAt(at).owner === owner;
  const colour = (group) => (owner ? group.colour : colourAt(group.number));
  const mark = (at) => {
    const [[first, second], group] = [plane.points[at], groupAt(at)];
    const look = isChosen(at) ? { r: 4.5, fill: colour(group), opacity: 0.85 } : { r: 2.5, fill: "#8892a4", opacity: 0.25 };
    return svg("circle", { cx: x(first), cy: y(second), ...look, onpointerenter: ({ target }) => refill(target, svg("title", {}, fullName(group))) });
  };
  const points = range(plane.points.length).sort((a, b) => isChosen(a) - isChosen(b));
  const keyed = owner ? owner.groups : [...groups.values()];
  const key = (group) => h("span", {}, dot(colour(group)), " ", liveName(group));
  return [
    svg("svg", { viewBox: `0 0 ${width} ${height}`, style: "max-height: 70vh", role: "img", "aria-label": "The items as points" }, points.map(mark)),
    h("div", { class: "legend" }, keyed.length <= 32 && keyed.map(key)),
  ];
}

let plotted = neurons[leaves[0][0]].owner.id;

function components() {
  const option = (name, value) => h("option", { value, selected: value === plotted }, name);
  const plot = h("div", {}, scatter(run.classes[plotted]));
  const onchange = ({ target }) => refill(plot, scatter(run.classes[(plotted = +target.value)]));
  const menu = h("select", { id: "plotted", onchange }, option("all classes", -1), run.classes.map(({ name }, at) => option(name, at)));
  const [across, down] = plane.shares.map((share) => percent(share));
  return [card(h("label", {}, "Colour ", menu), plot), note(`The directions across and down hold ${across} and ${down} of the variance. ${sampled()}`)];
}

function generalisation() {
  const measured = [...layers.slice(1), { name: "sub-class means", correlation: subclass_correlation }];
  const rows = measured.filter((it) => it.correlation !== null).map((it) => [it.name, it.correlation, it.correlation.toFixed(2)]);
  const body = rows.length ? bars(rows) : "There are too few items or sub-classes to compare.";
  return [card(body), note(`All pairs are compared. ${sampled(Math.min(sample, 400))}`)];
}

function hierarchy() {
  const [count, tall] = [leaves.length, 200];
  const step = Math.min(72, Math.max(40, 1000 / count));
  const side = step - 4;
  const top = merges.at(-1)?.height || 1;
  const [marks, base] = [[], merges.length ? tall : 0];
  let placed = 0;
  // Gives a cluster's position, once its leaves have been laid out from the left.
  const draw = (cluster) => {
    if (cluster >= count) {
      const { clusters, height } = merges[cluster - count];
      const [[x1, y1], [x2, y2], y] = [...clusters.map(draw), 2 + tall * (1 - height / top)];
      marks.push(svg("path", { class: "branch", d: `M${x1} ${y1}V${y}H${x2}V${y2}` }));
      return [(x1 + x2) / 2, y];
    }
    const [x, [, item]] = [step * (placed++ + 0.5), leaves[cluster]];
    const [href, below] = [listed.pictures[item], base + (hasPictures ? side + 14 : 14)];
    marks.push(
      href ? svg("image", { href, x: x - side / 2, y: base + 4, width: side, height: side }) : svg("circle", { cx: x, cy: base + 2, r: 5, fill: homeOf(item).colour }),
      live(svg("text", { transform: `translate(${x - 4} ${below}) rotate(50)` }), () => fullName(homeOf(item))),
    );
    return [x, base + 2];
  };
  draw(2 * count - 2);
  const reach = 6 * Math.min(40, Math.max(...leaves.map(([, item]) => fullName(homeOf(item)).length + 8)));
  const size = `width: ${step * count + reach}px; height: ${base + (hasPictures ? side : 0) + 24 + reach}px`;
  return [wide("The tree of sub-classes", svg("svg", { style: size }, marks)), note(`Two branches join at the mean distance between their sub-classes, as they were found. ${sampled()}`)];
}

function topography() {
  const tile = (place) => {
    if (place === null) return h("div", { style: "border-color: transparent" });
    const colour = run.classes.length > 1 ? colourAt(groupOf[place].owner.id) : groupOf[place].colour;
    return h("div", { style: `border-color: ${colour}` }, thumbnail(place));
  };
  const style = `grid-template-columns: repeat(${map.side}, minmax(0, 1fr)); max-width: ${map.side * (hasTexts ? 84 : 62)}px`;
  const key = ({ name }, at) => h("span", {}, dot(colourAt(at)), " ", name);
  const legend = run.classes.length > 1 && run.classes.length <= 32 && h("div", { class: "legend" }, run.classes.map(key));
  const error = `The topographic error is ${percent(map.error, 1)}: the share of the items whose two best cells do not touch.`;
  return [card(h("div", { class: "topography", style }, map.cells.map(tile)), legend), note(`${error} ${sampled()}`)];
}
